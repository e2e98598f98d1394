"""A row knows what it stands for, and so what a key does to it. A section is a titled list of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from rich.text import Text

from garrison.terminal.top.columns import Column, line_up
from garrison.world.model import BackgroundProcess
from garrison.world.terms import LOCAL_HOST


@dataclass(frozen=True, eq=False)
class Row:
    # The same for as long as the row stands for the same thing.
    key: str
    # What is said of it while it is selected.
    detail: tuple[str, str]
    sessions: tuple[str, ...] = ()
    alerts: tuple[str, ...] = ()
    orphan: BackgroundProcess | None = None
    line: Callable[[], Text] = Text
    host: str = LOCAL_HOST
    # True if its detail may be more than there are lines for, so that Enter is to show all of it.
    unfolds: bool = False


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    # Its start is left blank for the title.
    heads: Text
    rows: Sequence[Row]
    # Its share of the lines, when they do not all fit.
    weight: int = 1


Entry = tuple[Row, list[Text]]


def host_of(selected: Row | None) -> str:
    return selected.host if selected else LOCAL_HOST


def tabled(title: str, columns: Sequence[Column], entries: Sequence[Entry], width: int, weight: int = 1) -> Section:
    line = line_up(columns, [cells for _, cells in entries], width)
    rows = [replace(row, line=partial(line, cells)) for row, cells in entries]
    return Section(title, line([Text(column.title) for column in columns]), rows, weight)
