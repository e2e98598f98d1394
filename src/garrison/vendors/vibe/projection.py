"""Read Vibe's picture of a session: history entries, an envelope of status and usage, and callbacks.

The same entries and envelope come in a snapshot and, as they change, in the journal that follows it.
"""

from datetime import datetime

from msgspec import Raw, Struct

from garrison.vendors.reading.calls import Call, tool_call
from garrison.vendors.reading.decoding import NULL, Count, EpochMs, Name, decode, decode_if, from_epoch_ms
from garrison.vendors.reading.failures import failure
from garrison.vendors.reading.observer import Observer, Recent
from garrison.vendors.vibe.tools import kind_of
from garrison.world.terms import Contact, Need, Outcome

_NEEDS = {"approval": Need.APPROVAL, "user_input": Need.QUESTION}
_CONTACTS = {"mcp_tool_error": Contact.ERRED, "mcp_transport_failed": Contact.UNREACHABLE}
_OPEN = ("pending", "running", "blocked")


class _Paths(Struct):
    """A call's input, or its structured output."""

    file: Name | None = None
    file_path: Name | None = None
    path: Name | None = None
    command: str | None = None

    def named(self) -> str | None:
        return self.file or self.file_path or self.path


class _Output(Struct):
    structured_content: _Paths


class _Detail(Struct, rename="camel"):
    tool_name: Name = ""
    input: Raw = NULL


class _EntryState(Struct):
    status: str = ""
    output: Raw = NULL
    error: Raw = NULL


class _Error(Struct):
    code: str = ""


class _Entry(Struct, rename="camel"):
    id: Name
    type: str
    created_at: EpochMs
    updated_at: EpochMs | None = None
    generation_status: str | None = None
    source: Raw = NULL
    kind: str | None = None
    detail: Raw = NULL
    state: _EntryState | None = None


class _Status(Struct):
    type: str


class _Usage(Struct, rename="camel"):
    input_tokens: Count = 0


class _Session(Struct, rename="camel"):
    created_at: EpochMs
    updated_at: EpochMs
    status: _Status
    parent_session_id: Name | None = None
    context_usage: _Usage | None = None


class _Turn(Struct, rename="camel"):
    status: str
    started_at: EpochMs | None = None
    completed_at: EpochMs | None = None
    error: Raw = NULL


class _History(Struct):
    entries: list[Raw] = []


class Envelope(Struct, rename="camel"):
    session: _Session
    latest_turn: _Turn | None = None
    history: _History | None = None


class _Routing(Struct, rename="camel"):
    created_at: EpochMs | None = None


class Callback(Struct):
    callback_id: Name
    kind: str = ""
    state: str = "pending"
    routing: _Routing | None = None


class Metadata(Struct):
    cwd: Name | None = None
    agent_name: Name | None = None
    active_model: Name | None = None


class _Operation(Struct):
    entry: Raw = NULL
    entries: list[Raw] = []
    state: Envelope | None = None


class _Payload(Struct):
    delta: list[_Operation] = []
    snapshot: Envelope | None = None
    metadata: Metadata | None = None


class _JournalRecord(Struct):
    type: str
    payload: Raw = NULL


class Projection:
    def __init__(self, observer: Observer) -> None:
        # A fork starts with copies of the original's entries, which are older than itself.
        self.own_from_ms = 0.0
        self._observer = observer
        self._done = Recent()
        self._callbacks: set[str] = set()

    def journal(self, line: bytes) -> None:
        record = decode(line, _JournalRecord)
        if record.type in ("callback_registered", "callback_resolved"):
            self.callback(decode(record.payload, Callback))
        elif record.type in ("projection_delta", "projection_advanced", "session_relocated"):
            payload = decode(record.payload, _Payload)
            for operation in payload.delta:
                for entry in (operation.entry, *operation.entries):
                    if entry != NULL:
                        self.entry(bytes(entry))
                if operation.state:
                    self.envelope(operation.state)
            if payload.snapshot:
                self.envelope(payload.snapshot)
            if payload.metadata and self._observer.last_at:
                self._observer.move(self._observer.last_at, payload.metadata.cwd)

    def entry(self, data: bytes) -> None:
        entry, observer = decode(data, _Entry), self._observer
        if entry.id in self._done or entry.created_at < self.own_from_ms:
            return
        at, updated_at = from_epoch_ms(entry.created_at), from_epoch_ms(entry.updated_at or entry.created_at)
        if entry.type == "effect" and entry.state:
            call = _call(entry)
            observer.start_call(at, entry.id, call)
            if entry.state.status not in _OPEN:
                self._done.add(entry.id)
                output = decode_if(entry.state.output, _Output)
                path = output.structured_content.named() if output else None
                if call.server:
                    observer.hear(updated_at, call.server, _contact(entry.state))
                observer.finish_call(updated_at, entry.id, ok=entry.state.status == "completed", path=path)
        elif entry.kind == "compaction" and entry.generation_status == "completed":
            self._done.add(entry.id)
            observer.compact(updated_at)
        elif decode_if(entry.source, str) == "turn_start":
            self._done.add(entry.id)
            # A snapshot dates only its last turn; each earlier one ended with its last entry.
            if observer.last_at and observer.last_at < at:
                observer.end_turn(observer.last_at)
            observer.work(at)

    def envelope(self, envelope: Envelope) -> None:
        for entry in envelope.history.entries if envelope.history else ():
            self.entry(bytes(entry))
        observer, session, turn = self._observer, envelope.session, envelope.latest_turn
        at = from_epoch_ms(session.updated_at)
        if session.context_usage and session.context_usage.input_tokens == 0:
            # Only after a compaction; a reply without usage leaves the old number in place.
            observer.forget_context(at)
        elif session.context_usage:
            observer.measure(at, session.context_usage.input_tokens)
        if session.status.type in _OPEN:
            observer.work(at)
        elif turn:
            observer.end_turn(from_epoch_ms(turn.completed_at) if turn.completed_at else at, _outcome(turn))
            self._callbacks.clear()

    def callback(self, callback: Callback) -> None:
        observer, request = self._observer, callback.callback_id
        asked_ms = callback.routing.created_at if callback.routing else None
        at = from_epoch_ms(asked_ms) if asked_ms else observer.last_at
        if at and callback.state == "pending" and callback.kind in _NEEDS and request not in self._callbacks:
            self._callbacks.add(request)
            observer.work(at)
            observer.ask(at, request, _NEEDS[callback.kind])
        elif at and callback.state != "pending" and request in self._callbacks:
            self._callbacks.remove(request)
            observer.answer(at, request)

    def callbacks(self, at: datetime, stored: list[Callback]) -> None:
        """A snapshot's callbacks. One that it no longer lists was answered in a journal that we missed."""
        for request in self._callbacks - {callback.callback_id for callback in stored}:
            self._callbacks.remove(request)
            self._observer.answer(at, request)
        for callback in stored:
            self.callback(callback)


def _call(entry: _Entry) -> Call:
    detail = decode_if(entry.detail, _Detail) or _Detail()
    given = decode_if(detail.input, _Paths) or _Paths()
    # An MCP server's tools are named `mcp_server.tool`.
    group = detail.tool_name.partition(".")[0]
    server = group.removeprefix("mcp_") if group.startswith("mcp_") else None
    return tool_call(kind_of(detail.tool_name), path=given.named(), command=given.command)._replace(server=server)


def _contact(state: _EntryState) -> Contact | None:
    if state.status == "completed":
        return Contact.ANSWERED
    return _CONTACTS.get((decode_if(state.error, _Error) or _Error()).code)


def _outcome(turn: _Turn) -> Outcome:
    if turn.status == "failed":
        return failure(bytes(turn.error).decode())
    return Outcome.FINISHED if turn.status == "completed" else Outcome.STOPPED
