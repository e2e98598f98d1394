"""Read a DeepSeek Harness session log: a header, then one event a line."""

from datetime import datetime
from pathlib import Path

from msgspec import Raw, Struct

from garrison.vendors.contract import UnknownFormatError
from garrison.vendors.deepseek.tools import kind_of
from garrison.vendors.reading.calls import Call, tool_call
from garrison.vendors.reading.contacts import server_of
from garrison.vendors.reading.decoding import NULL, Count, EpochMs, Name, decode, decode_if, from_epoch_ms
from garrison.vendors.reading.failures import failure
from garrison.vendors.reading.log import LineReader
from garrison.vendors.reading.observer import Observer
from garrison.world.terms import Need, Outcome

FORMAT_VERSION = 4
_EVENTS = (
    *("turn/start", "turn/end", "request/context", "assistant/message", "tool/call", "tool/result"),
    *("approval/asked", "approval/decided", "compaction/summary", "working-directory/change"),
)


class _Line(Struct):
    type: str
    time: EpochMs | None = None
    data: Raw = NULL


class _Version(Struct):
    version: int


class _Header(Struct, rename="camel"):
    id: Name
    created_at: EpochMs
    cwd: Name | None = None
    parent_session: Name | None = None
    origin: str | None = None
    is_seeded: bool = False


class _Usage(Struct, rename="camel"):
    input_tokens: Count = 0
    cache_read_tokens: Count = 0
    cache_write_tokens: Count = 0


class _Message(Struct, rename="camel"):
    tool_call_id: Name = ""
    is_error: bool = False
    content: Raw = NULL


class _Reason(Struct):
    kind: str = ""


class _Paths(Struct):
    """A call's arguments, or a result's `meta`."""

    file_path: Name | None = None
    path: Name | None = None
    command: str | None = None


class _Data(Struct, rename="camel"):
    id: Name = ""
    call_id: Name = ""
    name: Name = ""
    arguments: str = ""
    cwd: Name | None = None
    model: Name | None = None
    context_window: Count | None = None
    usage: _Usage | None = None
    message: _Message | None = None
    meta: Raw = NULL
    reason: Raw = NULL


class DeepSeekReader(LineReader):
    def __init__(self, path: Path) -> None:
        self.observer = Observer("deepseek", path.parent.name)
        # A fork starts with its parent's events, which give it a context but none of their deeds.
        self._seeding = False

    def consume(self, line: bytes) -> None:
        record = decode(line, _Line)
        if record.type == "session":
            self._header(line)
        elif record.type == "session/end-seed":
            self._seeding = False
        elif record.type in _EVENTS and record.time is not None:
            data, at = decode(record.data, _Data), from_epoch_ms(record.time)
            self.observer.open(at, None)
            self._context(record.type, at, data)
            if not self._seeding:
                self._work(record.type, at, data)

    def skip(self) -> None:
        super().skip()
        self._seeding = False

    def _header(self, line: bytes) -> None:
        if (version := decode(line, _Version).version) != FORMAT_VERSION:
            raise UnknownFormatError(f"it is in format version {version}, and Garrison reads {FORMAT_VERSION}")
        header = decode(line, _Header)
        self.observer.session, self._seeding = header.id, header.is_seeded
        parent = header.parent_session if header.origin == "subagent" else None
        self.observer.open(from_epoch_ms(header.created_at), header.cwd, parent=parent)

    def _context(self, event: str, at: datetime, data: _Data) -> None:
        observer = self.observer
        if event == "request/context":
            observer.model(at, data.model)
            observer.window(at, data.context_window)
        elif event == "assistant/message" and (usage := data.usage):
            observer.measure(at, usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens)
        elif event == "compaction/summary":
            observer.compact(at)
        elif event == "working-directory/change":
            observer.move(at, data.cwd)

    def _work(self, event: str, at: datetime, data: _Data) -> None:
        observer = self.observer
        match event:
            case "turn/start":
                observer.end_turn(observer.last_at or at, Outcome.STOPPED)
                observer.work(at)
            case "assistant/message":
                observer.abandon_calls(at)
                observer.work(at)
            case "turn/end":
                observer.end_turn(at, _outcome(data.reason))
            case "tool/call":
                observer.start_call(at, data.call_id, _call(data))
            case "tool/result" if data.message:
                meta = decode_if(data.meta, _Paths) or _Paths()
                result = data.message
                observer.hear_result(at, result.tool_call_id, result.content if result.is_error else None)
                observer.finish_call(at, result.tool_call_id, ok=not result.is_error, path=meta.path)
            case "approval/asked":
                observer.ask(at, data.id, Need.APPROVAL)
            case "approval/decided":
                observer.answer(at, data.id)


def _call(data: _Data) -> Call:
    given = decode_if(data.arguments, _Paths) or _Paths()
    return tool_call(kind_of(data.name), path=given.file_path, command=given.command)._replace(
        server=server_of(data.name)
    )


def _outcome(reason: Raw) -> Outcome:
    kind = (decode_if(reason, _Reason) or _Reason()).kind
    if kind == "error":
        return failure(bytes(reason).decode())
    return Outcome.STOPPED if kind in ("aborted", "interrupted") else Outcome.FINISHED
