"""Codex's API calls.

Newer versions write a `token_usage_record` for each. Older ones have only `token_count`, which is sent again with
every change of the rate limits, and which a fork replays under new times. What stays the same in a replay is the
turn's id and the running total, so those make a call's identity.
"""

import re
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from garrison.vendors.accounting import UNIQUE_ID_CHARS, Accountant, Model, Reading, Source, Thread, files
from garrison.vendors.contract import Site
from garrison.vendors.reading.decoding import Count, Moment, Name
from garrison.vendors.reading.sifting import Place, Sieve, opened, resume, sift

_SIEVE = Sieve(
    (b'"input_tokens"', b'"turn_context"', b'"session_meta"'),
    re.compile(
        rb'\{"timestamp":"[^"]*",(?:"ordinal":\d+,)?"type":"'
        rb'(?:response_item"|event_msg","payload":\{"type":"(?!token_))'
    ),
)
_ROLLOUTS = ("rollout-*.jsonl", "rollout-*.jsonl.zst")


class _Usage(Struct, gc=False):
    """Both kinds of cache are parts of the input, and reasoning is part of the output."""

    input_tokens: Count = 0
    output_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0

    def __str__(self) -> str:
        return f"{self.input_tokens} {self.cached_input_tokens} {self.output_tokens}"


class _Info(Struct, gc=False):
    total_token_usage: _Usage | None = None
    last_token_usage: _Usage | None = None
    model_context_window: Count | None = None


class _Payload(Struct, gc=False):
    type: str = ""
    info: _Info | None = None
    # Of a record, and of a turn.
    usage: _Usage | None = None
    thread_token_usage: _Usage | None = None
    response_id: Name | None = None
    turn_id: Name | None = None
    model: Name | None = None
    # Of a session.
    id: Name | None = None
    session_id: Name | None = None
    cwd: Name | None = None
    parent_thread_id: Name | None = None
    forked_from_id: Name | None = None
    forked_from_ordinal_exclusive: Count | None = None
    subagent_history_start_ordinal: Count | None = None


class _Line(Struct, gc=False):
    timestamp: Moment
    type: str
    payload: _Payload
    ordinal: Count | None = None


class _Place(Place, omit_defaults=True):
    thread: Thread | None = None
    # The oldest session of which this one replays anything.
    lineage: str = ""
    own_from_ordinal: int = 0
    turn: str = ""
    model: str = "unknown"
    window: int = 0
    has_records: bool = False
    total: _Usage | None = None


_decode = msgspec.json.Decoder(_Line).decode


class _Rollout:
    def __init__(self, place: _Place, name: str) -> None:
        self.reading, self._place, self._name = Reading(), place, name

    def consume(self, data: bytes) -> None:
        line, place = _decode(data), self._place
        payload = line.payload
        if line.type == "session_meta":
            self._begin(payload)
        elif line.type == "turn_context":
            place.turn, place.model = payload.turn_id or "", payload.model or place.model
        elif line.type == "token_usage_record" and payload.usage:
            place.has_records, identity = True, payload.response_id or ""
            if len(identity) < UNIQUE_ID_CHARS:
                identity += self._scoped(payload.thread_token_usage or line.timestamp)
            self._add(line, identity, payload.usage)
        elif payload.type == "token_count" and (info := payload.info):
            place.window = info.model_context_window or place.window
            total, before = info.total_token_usage, place.total
            place.total = total or before
            usage = None if place.has_records or (total and total == before) else _latest(info, before)
            if usage:
                self._add(line, self._scoped(f"{total or line.timestamp} {usage}"), usage)

    def _begin(self, meta: _Payload) -> None:
        place, id = self._place, meta.id or self._name
        place.lineage = meta.forked_from_id or id
        # A later one is part of a replay.
        if place.thread is None:
            parent = meta.parent_thread_id
            root = meta.session_id if meta.session_id not in (None, id) else parent
            place.thread = Thread(root or id, id, meta.cwd) if parent else Thread(id, "", meta.cwd)
            place.own_from_ordinal = meta.subagent_history_start_ordinal or 0
            # Such a fork inherits its counter, and may repeat its parent's last count before its own first record.
            place.has_records = meta.forked_from_ordinal_exclusive is not None

    def _scoped(self, what: object) -> str:
        """Two sessions can begin with the very same counts."""
        place = self._place
        return f"{place.turn if len(place.turn) >= UNIQUE_ID_CHARS else place.lineage or self._name} {what}"

    def _add(self, line: _Line, identity: str, usage: _Usage) -> None:
        place = self._place
        if line.ordinal is not None and line.ordinal < place.own_from_ordinal:
            return
        cache_read = min(usage.cached_input_tokens, usage.input_tokens)
        cache_write = min(usage.cache_write_input_tokens, usage.input_tokens - cache_read)
        self.reading.add(
            place.thread or Thread(self._name, "", None),
            Model(line.payload.model or place.model, "openai", place.window),
            f"codex {identity}",
            line.timestamp.timestamp(),
            fresh=usage.input_tokens - cache_read - cache_write,
            output=usage.output_tokens,
            cache_read=cache_read,
            cache_write=cache_write,
        )


def _latest(info: _Info, before: _Usage | None) -> _Usage | None:
    if info.last_token_usage or not info.total_token_usage:
        return info.last_token_usage
    pairs = zip(*map(msgspec.structs.astuple, (info.total_token_usage, before or _Usage())), strict=True)
    return _Usage(*(max(0, now - earlier) for now, earlier in pairs))


def _sources(site: Site) -> Iterable[Source]:
    yield from files("codex", site.path / "sessions", *(f"*/*/*/{name}" for name in _ROLLOUTS))
    yield from files("codex", site.path / "archived_sessions", *_ROLLOUTS)


def _read(source: Source, cursor: bytes) -> Reading:
    with opened(source.path) as file:
        place = resume(file, cursor, _Place)
        rollout = _Rollout(place, Path(source.path).name.partition(".")[0][-36:])
        rollout.reading.bad_lines = sift(file, place, _SIEVE, rollout.consume)
    rollout.reading.cursor = msgspec.json.encode(place)
    return rollout.reading


ACCOUNTANT = Accountant(_sources, _read)
