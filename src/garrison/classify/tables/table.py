"""What every kind of file is read as."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.text import encodable, folded
from garrison.handoff.wording import some

MAX_COLUMNS = 1_000


class Row(NamedTuple):
    # Where a person finds it: its first line, or its place in a list.
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """`rows` reads from the start at each call, and gives every row a cell for each column."""

    name: str
    columns: Sequence[str]
    rows: Callable[[], Iterator[Row]]
    # What was left out.
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, texts: Sequence[str], column: str = "text") -> "Table":
        def rows() -> Iterator[Row]:
            for number, text in enumerate(texts, 1):
                if not isinstance(text, str):
                    raise UserError(f"Item {number} is a {type(text).__name__}.", hint="Pass each item as a string.")
                yield Row(number, [encodable(text)])

        return cls("The list", [column], rows)

    def find(self, column: str) -> int | None:
        found = [index for index, name in enumerate(self.columns) if same_name(name, column)]
        if len(found) > 1:
            raise UserError(f"{self.name} has {len(found)} columns named `{column}`.", hint="Rename all but one.")
        return found[0] if found else None

    def index(self, column: str) -> int:
        if (found := self.find(column)) is None:
            raise no_column(self.name, column, f"It has {listed(self.columns)}.")
        return found


def same_name(one: str, other: str) -> bool:
    return name_key(one) == name_key(other)


def name_key(name: str) -> str:
    # A file that was joined to another, or converted twice, has a byte order mark inside it.
    return folded(name).strip().strip("\ufeff\u200b")


def listed(names: Sequence[str], most: int = 8) -> str:
    return some([f"`{name[:40]}`" for name in names], most)


def no_column(name: str, column: str, found: str) -> UserError:
    hint = "Give the text's column that name. For items and gold labels, --text-column can name another."
    return UserError(
        f"{name} has no `{column}` column. {found}",
        hint="Add one, with each row's category." if column == "label" else hint,
    )


def too_wide(name: str) -> UserError:
    return UserError(f"{name} has over {MAX_COLUMNS:,} columns.", hint="Keep only those that you need.")
