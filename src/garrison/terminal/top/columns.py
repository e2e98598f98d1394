"""Line up cells in columns, giving up the least useful columns first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.text import Text

from garrison.terminal.words import steady


@dataclass(frozen=True)
class Column:
    title: str
    least: int
    # It grows up to here, if its cells need that and there is room.
    most: int = 0
    right: bool = False
    # The highest goes first when room is short. 0 stays.
    spare: int = 0


def line_up(columns: Sequence[Column], rows: Sequence[Sequence[Text]], width: int) -> Callable[[Sequence[Text]], Text]:
    """What makes a line of a row's cells. Of many rows, only those in sight need one."""
    widths = {index: column.least for index, column in enumerate(columns)}
    gap = 2 if width >= 70 else 1

    def room() -> int:
        return width - sum(widths.values()) - gap * (len(widths) - 1)

    while room() < 0 and columns[last := max(widths, key=lambda index: columns[index].spare)].spare:
        del widths[last]
    for index, least in widths.items():
        wanted = min(columns[index].most, max((row[index].cell_len for row in rows), default=0))
        widths[index] += max(0, min(wanted - least, room()))
    return lambda row: Text(" " * gap).join(fit(row[i], cells, right=columns[i].right) for i, cells in widths.items())


def fit(text: Text, width: int, *, right: bool = False) -> Text:
    """Exactly this wide."""
    letters = steady(text.plain)
    fitted = text.copy() if letters == text.plain else Text(letters, text.style)
    fitted.truncate(max(width, 1), overflow="ellipsis")
    space = " " * (width - fitted.cell_len)
    return Text.assemble(space, fitted) if right else Text.assemble(fitted, space)
