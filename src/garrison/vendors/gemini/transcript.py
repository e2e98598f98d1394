"""Read a Gemini CLI session: a log of changes, in which a message recurs each time that it grows.

There are no turn markers. A reply without calls ends the turn, but every reply looks so for an instant
before its calls are appended, so the end is held back until something else follows or the file rests.
"""

from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

from msgspec import Raw, Struct, field

from garrison.base.files import stamp
from garrison.vendors.contract import UnknownFormatError
from garrison.vendors.reading.calls import Call, tool_call
from garrison.vendors.reading.decoding import (
    MAX_DOCUMENT_BYTES,
    NULL,
    Count,
    Moment,
    Name,
    decode,
    decode_if,
    feed,
    read_document,
)
from garrison.vendors.reading.failures import failure
from garrison.vendors.reading.log import LineReader
from garrison.vendors.reading.observer import Observer, Recent
from garrison.world.observations import Record
from garrison.world.terms import Outcome, ToolKind

_TOOLS = {
    **dict.fromkeys(("replace", "write_file"), ToolKind.EDIT),
    **dict.fromkeys(("read_file", "read_many_files", "glob", "grep_search", "list_directory"), ToolKind.READ),
    **dict.fromkeys(("web_fetch", "google_web_search"), ToolKind.WEB),
    **dict.fromkeys(("write_todos", "enter_plan_mode", "exit_plan_mode"), ToolKind.PLAN),
    "run_shell_command": ToolKind.SHELL,
    "invoke_agent": ToolKind.DELEGATE,
    "ask_user": ToolKind.ASK,
}
_FINAL = ("success", "error", "cancelled")


class _Part(Struct, rename="camel"):
    text: str | None = None
    function_response: Raw = NULL


class _Arguments(Struct):
    file_path: Name | None = None
    command: str | None = None


class _Display(Struct, rename="camel"):
    file_path: Name | None = None


class _Call(Struct, rename="camel"):
    id: Name
    name: Name
    status: str = ""
    timestamp: Moment | None = None
    args: Raw = NULL
    result_display: Raw = NULL


class _Tokens(Struct):
    input: Count | None = None


class Header(Struct, rename="camel"):
    session_id: Name
    start_time: Moment


class _Update(Struct):
    messages: list[Raw] = []


class _Line(Struct, rename="camel"):
    """A header, a message or an update."""

    session_id: Name | None = None
    start_time: Moment | None = None
    id: Name | None = None
    timestamp: Moment | None = None
    type: str | None = None
    content: str | _Part | list[_Part | str] | None = None
    model: Name | None = None
    tokens: _Tokens | None = None
    tool_calls: list[_Call] | None = None
    update: _Update | None = field(default=None, name="$set")
    patch: Raw = field(default=NULL, name="$patch")
    rewind_to: str | None = field(default=None, name="$rewindTo")

    def parts(self) -> list[_Part]:
        parts = self.content if isinstance(self.content, list) else [self.content or ""]
        return [_Part(part) if isinstance(part, str) else part for part in parts]

    def text(self) -> str:
        return "".join(part.text or "" for part in self.parts())


class GeminiReader(LineReader):
    def __init__(self, path: Path, cwd: str | None) -> None:
        self.observer = Observer("gemini", path.stem)
        self._cwd = cwd
        # A subagent's file lies in a folder named after its parent.
        self._parent = None if path.parent.name == "chats" else path.parent.name
        self._seen_messages, self._finished_calls = Recent(), Recent()
        self._last_reply: tuple[str, datetime] | None = None
        self._replied_at: datetime | None = None
        self._copying = False

    def consume(self, line: bytes) -> None:
        record, observer = decode(line, _Line), self.observer
        if record.session_id and record.start_time:
            self.begin(Header(record.session_id, record.start_time))
        elif record.id and record.timestamp and record.type:
            observer.open(record.timestamp, self._cwd, parent=self._parent)
            self._message(record.id, record.timestamp, record)
        elif record.patch != NULL:
            self._copying = False
        elif record.rewind_to and observer.last_at:
            observer.abandon_calls(observer.last_at)
        elif record.update:
            for message in record.update.messages:
                self.consume(bytes(message))

    def begin(self, header: Header) -> None:
        if self.observer.last_at is None:
            self.observer.session = header.session_id
            self.observer.open(header.start_time, self._cwd, parent=self._parent)

    def shell_scheduled_at(self) -> datetime | None:
        """When a command was scheduled, if nothing is open beside it that could take any time."""
        kinds = {call.kind for call in self.observer.calls.values()}
        commands = kinds & {ToolKind.SHELL, ToolKind.TEST}
        return self._replied_at if commands and kinds - commands <= {ToolKind.READ, ToolKind.EDIT} else None

    def settle(self) -> None:
        if self._last_reply:
            self.observer.end_turn(self._last_reply[1])
            self._last_reply = None

    def _message(self, message_id: str, at: datetime, message: _Line) -> None:
        observer = self.observer
        if self._last_reply and self._last_reply[0] != message_id:
            self.settle()
        is_new = self._seen_messages.add(message_id)
        if message.tokens or message.type == "info":
            self._copying = False
        if self._copying:
            return
        if message.type == "gemini":
            self._reply(message_id, at, message, is_new=is_new)
        elif not is_new:
            return
        elif message.type == "user":
            self._user(at, message)
        elif message.type == "error":
            if observer.mid_turn or message.text().startswith("[API Error"):
                observer.fail(at, failure(message.text()))
        elif message.text().startswith("Request cancelled"):
            observer.end_turn(at, Outcome.STOPPED)

    def _user(self, at: datetime, message: _Line) -> None:
        text = message.text().lstrip()
        if "<state_snapshot>" in text and not text.startswith("<session_context>"):
            # Compression has no record of its own: its summary comes as a user message, and the
            # messages that it keeps follow under new ids.
            self.observer.compact(at)
            self._copying = True
        elif text.startswith("<session_context>") or any(p.function_response != NULL for p in message.parts()):
            self.observer.touch(at)
        else:
            self.observer.work(at)

    def _reply(self, message_id: str, at: datetime, message: _Line, *, is_new: bool) -> None:
        observer, calls = self.observer, message.tool_calls or []
        if is_new:
            observer.abandon_calls(at)
            observer.work(at)
            self._replied_at = at
            self._last_reply = (message_id, at) if message.text().strip() else None
        if is_new or observer.mid_turn:
            observer.model(at, message.model)
            observer.measure(at, message.tokens.input if message.tokens else None)
        pending = [call for call in calls if f"{message_id} {call.id}" not in self._finished_calls]
        for call in pending:
            self._last_reply = None
            observer.start_call(at, call.id, _describe(call))
            if call.status in _FINAL:
                self._finished_calls.add(f"{message_id} {call.id}")
                shown = decode_if(call.result_display, _Display) or _Display()
                observer.finish_call(call.timestamp or at, call.id, ok=call.status == "success", path=shown.file_path)
        ended_at = observer.last_at or at
        if pending and all(call.status == "cancelled" for call in calls):
            observer.end_turn(ended_at, Outcome.STOPPED)
        elif any(call.name == "complete_task" and call.status == "success" for call in pending):
            observer.end_turn(ended_at)


def _describe(call: _Call) -> Call:
    kind = ToolKind.CONNECTOR if call.name.startswith("mcp_") else _TOOLS.get(call.name, ToolKind.OTHER)
    given = decode_if(call.args, _Arguments) or _Arguments()
    return tool_call(kind, path=given.file_path, command=given.command)


class _Document(Header):
    messages: list[Raw]


class DocumentTranscript:
    """Old versions (0.36) rewrite one JSON document, which is read again whole when it changes."""

    def __init__(self, path: Path, new_reader: Callable[[], GeminiReader]) -> None:
        self.bad_lines = 0
        self._path, self._new_reader = path, new_reader
        self._stamp: object = None

    def read(self) -> Iterator[Record]:
        if self._path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise UnknownFormatError("it is a single JSON document of over 32 MB")
        if (current := stamp(self._path)) == self._stamp:
            return
        self._stamp = current
        if (document := read_document(self._path, _Document)) is None:
            self.bad_lines = 1
            return
        reader = self._new_reader()
        reader.begin(document)
        self.bad_lines = sum(not feed(reader.consume, bytes(message)) for message in document.messages)
        reader.settle()
        yield from reader.observer.drain()
