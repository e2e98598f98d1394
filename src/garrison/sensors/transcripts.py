"""Follow the recent and the running sessions of one vendor's home.

Every poll looks for new bytes in the transcripts that are being followed. A survey, which costs more,
finds new transcripts and asks who is running: at every poll while there is news, and otherwise seldom.
"""

import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from garrison.base import log
from garrison.ledger.events import Hooked
from garrison.sensors.health import absent, explain, reading
from garrison.sensors.owners import Owners
from garrison.sensors.pairing import Pairing
from garrison.vendors.contract import Census, Processes, Site, Store, Transcript, Vendor
from garrison.world import observations as o
from garrison.world.view import RECENT

TAIL_BYTES = 8 << 20
SURVEY_EVERY = timedelta(seconds=3)
RETRY_AFTER = timedelta(seconds=5)


@dataclass
class _Followed:
    transcript: Transcript | None = None
    session: str | None = None
    problem: str | None = None
    retry_at: datetime | None = None


class TranscriptSensor:
    def __init__(
        self,
        vendor: Vendor,
        site: Site,
        processes: Processes,
        hooked: Callable[[str], Collection[Hooked]] | None = None,
    ) -> None:
        """`hooked` gives a vendor's guarded sessions."""
        self._vendor, self._site, self._processes = vendor, site, processes
        self._hooked, self._pairing = hooked, Pairing(processes)
        self._mid_turn: set[str] = set()
        self._store: Store | None = None
        self._followed: dict[str, _Followed] = {}
        self._last_records: dict[str, datetime] = {}
        self._owners = Owners()
        self._surveyed_at: datetime | None = None
        self._news_at: datetime | None = None
        self._read_at: datetime | None = None

    def poll(self, now: datetime) -> Iterator[o.Observation]:
        for key in self._followed:
            yield from self._read(key, now)
        if _is_recent(self._surveyed_at, now) and not _is_recent(self._news_at, now):
            return
        self._surveyed_at, problems = now, []
        try:
            yield from self._survey(now)
            self._read_at = now
        except Exception as error:  # noqa: BLE001 - one vendor's trouble must not blind us to the others
            problems.append(explain(self._site.path, error))
        if self._store is None and not problems:
            yield absent(self._vendor.id, self._site.path)
            return
        problems += [followed.problem for followed in self._followed.values() if followed.problem]
        bad_lines = sum(f.transcript.bad_lines for f in self._followed.values() if f.transcript)
        yield reading(self._vendor.id, self._site.path, self._read_at, problems, bad_lines)

    def following(self, site: Site) -> Collection[str]:
        """The keys of the transcripts that it follows in that home."""
        return self._followed.keys() if site is self._site else ()

    def close(self) -> None:
        if self._store:
            self._store.close()
        self._store = None

    def _survey(self, now: datetime) -> Iterator[o.Observation]:
        if not os.path.exists(self._site.path):
            self.close()
            yield from self._keep_only(set(), Census((), complete=False), now)
            return
        store = self._store = self._store or self._vendor.open(self._site)
        recent = set(store.changed_since(now - RECENT))
        census = self._census(store)
        wanted = recent.union(*(presence.transcripts for presence in census.presences))
        yield from self._keep_only(wanted, census, now)
        if new := sorted(wanted - self._followed.keys()):
            for key in new:
                self._followed[key] = _Followed()
                yield from self._read(key, now)
            # A census may rest on what the transcripts say.
            census = self._census(store)
        for presence in census.presences:
            if presence.cwd and presence.process and presence.session not in self._last_records:
                at = self._last_records[presence.session] = presence.process.started_at or now
                yield o.SessionOpened(presence.session, at, self._vendor.id, presence.cwd)
        # Its last words may have come since it was read. At the next poll they would pass for a sign of life.
        leavers = self._owners.leavers(census, self._last_records)
        for key in [key for key, followed in self._followed.items() if followed.session in leavers]:
            yield from self._read(key, now)
        yield from self._owners.changes(census, self._last_records, now)

    def _census(self, store: Store) -> Census:
        census = store.census(self._processes)
        if self._hooked and census.transcripts_of:
            return self._pairing.corrected(census, self._hooked(self._vendor.id), self._mid_turn)
        return census

    def _keep_only(self, keys: set[str], census: Census, now: datetime) -> Iterator[o.Forgotten]:
        self._followed = {key: followed for key, followed in self._followed.items() if key in keys}
        kept = {followed.session for followed in self._followed.values()}
        kept.update(presence.session for presence in census.presences if presence.process)
        for session in self._last_records.keys() - kept:
            del self._last_records[session]
            self._owners.forget(session)
            self._mid_turn.discard(session)
            yield o.Forgotten(session, now)

    def _read(self, key: str, now: datetime) -> Iterator[o.Observation]:
        followed = self._followed[key]
        if self._store is None or (followed.retry_at and followed.retry_at - RETRY_AFTER <= now < followed.retry_at):
            return
        try:
            if followed.transcript is None:
                log.debug(f"following {key}")
                followed.transcript = self._store.follow(key, TAIL_BYTES)
            for record in followed.transcript.read():
                # A clock that ran ahead must not keep a lease alive, or a session recent, for ever.
                fact = record if record.at <= now else replace(record, at=now)
                followed.session, self._news_at = fact.session, now
                self._last_records[fact.session] = max(fact.at, self._last_records.get(fact.session, fact.at))
                if type(fact) is o.TurnStarted:
                    self._mid_turn.add(fact.session)
                elif type(fact) is o.TurnEnded:
                    self._mid_turn.discard(fact.session)
                yield fact
            followed.problem = None
        except FileNotFoundError:
            self._followed[key] = _Followed()
        except Exception as error:  # noqa: BLE001 - one transcript's trouble must not hide the others
            followed.transcript, followed.problem, followed.retry_at = None, explain(key, error), now + RETRY_AFTER


def _is_recent(moment: datetime | None, now: datetime) -> bool:
    # abs(), since the clock can be set back.
    return moment is not None and abs(now - moment) < SURVEY_EVERY
