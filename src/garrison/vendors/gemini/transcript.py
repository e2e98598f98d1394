"""Read a Gemini CLI session: a log of changes, in which a message recurs each time that it grows.

There are no turn markers. A reply without calls ends the turn, but every reply looks so for an instant
before its calls are appended, so the end is held back until something else follows or the file rests.

Compression has no record either. The session's id is set again, as on a resume; then come the summary
as a user message, a canned reply, and copies of the kept messages under new ids, up to a `$patch`.
"""

from datetime import datetime
from pathlib import Path

from msgspec import Raw, Struct, field

from garrison.vendors.gemini import contacts
from garrison.vendors.gemini.gauge import SUMMARY, SUMMARY_TAKEN
from garrison.vendors.gemini.tools import kind_of
from garrison.vendors.reading.calls import Call, tool_call
from garrison.vendors.reading.decoding import (
    NULL,
    Count,
    Moment,
    Name,
    decode,
    decode_if,
)
from garrison.vendors.reading.failures import failure
from garrison.vendors.reading.log import LineReader
from garrison.vendors.reading.observer import Observer, Recent
from garrison.world.terms import Outcome, ToolKind

_FINAL = ("success", "error", "cancelled")
# User messages that the CLI writes itself, and that start no turn.
_NOT_PROMPTS = ("<session_context>", "I ran the following shell command:")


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
    display_name: Raw = NULL
    result: Raw = NULL


class _Tokens(Struct):
    input: Count | None = None


class Header(Struct, rename="camel"):
    session_id: Name
    start_time: Moment


class _Update(Struct, rename="camel"):
    session_id: Name | None = None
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

    def shows_compression(self) -> bool:
        """The model is asked to tag its summary, but only the reply to it is the CLI's own."""
        if self.type == "user":
            return self.text().lstrip().startswith(SUMMARY)
        return self.type == "gemini" and self.tokens is None and self.text() == SUMMARY_TAKEN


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
        self._was_mid_turn = False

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
            self._update(record.update)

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

    def _update(self, update: _Update) -> None:
        observer = self.observer
        if update.session_id and observer.last_at:
            # On a resume, a turn that is still open was cut off with the last process.
            self.settle()
            self._was_mid_turn = observer.mid_turn
            observer.end_turn(observer.last_at, Outcome.STOPPED)
        for message in update.messages:
            self.consume(bytes(message))

    def _message(self, message_id: str, at: datetime, message: _Line) -> None:
        if self._last_reply and self._last_reply[0] != message_id:
            self.settle()
        is_new = self._seen_messages.add(message_id)
        self._copying &= not (message.tokens or message.type == "info")
        if self._copying:
            return
        if is_new and message.shows_compression():
            self._compressed(at)
        elif message.type == "gemini":
            self._reply(message_id, at, message, is_new=is_new)
        elif is_new:
            self._note(at, message)

    def _compressed(self, at: datetime) -> None:
        self._copying = True
        self.observer.compact(at)
        if self._was_mid_turn:
            self.observer.work(at)
        else:
            # The summary may have passed for a prompt.
            self.observer.end_turn(at, Outcome.STOPPED)

    def _note(self, at: datetime, message: _Line) -> None:
        """Any message but the model's."""
        observer, text = self.observer, message.text().lstrip()
        is_result = any(part.function_response != NULL for part in message.parts())
        if message.type == "user" and not (is_result or text.startswith(_NOT_PROMPTS)):
            observer.work(at)
        elif message.type == "error" and (observer.mid_turn or text.startswith("[API Error")):
            observer.fail(at, failure(text))
        elif message.type == "info" and text.startswith("Request cancelled"):
            observer.end_turn(at, Outcome.STOPPED)
        else:
            observer.touch(at)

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
                if call.name.startswith("mcp_"):
                    observer.hear(call.timestamp or at, *contacts.of_call(call.display_name, call.status, call.result))
                observer.finish_call(call.timestamp or at, call.id, ok=call.status == "success", path=shown.file_path)
        ended_at = observer.last_at or at
        if any(call.status == "cancelled" for call in pending):
            observer.end_turn(ended_at, Outcome.STOPPED)
        elif any(call.name == "complete_task" and call.status == "success" for call in pending):
            observer.end_turn(ended_at)


def _describe(call: _Call) -> Call:
    given = decode_if(call.args, _Arguments) or _Arguments()
    return tool_call(kind_of(call.name), path=given.file_path, command=given.command)
