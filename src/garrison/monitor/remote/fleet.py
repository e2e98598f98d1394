"""This machine and its remote hosts, as one source. A wish goes to the host that has the thing."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from garrison.base.config import Settings
from garrison.monitor.remote import wishes
from garrison.monitor.remote.asking import RemoteCleanup
from garrison.monitor.remote.follower import Follower
from garrison.monitor.source import Cleaner, Source
from garrison.sensors.remote.ssh import targets
from garrison.world.hosts import off_host, with_hosts
from garrison.world.model import World
from garrison.world.renaming import fit_name
from garrison.world.terms import Silence

# For one batch. Longer than ssh's own wait, so that it can say what is wrong.
PATIENCE_S = 20


@contextmanager
def following(settings: Settings, names: Sequence[str], *, once: bool = False) -> Iterator[list[Follower]]:
    followers = [Follower(target, settings, once=once) for target in targets(settings, names)]
    try:
        yield followers
    finally:
        _stop(followers)


def await_batches(followers: Sequence[Follower], deadline: float | None = None) -> None:
    """Until that time on the monotonic clock. Whoever has given no reading by then is lost."""
    deadline = deadline or time.monotonic() + PATIENCE_S
    for follower in followers:
        follower.join(deadline - time.monotonic())
    _stop(followers)


def _stop(followers: Sequence[Follower]) -> None:
    for follower in followers:
        follower.stop()
    for follower in followers:
        follower.join()


def joined(local: World, followers: Sequence[Follower]) -> World:
    return with_hosts(local, [follower.part(local.now) for follower in followers])


class Fleet:
    def __init__(self, local: Source, followers: Sequence[Follower]) -> None:
        self._local, self._followers = local, followers
        self._editions = 0

    def poll(self) -> bool:
        has_news, before = self._local.poll(), self._editions
        self._editions = sum(follower.edition for follower in self._followers)
        return has_news or self._editions != before

    def world(self) -> World:
        return joined(self._local.world(), self._followers)

    def silence(self, alert_id: str, silence: Silence | None, minutes: int) -> None:
        if owner := self._owner(alert_id):
            owner.ask(wishes.SilenceAlert(off_host(alert_id, owner.name), silence, minutes))
        else:
            self._local.silence(alert_id, silence, minutes)

    def rename(self, session_id: str, name: str | None) -> None:
        if owner := self._owner(session_id):
            owner.ask(wishes.Rename(off_host(session_id, owner.name), None if name is None else fit_name(name)))
        else:
            self._local.rename(session_id, name)

    def jump(self, session_id: str) -> str:
        if owner := self._owner(session_id):
            return f"On {owner.name}: {owner.ask(wishes.Jump(off_host(session_id, owner.name))).message}"
        return self._local.jump(session_id)

    def cleanup(self) -> Cleaner:
        return self._local.cleanup()

    def cleanup_on(self, host: str) -> Cleaner:
        return RemoteCleanup(host, next(follower for follower in self._followers if follower.name == host).ask)

    def _owner(self, key: str) -> Follower | None:
        """The longest name that fits, since `ada@build` ends like `build`."""
        fitting = (follower for follower in self._followers if off_host(key, follower.name) != key)
        return max(fitting, key=lambda follower: len(follower.name), default=None)
