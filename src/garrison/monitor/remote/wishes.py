"""All that can be asked of a host. Each wish is granted there, by the code that serves its own commands."""

from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import msgspec

from garrison.world.cleanup import Inspection, Leftovers, RecordedStop, StopReport
from garrison.world.renaming import find_session
from garrison.world.terms import Silence

if TYPE_CHECKING:
    from garrison.monitor.live import Monitor


class Wish(msgspec.Struct, tag=True, frozen=True):
    """The names of the classes and their fields are part of the protocol."""

    answer: ClassVar[Any] = None

    def grant(self, monitor: "Monitor") -> object:
        raise NotImplementedError


class SilenceAlert(Wish, frozen=True):
    alert_id: str
    silence: Silence | None
    minutes: int

    def grant(self, monitor: "Monitor") -> None:
        monitor.silence(self.alert_id, self.silence, self.minutes)


class Rename(Wish, frozen=True):
    """Answered with the old name and the new."""

    answer = tuple[str, str]
    session: str
    name: str | None

    def grant(self, monitor: "Monitor") -> tuple[str, str]:
        before = find_session(monitor.world().sessions, self.session)
        monitor.rename(before.id, self.name)
        return before.name, find_session(monitor.world().sessions, before.id).name


class Jumped(NamedTuple):
    session: str
    name: str
    message: str
    focused: bool


class Jump(Wish, frozen=True):
    answer = Jumped
    session: str

    def grant(self, monitor: "Monitor") -> Jumped:
        session = find_session(monitor.world().sessions, self.session)
        return Jumped(session.id, session.name, *monitor.go_to(session.id))


class ListOrphans(Wish, frozen=True):
    answer = Leftovers

    def grant(self, monitor: "Monitor") -> Leftovers:
        return monitor.cleanup().leftovers()


class Inspect(Wish, frozen=True):
    answer = Inspection
    # None for every orphan.
    pids: tuple[int, ...] | None
    allow_ports: tuple[int, ...]

    def grant(self, monitor: "Monitor") -> Inspection:
        if self.pids is None:
            return monitor.cleanup().inspect_all(self.allow_ports)
        return monitor.cleanup().inspect(self.pids, self.allow_ports)


class Stop(Wish, frozen=True):
    answer = StopReport
    token: str
    grace_s: float | None

    def grant(self, monitor: "Monitor") -> StopReport:
        return monitor.cleanup().stop(self.token, self.grace_s)


class Keep(Wish, frozen=True):
    pid: int
    undo: bool = False

    def grant(self, monitor: "Monitor") -> None:
        (monitor.cleanup().release if self.undo else monitor.cleanup().keep)(self.pid)


class ListStops(Wish, frozen=True):
    answer = tuple[RecordedStop, ...]
    limit: int

    def grant(self, monitor: "Monitor") -> tuple[RecordedStop, ...]:
        from garrison.monitor.cleanup import recorded_stops

        return recorded_stops(self.limit)


AnyWish = SilenceAlert | Rename | Jump | ListOrphans | Inspect | Stop | Keep | ListStops
