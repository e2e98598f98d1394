"""Files of `text,label`: examples to learn from, and gold labels to score against."""

from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from garrison.base.errors import UserError
from garrison.base.spreadsheets import unguarded
from garrison.base.text import folded
from garrison.classify.tables import Table, open_table
from garrison.classify.tables.table import Row, listed
from garrison.handoff.wording import one_line

MAX_ROWS = 100_000
TYPESAFE = "typesafe"
# Our own exports say in one of these where a row's label came from.
_SOURCE_COLUMNS = "source", "backend"


class Labelled(NamedTuple):
    line: int
    text: str
    label: str
    from_typesafe: bool


def tidy(text: str) -> str:
    """Without what an editor can change unseen, which must not change a rubric's hash."""
    return normalize("NFC", text).strip()


def gist(text: str) -> str:
    """The same for texts that differ only in case and spacing."""
    return one_line(folded(text))


def read_labelled(
    path: Path,
    categories: Sequence[str],
    on_note: Callable[[str], None],
    text_column: str = "text",
    encoding: str | None = None,
) -> list[Labelled]:
    """Labels are spelt as `categories` has them. With none given, any label will do, as it is first spelt."""
    table = open_table(path, (text_column, "label"), encoding)
    text_at, label_at = table.index(text_column), table.index("label")
    sources = [index for name in _SOURCE_COLUMNS if (index := table.find(name)) is not None]
    spellings = {gist(name): name for name in categories}
    found: list[Labelled] = []
    incomplete: list[int] = []
    for line, cells in table.rows():
        text, label = tidy(unguarded(cells[text_at])), tidy(unguarded(cells[label_at]))
        if not text or not label:
            incomplete.append(line)
            continue
        if categories and gist(label) not in spellings:
            raise _unknown_label(f"{path}, line {line},", label, categories)
        from_typesafe = any(gist(cells[index]) == TYPESAFE for index in sources)
        found.append(Labelled(line, text, spellings.setdefault(gist(label), label), from_typesafe))
        if len(found) > MAX_ROWS:
            raise UserError(f"{path} has over {MAX_ROWS:,} labelled rows.", hint="Keep a random sample of them.")
    if not found:
        raise UserError(f"{path} has no row with both a text and a label.", hint="Label some rows.")
    for note in table.notes:
        on_note(note)
    if incomplete:
        on_note(f"{path}: rows with no text or no label are left out ({len(incomplete):,}, from line {incomplete[0]}).")
    return found


def as_table(name: str, labelled: Sequence[Labelled]) -> Table:
    def rows() -> Iterator[Row]:
        return (Row(each.line, [each.text, each.label]) for each in labelled)

    return Table(name, ["text", "label"], rows)


def not_for_local(what: str) -> UserError:
    return UserError(
        f"{what} has labels that TypeSafe predicted, and its terms forbid building another classifier on those.",
        hint="For the local back end, remove the rows whose `source` or `backend` is typesafe.",
    )


def _unknown_label(where: str, label: str, categories: Sequence[str]) -> UserError:
    close = get_close_matches(label[:200], categories, n=1)
    hint = f"Did you mean `{close[0]}`?" if close else f"Add it to the rubric, or use one of {listed(categories)}."
    return UserError(f"{where} has the label `{label[:80]}`, which is no category of the rubric.", hint=hint)
