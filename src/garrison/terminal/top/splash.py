"""The first paint, in bare escape sequences: importing Textual is a good part of the wait that it covers."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from garrison.terminal.top import pace

_ENTER, _LEAVE = "\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l"
# A start that is quicker than this shows no bar.
_BAR_AFTER_S = 0.2
_FRAME_S = 0.05
_BAR_CELLS = 30


@contextmanager
def splash(expected_s: float | None) -> Iterator[None]:
    """Unless the block fails, the picture stays up for Textual to take over, so that the shell never flashes by."""
    began, done = time.monotonic(), threading.Event()

    def animate() -> None:
        while not done.wait(_FRAME_S):
            if (elapsed_s := time.monotonic() - began) > _BAR_AFTER_S:
                _write(_centred(1, _bar(elapsed_s, expected_s)))

    thread = threading.Thread(target=animate, name="splash", daemon=True)
    ending = _LEAVE
    try:
        _write(f"{_ENTER}\x1b[2J\x1b[H\x1b[1;7m Garrison \x1b[m{_centred(-1, 'Looking for your agents')}")
        thread.start()
        yield
        ending = ""
    finally:
        done.set()
        if thread.is_alive():
            thread.join()
        _write(ending)


def _bar(elapsed_s: float, expected_s: float | None) -> str:
    full, empty = "■·" if sys.stdout.encoding.lower().startswith("utf") else "#."
    filled = int(pace.progress(elapsed_s, expected_s or pace.FIRST_GUESS_S) * _BAR_CELLS)
    usual = f", usually {expected_s:.1f}s" if expected_s else ""
    return f"{full * filled}{empty * (_BAR_CELLS - filled)}  {elapsed_s:.1f}s{usual}"


def _centred(below_middle: int, text: str) -> str:
    columns, lines = os.get_terminal_size(sys.stdout.fileno())
    return f"\x1b[{max(1, lines // 2 + below_middle)};1H\x1b[2K{text.center(columns)[: columns or None].rstrip()}"


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()
