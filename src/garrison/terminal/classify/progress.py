"""A batch at work, on stderr: a bar in a terminal, and a line every few seconds elsewhere."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from garrison.classify import Listener
from garrison.terminal.printing import ProgressConsole, plain

_PIPE_EVERY_S = 10
_STOPPING = signal.SIGINT, signal.SIGTERM, signal.SIGHUP


@contextmanager
def listening() -> Iterator[Listener]:
    """The first Ctrl-C lets the calls under way finish, since they are paid for. The second does not wait."""
    console = ProgressConsole()
    columns = "Classifying", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False)
    task, next_at, is_told = bar.add_task(""), time.monotonic() + _PIPE_EVERY_S, False

    def on_note(note: str) -> None:
        # A terminal that has hung up must not cost the replies that are on their way.
        with suppress(OSError):
            console.print(plain(note), soft_wrap=True)

    def on_progress(done: int, total: int) -> None:
        nonlocal next_at, is_told
        if listener.stop.is_set() and not is_told:
            is_told = True
            on_note("Stopping once the work under way is stored. Ctrl-C again stops at once.")
        if console.is_interactive:
            bar.update(task, completed=done, total=total)
            bar.start()
        elif time.monotonic() >= next_at:
            next_at = time.monotonic() + _PIPE_EVERY_S
            on_note(f"Classified {done:,} of {total:,}")
        # Until there is work under way, nothing is lost by stopping at once.
        for number in stopping:
            signal.signal(number, on_signal)
        stopping.clear()

    def on_signal(number: int, frame: FrameType | None) -> None:
        if listener.stop.is_set():
            raise KeyboardInterrupt
        listener.stop.set()

    listener = Listener(on_note, on_progress)
    before = {number: signal.getsignal(number) for number in _STOPPING}
    # `nohup` has its way.
    stopping = [number for number, handler in before.items() if handler != signal.SIG_IGN]
    try:
        yield listener
    finally:
        if console.is_interactive:
            bar.stop()
        for number, handler in before.items():
            signal.signal(number, handler)
