"""OpenCode's API calls: one for each assistant message, whose row holds zeros until its step is over."""

import time
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, field

from garrison.base.files import stamp
from garrison.vendors.accounting import Accountant, Model, Reading, Source, Thread
from garrison.vendors.contract import Site
from garrison.vendors.opencode.database import Database
from garrison.vendors.reading.decoding import Count, EpochMs, Name, decode, feed

# Several processes write, so rows are not committed in the order of their times.
_OVERLAP_MS = 600_000


class _Cache(Struct):
    read: Count = 0
    write: Count = 0


class _Tokens(Struct):
    input: Count = 0
    output: Count = 0
    reasoning: Count = 0
    total: Count | None = None
    cache: _Cache = field(default_factory=_Cache)

    def all_output(self) -> int:
        """Older versions count reasoning within the output, which their total shows."""
        apart = self.input + self.cache.read + self.cache.write + self.output + self.reasoning
        return self.output + (self.reasoning if self.total is None or self.total >= apart else 0)


class _Time(Struct):
    created: EpochMs = 0


class _Message(Struct):
    role: str
    time: _Time
    tokens: _Tokens | None = None
    model_id: Name | None = field(default=None, name="modelID")
    provider_id: Name | None = field(default=None, name="providerID")


def _sources(site: Site) -> Iterator[Source]:
    if found := stamp(site.path):
        changes = str(Database(site.path, live=True).stamp())
        yield Source("opencode", str(site.path), str(site.path), changes, found[1], found[2] / 1e9)


def _read(source: Source, cursor: bytes) -> Reading:
    reading = Reading()
    # A database that was replaced by another may hold older rows.
    file = (stamp(source.path) or (0,))[0]
    # An older cursor has no row.
    known_file, known_ms, known_row, *_ = (*map(int, cursor.split()), 0, 0, 0)
    if known_file != file:
        known_ms = known_row = 0
    latest_ms, latest_row = known_ms, known_row

    def consume(data: bytes) -> None:
        message = decode(data, _Message)
        # A fork's copies have new ids, and are older than the fork.
        if message.role == "assistant" and (tokens := message.tokens) and message.time.created >= created_ms:
            root = session
            for _ in parents:
                if (parent := parents.get(root)) is None:
                    break
                root = parent
            reading.add(
                Thread(root, "" if root == session else session, folder),
                Model(message.model_id or "unknown", message.provider_id or ""),
                f"opencode {session} {id}",
                message.time.created / 1000,
                fresh=tokens.input,
                output=tokens.all_output(),
                cache_read=tokens.cache.read,
                cache_write=tokens.cache.write,
            )

    with Database(Path(source.path), live=True).connect() as connection:
        parents = dict(connection.execute("SELECT id, parent_id FROM session WHERE parent_id IS NOT NULL"))
        # Time finds the rows that were updated. A row that was added after the clock was set back has only its number.
        rows = connection.execute(
            "SELECT m.rowid, m.id, s.id, CAST(s.directory AS TEXT), s.time_created, m.time_updated, "
            "CAST(m.data AS BLOB) FROM message m JOIN session s ON s.id = m.session_id "
            "WHERE m.time_updated >= ? OR m.rowid > ?",
            (known_ms - _OVERLAP_MS, known_row),
        )
        for row, id, session, folder, created_ms, updated_ms, data in rows:  # noqa: B007 - `consume` reads them
            reading.bad_lines += not feed(consume, data) and updated_ms > known_ms
            latest_ms, latest_row = max(latest_ms, updated_ms), max(latest_row, row)
    # One row from a clock that ran ahead must not hide the updates of all that follow it.
    reading.cursor = f"{file} {min(latest_ms, int(time.time() * 1000))} {latest_row}".encode()
    return reading


ACCOUNTANT = Accountant(_sources, _read)
