"""A running sprint on stderr: a line for each event and, in a terminal, the workers and the budget below them."""

import time
from contextlib import suppress

from rich.live import Live
from rich.text import Text

from garrison.base.text import printable
from garrison.sprint.model import Sprint
from garrison.terminal.printing import ProgressConsole
from garrison.terminal.sprint import activity

_REDRAW_EVERY_S = 0.25


class LiveProgress:
    """A terminal or a pipe that has gone away stops nothing: the sprint still has to wind up."""

    def __init__(self) -> None:
        self._console = ProgressConsole()
        self._live = Live(
            console=self._console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
        )
        self._began, self._drawn_at = time.monotonic(), 0.0

    def __enter__(self) -> "LiveProgress":
        if self._console.is_interactive:
            self._live.start()
        return self

    def __exit__(self, *exception: object) -> None:
        with suppress(OSError):
            self._live.stop()

    def say(self, text: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._began), 60)
        with suppress(OSError):
            self._console.print(Text.assemble((f"{minutes:2}:{seconds:02}  ", "dim"), printable(text)), soft_wrap=True)

    def show(self, sprint: Sprint) -> None:
        if self._live.is_started and time.monotonic() - self._drawn_at > _REDRAW_EVERY_S:
            self._drawn_at = time.monotonic()
            below = "".join(f"\n  {printable(line)}" for line in activity(sprint))
            text = Text.assemble((f"{sprint.id}: {sprint.phase}", "bold"), below, no_wrap=True, overflow="ellipsis")
            with suppress(OSError):
                self._live.update(text, refresh=True)
