"""What `garrison load` prints: a box for each machine, and under it what each session's process tree takes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.live import Live
from rich.segment import SegmentLines
from rich.table import Table
from rich.text import Text

from garrison.base.text import counted
from garrison.monitor.gauge import Gauge
from garrison.terminal.host_load import host_box
from garrison.terminal.load import UNKNOWN, WIDEST_BOX, load_box, size
from garrison.terminal.printing import new_console, plain, rendered
from garrison.world.model import Session
from garrison.world.terms import LOCAL_HOST, Link

_WIDTH_FOR_PLACES = 64
_FOOT_LINES = 2


def show(readings: Iterable[Gauge], *, compact: bool, in_place: bool) -> None:
    console = new_console()
    if in_place and console.is_interactive:
        # On a screen of its own, since a resized terminal would rewrap the lines that are to be overwritten.
        with Live(console=console, screen=True, auto_refresh=False) as live:
            for reading in readings:
                live.update(_Screenful(reading, compact), refresh=True)
    else:
        for number, reading in enumerate(readings):
            print("\n" * (number > 0) + rendered(console, [_Report(reading, compact)]), flush=True)


@dataclass(frozen=True)
class _Report:
    reading: Gauge
    compact: bool

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from _machines(self.reading, options.max_width, compact=self.compact)


class _Screenful(_Report):
    """A screen cannot be scrolled, so it says which hosts it has no room for."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        local, *remote = _machines(self.reading, options.max_width, compact=self.compact)
        room, shown = (options.height or console.height) - _FOOT_LINES, 0
        for machine in (local, *remote):
            lines = console.render_lines(machine, options.update(height=None))
            if remote and len(lines) > room and shown:
                break
            yield SegmentLines(lines[:room] if remote else lines, new_lines=True)
            room, shown = room - len(lines), shown + 1
        foot = Text("\nCtrl-C to stop", "dim")
        if hidden := self.reading.hosts[shown - 1 :]:
            unheard = sum(host.link is not Link.CONNECTED for host in hidden)
            more = counted(len(hidden), "more host") + (f", {unheard} in fog" if unheard else "")
            foot = Text.assemble("\n", (more, "bold"), (": `garrison top` lists them all. Ctrl-C to stop", "dim"))
        yield foot


def _machines(reading: Gauge, width: int, *, compact: bool) -> Iterator[RenderableType]:
    """This one, and then each host."""

    def trees(host: str) -> list[RenderableType]:
        return [] if reading.sessions is None else [_trees([s for s in reading.sessions if s.host == host], width)]

    box_width, title = min(width, WIDEST_BOX), LOCAL_HOST if reading.hosts else None
    yield Group(load_box(reading.load, box_width, compact=compact, title=title), *trees(LOCAL_HOST))
    for host in reading.hosts:
        box = host_box(host, reading.load.at, box_width, compact=compact)
        # Of a host that is not heard, not even that no agent runs can be said.
        yield Group(*[""] * (not compact), box, *(trees(host.name) if host.link is Link.CONNECTED else ()))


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
        table.add_row(*(plain(cell) if cell else Text(UNKNOWN, "dim") for cell in cells[: len(table.columns)]))
    return table if table.rows else Text("No agent is running.", "dim")
