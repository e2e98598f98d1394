"""Which Gemini process runs which of one folder's sessions. Nothing records that, so folder and time decide."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import Struct

from garrison.base.files import changed_at, first_line
from garrison.vendors.gemini.transcript import Header
from garrison.vendors.reading.decoding import Moment, Name, decode_if, read_document
from garrison.vendors.reading.matching import START_SLACK, Stint, pair
from garrison.world.observations import Process

_CLOSING_COMMANDS = ("/clear", "/new", "/quit", "/exit")
# A transcript takes a few more lines while its session closes.
_CLOSING = timedelta(seconds=2)


class _Typed(Struct, rename="camel"):
    session_id: Name
    timestamp: Moment
    message: str


class Project:
    def __init__(self, folder: Path) -> None:
        self._chats, self._typed_log = folder / "chats", folder / "logs.json"
        self._headers: dict[str, Header] = {}
        self._closed_at: dict[str, datetime] = {}
        self._typed_at: datetime | None = None
        self._owners: dict[str, Process] = {}

    def owners(self, workers: list[Process]) -> Iterator[tuple[str, tuple[str, ...], Process]]:
        since = min(worker.started_at for worker in workers if worker.started_at) - START_SLACK
        self._note_closed()
        for key, process in self._owners.items():
            if process not in workers:
                self._closed_at[self._headers[key].session_id] = datetime.now(UTC) - _CLOSING
        stints = list(self._stints(since))
        kept = {stint.key: owner for stint in stints if (owner := self._owners.get(stint.key)) in workers and owner}
        unpaired = [stint for stint in stints if stint.key not in kept]
        self._owners = kept | pair((worker for worker in workers if worker not in kept.values()), unpaired)
        for key, process in self._owners.items():
            session = self._headers[key].session_id
            yield session, with_running_subagents(key, session), process

    def _stints(self, since: datetime) -> Iterator[Stint]:
        for key in filter(is_transcript, map(str, self._chats.glob("session-*.json*"))):
            if (last_at := changed_at(key)) >= since and (header := self._header(key)):
                closed_at = self._closed_at.get(header.session_id)
                if closed_at is None or last_at > closed_at + _CLOSING:
                    yield Stint(key, header.start_time, last_at)

    def _header(self, key: str) -> Header | None:
        if key not in self._headers:
            header = read_document(key, Header) if key.endswith(".json") else decode_if(first_line(key), Header)
            if header:
                self._headers[key] = header
        return self._headers.get(key)

    def _note_closed(self) -> None:
        """The log of what was typed is the only sign that a session was cleared."""
        if self._typed_at == (written_at := changed_at(self._typed_log)):
            return
        self._typed_at = written_at
        for typed in read_document(self._typed_log, list[_Typed]) or ():
            if typed.message.strip() in _CLOSING_COMMANDS:
                self._closed_at[typed.session_id] = typed.timestamp


def with_running_subagents(transcript: str, session: str) -> tuple[str, ...]:
    """A parent writes nothing while its subagent runs."""
    written_at, children = changed_at(transcript), (Path(transcript).parent / Path(session).name).glob("*.jsonl")
    return transcript, *(str(child) for child in children if changed_at(child) >= written_at)


def is_transcript(path: str) -> bool:
    """Resuming an old single document copies it into a log of the same name, which takes over."""
    return path.endswith(".jsonl") or (path.endswith(".json") and not os.path.exists(path + "l"))
