"""This machine, with any remote hosts. Without hosts, none of the code for them is loaded."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from garrison.base.config import Settings
from garrison.monitor import live
from garrison.monitor.source import Source
from garrison.world.model import World


@contextmanager
def watching(settings: Settings, hosts: Sequence[str]) -> Iterator[Source]:
    with live.Monitor(settings) as monitor:
        if not hosts:
            yield monitor
            return
        from garrison.monitor.remote.fleet import Fleet, following

        with following(settings, hosts) as followers:
            yield Fleet(monitor, followers)


def status(settings: Settings, hosts: Sequence[str], deadline: float | None = None) -> World:
    """The World now, with one batch from each host. All are read at once, until `deadline` on the monotonic clock."""
    if not hosts:
        return live.status(settings)
    from garrison.monitor.remote.fleet import await_batches, following, joined

    with following(settings, hosts, once=True) as followers, live.onlooker(settings) as monitor:
        # The first poll is the slow one, so it is done while the hosts connect.
        monitor.poll()
        await_batches(followers, deadline)
        monitor.poll()
        return joined(monitor.world(), followers)
