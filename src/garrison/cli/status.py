"""`garrison status`"""

import json
import os
import threading
import time
from typing import TYPE_CHECKING

import click

from garrison.cli.hosts import chosen, hosts_options
from garrison.cli.output import json_option, report

if TYPE_CHECKING:
    from garrison.world.model import World

LINE_PATIENCE_S = 5
# So that a slow host costs the line only that host.
_LINE_HOSTS_S = 3.5


@click.command()
@json_option
@click.option("--line", is_flag=True, help="Print one short line, for a tmux or shell status bar.")
@hosts_options
def status(as_json: bool, line: bool = False, hosts: tuple[str, ...] = (), local: bool = False) -> None:
    """Show every live agent, most urgent first. Needs no running server.

    \b
    Example: garrison status --line
    """
    if line:
        _report_line(as_json, hosts, local)
    else:
        report(_world(hosts, local), as_json=as_json)


def _world(hosts: tuple[str, ...], local: bool, deadline: float | None = None) -> "World":
    from garrison.monitor import watching
    from garrison.monitor.settings import user_settings

    settings = user_settings()
    return watching.status(settings, chosen(settings, hosts, local), deadline)


def _report_line(as_json: bool, hosts: tuple[str, ...], local: bool) -> None:
    """A status bar ignores stderr, and keeps its last line while we hang, so trouble too has to be a line."""

    def say(line: str) -> None:
        click.echo(json.dumps({"line": line}) if as_json else line)

    def give_up() -> None:
        if turn.acquire(blocking=False):
            say(f"? stale | no reading in {LINE_PATIENCE_S}s")
            # The main thread is stuck, perhaps on a disk, and would never unwind.
            os._exit(1)

    turn, watchdog = threading.Lock(), threading.Timer(LINE_PATIENCE_S, give_up)
    watchdog.start()
    hosts_deadline = time.monotonic() + _LINE_HOSTS_S
    line = "? error | run garrison status"
    try:
        from garrison.terminal.line import status_line

        line = status_line(_world(hosts, local, hosts_deadline))
    finally:
        turn.acquire()
        watchdog.cancel()
        say(line)
