"""The parts of `garrison usage` that move: a scan's progress, and the view with the load box."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

    from garrison.usage.scanning import OnProgress
    from garrison.world.load import Load

_WORTH_SHOWING_BYTES = 20_000_000
_TERMINAL_EVERY_S, _PIPE_EVERY_S = 0.1, 5


@contextmanager
def scan_progress() -> Iterator["OnProgress"]:
    """On stderr: one line that is rewritten in a terminal, and a line every few seconds elsewhere."""
    in_terminal, next_at = sys.stderr.isatty(), 0.0

    def show(done: int, total: int) -> None:
        nonlocal next_at
        if total >= _WORTH_SHOWING_BYTES and time.monotonic() >= next_at and (in_terminal or next_at or not done):
            next_at = time.monotonic() + (_TERMINAL_EVERY_S if in_terminal else _PIPE_EVERY_S)
            line = f"Reading {total / 1e6:,.0f} MB of transcripts: {done / total:.0%}"
            print(f"\r{line}" if in_terminal else line, end="" if in_terminal else "\n", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if in_terminal and next_at:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def beside_load(
    console: "Console",
    loads: Iterable["Load"],
    usage: Callable[[int], Sequence["RenderableType"]],
    *,
    compact: bool,
    in_place: bool,
) -> None:
    """A frame for each reading. `usage` is given the number of lines that the box leaves it."""
    from rich.console import Group
    from rich.live import Live
    from rich.text import Text

    from garrison.terminal.load import WIDEST_BOX, load_box
    from garrison.terminal.usage import print_all

    def frame(load: "Load") -> list["RenderableType"]:
        box = load_box(load, min(console.width, WIDEST_BOX), compact=compact)
        return [box, *usage(console.height - len(console.render_lines(box)) - 1)]

    if in_place and console.is_interactive:
        with Live(console=console, screen=True, auto_refresh=False) as live:
            for load in loads:
                live.update(Group(*frame(load), Text("Ctrl-C to stop", "dim")), refresh=True)
    else:
        for number, load in enumerate(loads):
            print_all(console, [*[""] * (number > 0), *frame(load)])
