"""Paint, load, then hand the terminal to the view."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from garrison.base.paths import state_dir
from garrison.terminal.top import pace
from garrison.terminal.top.splash import splash
from garrison.terminal.tty import claim_terminal

if TYPE_CHECKING:
    from garrison.base.config import Settings
    from garrison.monitor.source import Source

    HostChoice = Callable[[Settings], Sequence[str]]

START_TIMES = "top-start-times"


def run(*, demo: bool, choose_hosts: "HostChoice" = lambda settings: settings.hosts) -> None:
    claim_terminal("top", "`garrison status`")
    began, times = time.monotonic(), None if demo else state_dir() / START_TIMES
    with ExitStack() as stack:
        with splash(pace.expected_s(times) if times else None):
            source, settings = (_demo(), None) if demo else _monitor(stack, choose_hosts)
            source.poll()
            from garrison.terminal.top.app import Top

            app = Top(source, settings)
            if times:
                pace.record(times, time.monotonic() - began)
        app.show()


def _demo() -> "Source":
    from garrison.monitor.demo.player import Demo

    return Demo()


def _monitor(stack: ExitStack, choose_hosts: "HostChoice") -> "tuple[Source, Settings]":
    from garrison.monitor.settings import user_settings
    from garrison.monitor.watching import watching

    settings = user_settings()
    return stack.enter_context(watching(settings, choose_hosts(settings))), settings
