"""The plan's quota, which Codex copies from a reply's headers into the rollout's `token_count` events.

A line's own time is often not the reading's. The event is written only once the reply's tools have finished, it is
repeated without a new reply (after a compaction, for one), and a fork restamps the history that it copies. So a
reading is dated by its reply, and repeats and copies are passed over.

The first look reads the ends of the latest few rollouts, and later ones only the ends of those that changed.
"""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from heapq import nlargest
from itertools import islice
from typing import Annotated, BinaryIO

from msgspec import Meta, Raw, Struct

from garrison.base.files import stamp
from garrison.vendors.contract import Site
from garrison.vendors.metering import CLOCK_SLACK, Meter
from garrison.vendors.reading.decoding import NULL, Moment, decode_if
from garrison.world.quota import Quota

ROLLOUTS_LISTED = 1_000
ROLLOUTS_READ = 24
# The end that is read grows only while it holds no `token_count`.
_END_BYTES = (128 << 10, 1 << 20, 8 << 20)
_MAX_HEADER_BYTES = 1 << 20
# A copy without ordinals is written in one burst. To mistake a first reply for part of it costs only that reading.
_COPY_BURST = timedelta(seconds=5)
_MAIN_LIMIT = "codex"
_WANTED = re.compile(rb'"token_(?:count|usage_record)"')

_Percent = Annotated[float, Meta(ge=0, le=10_000)]
_Minutes = Annotated[int, Meta(ge=0, le=10**7)]
_Seconds = Annotated[int, Meta(ge=0, le=4 * 10**9)]


class _Window(Struct):
    used_percent: _Percent
    window_minutes: _Minutes | None = None
    resets_at: _Seconds | Moment | None = None
    # In place of `resets_at`, in early versions.
    resets_in_seconds: _Seconds | None = None


class _Limits(Struct):
    limit_id: Annotated[str, Meta(pattern=r"^[\w.-]{1,64}\Z")] | None = None
    primary: _Window | None = None
    secondary: _Window | None = None
    # The earliest versions have the windows flat, with no reset time.
    primary_used_percent: _Percent | None = None
    primary_window_minutes: _Minutes | None = None
    secondary_used_percent: _Percent | None = None
    secondary_window_minutes: _Minutes | None = None

    def windows(self) -> list[_Window]:
        flat = (
            (self.primary_used_percent, self.primary_window_minutes),
            (self.secondary_used_percent, self.secondary_window_minutes),
        )
        nested = [window for window in (self.primary, self.secondary) if window]
        return nested or [_Window(percent, minutes) for percent, minutes in flat if percent is not None]


class _Info(Struct):
    total_token_usage: Raw = NULL


class _Payload(Struct):
    """The fields that `token_count` and `session_meta` have between them."""

    type: str = ""
    info: _Info | None = None
    rate_limits: _Limits | None = None
    subagent_history_start_ordinal: int | None = None


class _Line(Struct):
    timestamp: Moment
    type: str
    payload: _Payload
    ordinal: int | None = None


class CodexMeter:
    def __init__(self, site: Site) -> None:
        self._home = str(site.path)
        self._stamps: dict[str, object] | None = None
        # A limit's windows are replaced together, since a change of plan can take one away.
        self._latest: dict[str | None, list[Quota]] = {}

    def read(self, now: datetime, transcripts: Collection[str]) -> list[Quota]:
        paths = transcripts if self._stamps is not None else {*transcripts, *_latest_rollouts(self._home)}
        before, self._stamps = self._stamps or {}, {path: stamp(path) for path in paths}
        for path in sorted(path for path, seen in self._stamps.items() if seen != before.get(path)):
            for at, limits in _readings(path):
                self._note(at, limits, now)
        return [quota for windows in self._latest.values() for quota in windows]

    def _note(self, at: datetime, limits: _Limits, now: datetime) -> None:
        limit = None if limits.limit_id == _MAIN_LIMIT else limits.limit_id
        known = self._latest.get(limit)
        is_latest = at <= now + CLOCK_SLACK and (known is None or at >= known[0].read_at)
        # A reply without the headers, as every one is for an API key, is recorded as a limit with no windows.
        if is_latest and (windows := limits.windows()):
            self._latest[limit] = [_quota(limit, window, at) for window in windows]


def _quota(limit: str | None, window: _Window, at: datetime) -> Quota:
    resets_at = window.resets_at
    if isinstance(resets_at, int):
        resets_at = datetime.fromtimestamp(resets_at, UTC)
    elif resets_at is None and window.resets_in_seconds is not None:
        resets_at = at + timedelta(seconds=window.resets_in_seconds)
    return Quota(
        vendor="codex",
        limit=limit,
        window_minutes=window.window_minutes or None,
        used_percent=window.used_percent,
        resets_at=resets_at,
        read_at=at,
    )


def _latest_rollouts(home: str) -> list[str]:
    """A resumed thread stays in the folder of its first day, so the latest by name need not be the latest written."""
    listed = [
        path
        for folder, depth in (("sessions", 3), ("archived_sessions", 0))
        for path in islice(_newest_first(os.path.join(home, folder), depth), ROLLOUTS_LISTED)
    ]
    return nlargest(ROLLOUTS_READ, listed, key=lambda path: (stamp(path) or (0, 0, 0))[2])


def _newest_first(folder: str, depth: int) -> Iterator[str]:
    with suppress(OSError):
        for name in sorted(os.listdir(folder), reverse=True):
            if depth:
                yield from _newest_first(f"{folder}/{name}", depth - 1)
            elif name.startswith("rollout-") and name.endswith(".jsonl"):
                yield f"{folder}/{name}"


def _readings(path: str) -> Iterator[tuple[datetime, _Limits]]:
    """Those near the end of a rollout, oldest first."""
    try:
        # Opening a pipe would wait for ever.
        with open(path if os.path.isfile(path) else os.devnull, "rb") as file:
            header, second = (decode_if(file.readline(_MAX_HEADER_BYTES), _Line) for _ in range(2))
            lines = _last_lines(file)
    except OSError:
        return
    replied_at, last = None, None
    for line in lines:
        if line.type == "token_usage_record":
            replied_at = line.timestamp
            continue
        limits, info = line.payload.rate_limits, line.payload.info
        said = limits, bytes(info.total_token_usage) if info else None
        if limits and said != last and not _is_copied(line, header, second):
            yield replied_at or line.timestamp, limits
        replied_at, last = None, said


def _is_copied(line: _Line, header: _Line | None, second: _Line | None) -> bool:
    own_from = header.payload.subagent_history_start_ordinal if header else None
    if own_from and line.ordinal is not None:
        return line.ordinal < own_from
    # A second header opens the copy of the parent's history.
    return second is not None and second.type == "session_meta" and line.timestamp - second.timestamp <= _COPY_BURST


def _last_lines(file: BinaryIO) -> list[_Line]:
    size = file.seek(0, os.SEEK_END)
    for length in _END_BYTES:
        file.seek(max(0, size - length))
        lines = list(_wanted_lines(file.read(length)))
        if length >= size or any(line.payload.type == "token_count" for line in lines):
            break
    return lines


def _wanted_lines(data: bytes) -> Iterator[_Line]:
    end = 0
    while match := _WANTED.search(data, end):
        start, end = data.rfind(b"\n", 0, match.start()) + 1, data.find(b"\n", match.end()) + 1 or len(data)
        line = decode_if(data[start:end], _Line)
        if line and (line.type == "token_usage_record" or line.payload.type == "token_count"):
            yield line


def open_meter(site: Site) -> Meter:
    return CodexMeter(site)
