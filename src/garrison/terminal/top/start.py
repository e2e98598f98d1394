"""Paint, load, then hand the terminal to the view."""

import os
import sys
import time
from contextlib import ExitStack
from typing import TYPE_CHECKING

from garrison.base.errors import UserError
from garrison.base.paths import state_dir
from garrison.terminal.top import pace
from garrison.terminal.top.splash import splash

if TYPE_CHECKING:
    from garrison.monitor.source import Source

START_TIMES = "top-start-times"


def run(*, demo: bool) -> None:
    _require_terminal()
    # Textual would believe these over the terminal, and never follow a resize.
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)
    began, times = time.monotonic(), None if demo else state_dir() / START_TIMES
    with ExitStack() as stack:
        with splash(pace.expected_s(times) if times else None):
            source = _demo() if demo else _monitor(stack)
            source.poll()
            from garrison.terminal.top.app import Top

            app = Top(source)
            if times:
                pace.record(times, time.monotonic() - began)
        app.show()


def _require_terminal() -> None:
    # Textual draws on stderr.
    for name, stream in (("input", sys.stdin), ("output", sys.stdout), ("error output", sys.stderr)):
        if stream is None or not stream.isatty():
            raise UserError(
                f"`garrison top` needs a terminal, and its {name} is not one.",
                hint="Over SSH, use `ssh -t`. For a pipe or a script, use `garrison status`.",
            )
    if os.environ.get("TERM") == "dumb":
        raise UserError("This terminal cannot move its cursor (TERM=dumb).", hint="Use `garrison status`.")


def _demo() -> "Source":
    from garrison.monitor.demo.player import Demo

    return Demo()


def _monitor(stack: ExitStack) -> "Source":
    from garrison.monitor.live import Monitor
    from garrison.monitor.settings import user_settings

    return stack.enter_context(Monitor(user_settings()))
