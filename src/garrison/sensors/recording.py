"""Read a copied home as it stood at one moment. Times come from the records, never from the files."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from garrison.sensors.health import absent, explain, reading
from garrison.sensors.owners import owner_seen
from garrison.sensors.transcripts import TAIL_BYTES
from garrison.vendors.contract import Census, Site, Store, Vendor
from garrison.world import observations as o
from garrison.world.view import RECENT

_GLANCE_BYTES = 32 << 10
_EVER = datetime.fromtimestamp(0, UTC)


class _Span(NamedTuple):
    key: str
    opened: o.SessionOpened
    # None if the glance met no record at the transcript's end.
    last_at: datetime | None


class RecordingSensor:
    def __init__(self, vendor: Vendor, site: Site) -> None:
        self._vendor, self._site = vendor, site
        self._problems: dict[str, str] = {}
        self._bad_lines = 0

    def poll(self, now: datetime) -> Iterator[o.Observation]:
        if not os.path.exists(self._site.path):
            yield absent(self._vendor.id, self._site.path)
            return
        try:
            yield from self._sessions(self._vendor.open(self._site), now)
        except Exception as error:  # noqa: BLE001 - one vendor's trouble must not blind us to the others
            self._problems[""] = explain(self._site.path, error)
        yield reading(self._vendor.id, self._site.path, now, self._problems.values(), self._bad_lines)

    def _sessions(self, store: Store, now: datetime) -> Iterator[o.Observation]:
        census = store.census(None)
        for span in self._wanted(store, now):
            # The tail of a transcript that goes on after `now` may hold nothing of interest.
            ends_in_time = span.last_at is not None and span.last_at <= now
            went_on = False
            for fact in self._read(store, span.key, TAIL_BYTES if ends_in_time else None, count=True):
                went_on |= fact.at > now
                if fact.at <= now:
                    yield fact
            # What runs was noted when the copy was made, so it only counts for a session that stood still since.
            if not went_on:
                yield from _owner(span.opened.session, census, now)

    def _wanted(self, store: Store, now: datetime) -> list[_Span]:
        """The transcripts that may have a record in the window, and those of their ancestors."""
        glanced = (self._glance(store, key) for key in sorted(store.changed_since(_EVER)))
        spans = [span for span in glanced if span and span.opened.at <= now]
        parents = {span.opened.session: span.opened.parent_id for span in spans}
        wanted = {span.opened.session for span in spans if span.last_at is None or now - span.last_at <= RECENT}
        while ancestors := {parent for session in wanted if (parent := parents.get(session))} - wanted:
            wanted |= ancestors
        return [span for span in spans if span.opened.session in wanted]

    def _glance(self, store: Store, key: str) -> _Span | None:
        opened, last_at = None, None
        for fact in self._read(store, key, _GLANCE_BYTES):
            opened = fact if isinstance(fact, o.SessionOpened) else opened
            last_at = None if isinstance(fact, o.RecordsSkipped) else max(fact.at, last_at or fact.at)
        if opened is None:
            # Its first record lies beyond the glance, if it has one.
            opened = next((f for f in self._read(store, key, TAIL_BYTES) if isinstance(f, o.SessionOpened)), None)
        return _Span(key, opened, last_at) if opened else None

    def _read(self, store: Store, key: str, tail_bytes: int | None, *, count: bool = False) -> Iterator[o.Record]:
        try:
            transcript = store.follow(key, tail_bytes)
            yield from transcript.read()
            self._bad_lines += transcript.bad_lines if count else 0
        except Exception as error:  # noqa: BLE001 - one transcript's trouble must not hide the others
            self._problems[key] = explain(key, error)


def _owner(session: str, census: Census, now: datetime) -> Iterator[o.Fact]:
    presence = next((presence for presence in census.presences if presence.session == session), None)
    if presence is None and census.complete:
        yield o.OwnerGone(session, now)
    elif presence and (presence.status is None or presence.status.since <= now):
        yield owner_seen(presence, now)
