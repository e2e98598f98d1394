"""What every view says of a remote host: how it is read, how long ago, and what is wrong with it."""

from collections.abc import Iterator
from datetime import datetime

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from garrison.terminal import marks, words
from garrison.terminal.printing import plain
from garrison.terminal.quota import quota_lines
from garrison.world.model import Host
from garrison.world.terms import Link

_INDENT = (0, 0, 0, 2)
_MOST_ALIGNED = 24


def heard(host: Host, now: datetime) -> str:
    if host.read_at is None:
        return "never heard"
    return f"{'heard' if host.link is Link.CONNECTED else 'last heard'} {words.age(host.read_at, now)} ago"


def condition(host: Host, now: datetime) -> str:
    """Such as `heard 2s ago`, or `fog: lost, last heard 4m ago`."""
    why = marks.fog(host, now)
    return f"fog: {why}, {heard(host, now)}" if why else heard(host, now)


def trouble(host: Host, now: datetime) -> Iterator[Text]:
    """Why it is not heard, and what will come of that."""
    if host.problem:
        yield plain(host.problem, "yellow")
    if host.advice:
        yield plain(host.advice, "dim")
    if host.link is Link.LOST and host.retry_at and host.retry_at > now:
        yield plain(f"Trying again in {words.age(now, host.retry_at)}.", "dim")


def host_report(hosts: tuple[Host, ...], now: datetime) -> Iterator[RenderableType]:
    """A line for each, and under it whatever else there is to say."""
    names = min(max(len(host.name) for host in hosts), _MOST_ALIGNED)
    modes = max(len(host.mode) for host in hosts)
    for host in hosts:
        state = plain(condition(host, now), "yellow" if marks.fog(host, now) else "")
        yield Text("  ").join([plain(host.name.ljust(names), "bold"), plain(host.mode.ljust(modes)), state])
        notes = (plain(note, "dim") for note in host.notes)
        quotas = quota_lines(host.quotas, now, host=host.name)
        for line in (*trouble(host, now), *notes, *marks.sensor_trouble(host.sensors), *quotas):
            yield Padding(line, _INDENT)
