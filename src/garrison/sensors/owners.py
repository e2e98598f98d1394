"""Tell the reducer which sessions are running, from one census to the next."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

from garrison.vendors.contract import Census, Presence
from garrison.world import observations as o


def owner_seen(presence: Presence, now: datetime) -> o.OwnerSeen:
    return o.OwnerSeen(presence.session, now, presence.process, presence.status, presence.tmux_pane, presence.shared)


class Owners:
    def __init__(self) -> None:
        self._present: dict[str, Presence] = {}
        self._gone_at: dict[str, datetime] = {}
        # Sessions that went on writing with no process that we can see: in a container, or on another machine.
        self._out_of_sight: set[str] = set()

    def leavers(self, census: Census, sessions: Iterable[str]) -> set[str]:
        """Those that this census is the first to find gone."""
        absent = set(sessions).difference(presence.session for presence in census.presences) - self._gone_at.keys()
        return {s for s in absent if s in self._present or (census.complete and s not in self._out_of_sight)}

    def changes(self, census: Census, last_records: Mapping[str, datetime], now: datetime) -> Iterator[o.Fact]:
        before, leavers = self._present, self.leavers(census, last_records)
        self._present = {
            presence.session: presence for presence in census.presences if presence.session in last_records
        }
        self._gone_at = {s: at for s, at in self._gone_at.items() if s in last_records and s not in self._present}
        self._out_of_sight = (self._out_of_sight & last_records.keys()) - self._present.keys()
        for session, last_record_at in last_records.items():
            if presence := self._present.get(session):
                if presence != before.get(session):
                    yield owner_seen(presence, now)
            elif gone_at := self._gone_at.get(session):
                if last_record_at > gone_at:
                    del self._gone_at[session]
                    self._out_of_sight.add(session)
                    yield o.OwnerUnknown(session, now)
            elif session in leavers:
                self._gone_at[session] = now
                yield o.OwnerGone(session, now)

    def forget(self, session: str) -> None:
        self._present.pop(session, None)
        self._gone_at.pop(session, None)
