"""OpenCode's API calls: one for each assistant message, whose row holds zeros until its step is over."""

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
    known_file, latest = map(int, (cursor or b"0 0").split())
    latest = latest if known_file == file else 0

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
        rows = connection.execute(
            "SELECT m.id, s.id, s.directory, s.time_created, m.time_updated, CAST(m.data AS BLOB) "
            "FROM message m JOIN session s ON s.id = m.session_id WHERE m.time_updated >= ?",
            (latest - _OVERLAP_MS,),
        )
        for id, session, folder, created_ms, updated_ms, data in rows:  # noqa: B007 - `consume` reads them
            reading.bad_lines += not feed(consume, data) and updated_ms > latest
            latest = max(latest, updated_ms)
    reading.cursor = f"{file} {latest}".encode()
    return reading


ACCOUNTANT = Accountant(_sources, _read)
