"""Readings of the machine and of its sessions' process trees, for a command that has no server to ask."""

import time
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from garrison.base.config import Settings
from garrison.sensors.load.sensor import EVERY_S, SECOND_AFTER_S, LoadSensor
from garrison.world.load import Load
from garrison.world.model import Host, Session, World
from garrison.world.terms import Activity, Link

if TYPE_CHECKING:
    from garrison.monitor.live import Monitor

# NVML can take a second or two to start, and a single reading has no later one to make up for it.
_PATIENCE_S = 2.0
_LOOK_EVERY_S = 0.1


class Gauge(NamedTuple):
    load: Load
    # The running root sessions, largest first. None if they were not asked for.
    sessions: list[Session] | None
    # The remote ones, each with its own load. Their sessions are among `sessions`.
    hosts: tuple[Host, ...] = ()


def gauges(
    settings: Settings, *, with_sessions: bool, hosts: Sequence[str] = (), once: bool = False
) -> Generator[Gauge, None, None]:
    """The first comes as soon as there are rates, which take two readings; the rest at the sensor's pace.

    With `once`, the hosts are waited for and read as a batch. Otherwise they are streamed.
    """
    with ExitStack() as stack:
        local = stack.enter_context(closing(_local_gauges(settings, with_sessions=with_sessions)))
        if not hosts:
            yield from local
            return
        from garrison.monitor.remote.fleet import await_batches, following

        followers = stack.enter_context(following(settings, hosts, once=once))
        if once:
            await_batches(followers)
        for load, sessions, _ in local:
            parts = [follower.part(datetime.now(UTC)) for follower in followers]
            if sessions is not None:
                heard = (part for part in parts if part.hosts[0].link is Link.CONNECTED)
                sessions += [session for part in heard for session in _largest_first(part)]
            yield Gauge(load, sessions, tuple(part.hosts[0] for part in parts))


def _local_gauges(settings: Settings, *, with_sessions: bool) -> Generator[Gauge, None, None]:
    with ExitStack() as stack:
        sensor = stack.enter_context(closing(LoadSensor(patience_s=_PATIENCE_S)))
        monitor = None
        if with_sessions:
            from garrison.monitor.live import Monitor

            monitor = stack.enter_context(Monitor(settings, with_load=False))
            # Before the first sample, which would otherwise measure this work.
            monitor.poll()
        sensor.sample(datetime.now(UTC))
        time.sleep(SECOND_AFTER_S)
        sessions = _measured(monitor) if monitor else None
        while True:
            yield Gauge(sensor.sample(datetime.now(UTC)), sessions)
            time.sleep(EVERY_S)
            sessions = _running(monitor) if monitor else None


def _measured(monitor: "Monitor") -> list[Session]:
    """The monitor takes its second reading of the trees in its own time."""
    deadline = time.monotonic() + _PATIENCE_S
    while True:
        sessions = _running(monitor)
        if time.monotonic() > deadline or not any(s.memory_bytes and s.cpu_percent is None for s in sessions):
            return sessions
        time.sleep(_LOOK_EVERY_S)


def _running(monitor: "Monitor") -> list[Session]:
    monitor.poll()
    return _largest_first(monitor.world())


def _largest_first(world: World) -> list[Session]:
    roots = [s for s in world.sessions if s.parent_id is None and s.activity is not Activity.ENDED]
    return sorted(roots, key=lambda session: (-(session.memory_bytes or 0), session.name))
