"""What `garrison load` prints: the box, and under it what each session's process tree takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.live import Live
from rich.table import Table
from rich.text import Text

from garrison.base.text import printable
from garrison.monitor.gauge import Gauge
from garrison.terminal.load import UNKNOWN, load_box, size
from garrison.world.model import Session

_WIDTH_FOR_PLACES = 64
_WIDEST_BOX = 100


def show(readings: Iterable[Gauge], *, compact: bool, in_place: bool) -> None:
    console = Console(highlight=False, emoji=False)
    if in_place and console.is_interactive:
        # On a screen of its own, since a resized terminal would rewrap the lines that are to be overwritten.
        with Live(console=console, screen=True, auto_refresh=False) as live:
            for reading in readings:
                live.update(Group(_Report(reading, compact), Text("\nCtrl-C to stop", "dim")), refresh=True)
    else:
        for number, reading in enumerate(readings):
            with console.capture() as capture:
                console.print(_Report(reading, compact))
            lines = [""] * (number > 0) + [line.rstrip(" ") for line in capture.get().splitlines()]
            print(*lines, sep="\n", flush=True)


@dataclass(frozen=True)
class _Report:
    reading: Gauge
    compact: bool

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield load_box(self.reading.load, min(options.max_width, _WIDEST_BOX), compact=self.compact)
        if self.reading.sessions is not None:
            yield _trees(self.reading.sessions, options.max_width)


def _trees(sessions: Iterable[Session], width: int) -> RenderableType:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("Session", overflow="fold")
    for title in ("CPU", "Memory"):
        table.add_column(title, justify="right", no_wrap=True, min_width=len(UNKNOWN))
    if width >= _WIDTH_FOR_PLACES:
        table.add_column("Pid", justify="right", no_wrap=True)
        table.add_column("Vendor", no_wrap=True)
        table.add_column("Worktree", overflow="fold")
    for session in sessions:
        cells = [
            session.name,
            None if session.cpu_percent is None else f"{session.cpu_percent:.0f}%",
            None if session.memory_bytes is None else size(session.memory_bytes),
            None if session.pid is None else f"{session.pid} (shared)" if session.process_shared else str(session.pid),
            session.vendor,
            session.worktree and (PurePath(session.worktree).name or session.worktree),
        ]
        table.add_row(
            *(Text(printable(cell)) if cell else Text(UNKNOWN, "dim") for cell in cells[: len(table.columns)])
        )
    return table if table.rows else Text("No agent is running.", "dim")
