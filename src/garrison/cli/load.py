"""`garrison load`"""

import json
from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import islice
from typing import TYPE_CHECKING

import click

from garrison.cli.hosts import chosen, hosts_options
from garrison.cli.output import json_option
from garrison.world.terms import LOCAL_HOST

if TYPE_CHECKING:
    from garrison.monitor.gauge import Gauge
    from garrison.world.model import Session

_SESSION_FIELDS = ("id", "name", "vendor", "pid", "process_shared", "worktree", "cpu_percent", "memory_bytes")


@click.command()
@click.option("--watch", is_flag=True, help="Read again every 3 seconds, until Ctrl-C. With --json, a line for each.")
@click.option("--compact", is_flag=True, help="One line for each device, with no frame and no sessions.")
@hosts_options
@json_option
def load(watch: bool, compact: bool, as_json: bool, hosts: tuple[str, ...] = (), local: bool = False) -> None:
    """Show the CPU, memory and GPUs, and what each session takes.

    \b
    Example: garrison load --watch --compact
    """
    from garrison.monitor.gauge import gauges
    from garrison.monitor.settings import user_settings

    # Ctrl-C is how a watch is meant to end.
    endings = (KeyboardInterrupt,) if watch else ()
    settings = user_settings()
    readings = gauges(settings, with_sessions=not compact, hosts=chosen(settings, hosts, local), once=not watch)
    with closing(readings), suppress(*endings):
        wanted = islice(readings, None if watch else 1)
        if as_json:
            _print_json(wanted, indent=None if watch else 2)
        else:
            from garrison.terminal.gauges import show

            show(wanted, compact=compact, in_place=watch)


def _print_json(readings: Iterable["Gauge"], indent: int | None) -> None:
    import msgspec

    for reading in readings:
        report = msgspec.to_builtins(reading.load)
        if reading.hosts:
            report["hosts"] = msgspec.to_builtins(reading.hosts)
        if reading.sessions is not None:
            report["sessions"] = _rows(reading.sessions, LOCAL_HOST)
            for host in report.get("hosts", ()):
                host["sessions"] = _rows(reading.sessions, host["name"])
        click.echo(json.dumps(report, indent=indent))


def _rows(sessions: Iterable["Session"], host: str) -> list[dict[str, object]]:
    return [{name: getattr(s, name) for name in _SESSION_FIELDS} for s in sessions if s.host == host]
