"""Follow one Vibe session folder: the snapshot that CURRENT names, then that snapshot's journal.

Vibe starts a new generation at the end of each turn and keeps only two, so a journal can vanish unread.
Nothing is lost: the next snapshot holds it. Chunks are named by their content, so each is read once.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from msgspec import Raw, Struct

from garrison.base.files import stamp
from garrison.vendors.contract import UnknownFormatError
from garrison.vendors.reading.decoding import Count, Name, feed, from_epoch_ms, read_document
from garrison.vendors.reading.observer import Observer, Recent
from garrison.vendors.reading.tail import Mark, Tail
from garrison.vendors.vibe.gauge import THRESHOLD_SHARE
from garrison.vendors.vibe.projection import Callback, Envelope, Metadata, Projection
from garrison.world.observations import Record
from garrison.world.terms import Contact

STORE_FORMAT = "mistral.vibe.unified-session-store/v1"


class Current(Struct):
    store_format: str
    generation: Name = ""


class _Part(Struct):
    path: Name
    chunks: list[Name] | None = None


class _Manifest(Struct):
    projection_state: _Part
    runtime_state: _Part
    recovery_journal_segment: _Part


class _ProjectionState(Struct):
    snapshot: Envelope


class _Compaction(Struct):
    token_threshold: Count | None = None


class _Context(Struct):
    compaction: _Compaction | None = None


class _Settings(Struct):
    context: _Context | None = None


class _Identity(Struct):
    kind: str


class RuntimeState(Struct):
    session_metadata: Metadata
    identity: _Identity | None = None
    callbacks: list[Callback] = []
    core_settings: _Settings | None = None

    def window(self) -> int | None:
        context = self.core_settings.context if self.core_settings else None
        threshold = context.compaction.token_threshold if context and context.compaction else None
        return round(threshold / THRESHOLD_SHARE) if threshold else None


class _Config(Struct):
    model_name: Name | None = None
    active_model: Name | None = None


class _Meta(Struct):
    config: _Config


def model_in(file: Path) -> str | None:
    meta = read_document(file, _Meta)
    return (meta.config.model_name or meta.config.active_model) if meta else None


class VibeTranscript:
    def __init__(
        self, folder: Path, tail_bytes: int | None, failures: Callable[[], list[tuple[datetime, str]]]
    ) -> None:
        self.bad_lines = 0
        self._failures, self._told = failures, Recent()
        self._folder, self._tail_bytes = folder, tail_bytes
        self._current, self._meta = folder / "CURRENT", folder / "meta.json"
        self._observer = Observer("vibe", folder.name)
        self._projection = Projection(self._observer)
        self._stamp: object = None
        self._meta_stamp: object = None
        self._model: str | None = None
        self._chunks: set[str] = set()
        self._journal: Tail | None = None

    def read(self) -> Iterator[Record]:
        if (current := stamp(self._current)) is None:
            raise FileNotFoundError(self._current)
        if (meta := stamp(self._meta)) != self._meta_stamp:
            self._meta_stamp, self._model = meta, model_in(self._meta)
        if current != self._stamp:
            if self._load_snapshot():
                self._stamp = current
                yield from self._observer.drain()
            # A generation can be pruned while we read it, but then CURRENT names a newer one.
            elif stamp(self._current) == current:
                raise UnknownFormatError("its current snapshot is missing or unreadable")
        # meta.json is written after the snapshot, and the next snapshot comes only at the end of the turn.
        if at := self._observer.last_at:
            self._observer.model(at, self._model)
        with suppress(FileNotFoundError):
            for line in self._journal.read() if self._journal else ():
                if line is Mark.GAP:
                    self._observer.skip()
                elif line is Mark.BAD_LINE or (isinstance(line, bytes) and not feed(self._projection.journal, line)):
                    self.bad_lines += 1
                yield from self._observer.drain()
        for at, server in self._failures() if self._observer.last_at else ():
            if self._told.add(f"{at} {server}"):
                self._observer.hear(at, server, Contact.NOT_CONNECTED)
        yield from self._observer.drain()

    def _load_snapshot(self) -> bool:
        if (current := read_document(self._current, Current)) is None:
            return False
        if current.store_format != STORE_FORMAT:
            raise UnknownFormatError(f"its store format is not {STORE_FORMAT}")
        generation = self._inside("generations", current.generation)
        if (manifest := read_document(generation / "manifest.json", _Manifest)) is None:
            return False
        state = read_document(generation / Path(manifest.projection_state.path).name, _ProjectionState)
        runtime = read_document(generation / Path(manifest.runtime_state.path).name, RuntimeState)
        if state is None or runtime is None:
            return False
        self._apply(state.snapshot, runtime, manifest.projection_state.chunks or [])
        journal = str(self._inside("journal", manifest.recovery_journal_segment.path))
        if self._journal is None or self._journal.path != journal:
            self._journal = Tail(journal, self._tail_bytes)
        return True

    def _apply(self, snapshot: Envelope, runtime: RuntimeState, chunks: list[str]) -> None:
        observer, session, metadata = self._observer, snapshot.session, runtime.session_metadata
        # A fork names a parent too, but is a session of its own.
        parent = session.parent_session_id if runtime.identity is None or runtime.identity.kind == "subagent" else None
        observer.open(
            from_epoch_ms(session.created_at), metadata.cwd, parent=parent, role=parent and metadata.agent_name
        )
        at = observer.last_at or from_epoch_ms(session.created_at)
        observer.move(at, metadata.cwd)
        observer.model(at, self._model or metadata.active_model)
        observer.window(at, runtime.window(), assumed=True)
        self._projection.own_from_ms = session.created_at
        for chunk in self._unread(chunks):
            entries = read_document(chunk, list[Raw])
            self.bad_lines += 1 if entries is None else sum(not feed(self._projection.entry, bytes(e)) for e in entries)
        self._projection.envelope(snapshot)
        self._projection.callbacks(from_epoch_ms(session.updated_at), runtime.callbacks)

    def _unread(self, chunks: list[str]) -> list[Path]:
        """The new chunks, or of a long backlog the last of them."""
        new = [self._inside("chunks", f"{chunk}.json") for chunk in chunks if chunk not in self._chunks]
        self._chunks = set(chunks)
        size = 0
        for index in range(len(new) - 1, 0, -1):
            size += (stamp(new[index]) or (0, 0))[1]
            if self._tail_bytes is not None and size > self._tail_bytes:
                self._observer.skip()
                return new[index:]
        return new

    def _inside(self, subfolder: str, name: str) -> Path:
        """Names come from files, and must not lead out of the session's folder."""
        return self._folder / subfolder / Path(name).name
