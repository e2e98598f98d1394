"""Read a Codex rollout. Versions differ in how they mark turns and record edits; all three ways are read."""

import os
from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Raw, Struct

from garrison.base.files import first_line
from garrison.vendors.codex import calls
from garrison.vendors.contract import UnknownFormatError
from garrison.vendors.reading.decoding import NULL, Count, Moment, Name, decode, decode_if
from garrison.vendors.reading.failures import failure
from garrison.vendors.reading.log import LineReader
from garrison.vendors.reading.observer import Observer
from garrison.world.terms import Need, Outcome, ToolKind

_HISTORY_MODES = (None, "legacy", "paginated")
_UUID_LENGTH = 36
_ASYNC_QUESTION = "async"
# An old fork copies its history in one burst, stamped with the time of the copy.
_COPY_BURST = timedelta(milliseconds=250)


class _Line(Struct):
    timestamp: Moment
    type: str
    ordinal: int | None = None
    payload: Raw = NULL


class _Spawn(Struct):
    parent_thread_id: Name | None = None
    agent_role: Name | None = None


class _Subagent(Struct):
    thread_spawn: _Spawn | None = None


class _Source(Struct):
    subagent: _Subagent | str | None = None


class _Git(Struct):
    branch: Name | None = None


class _Meta(Struct):
    id: Name
    cwd: Name | None = None
    parent_thread_id: Name | None = None
    source: _Source | str | None = None
    git: _Git | None = None
    originator: str | None = None
    history_mode: str | None = None
    subagent_history_start_ordinal: int | None = None

    def spawn(self) -> _Spawn:
        subagent = self.source.subagent if isinstance(self.source, _Source) else None
        return (subagent.thread_spawn if isinstance(subagent, _Subagent) else None) or _Spawn()


class _Usage(Struct):
    input_tokens: Count | None = None


class _Request(Struct):
    """The fields that `turn_context` and `token_usage_record` have between them."""

    cwd: Name | None = None
    model: Name | None = None
    usage: _Usage | None = None


class _Info(Struct):
    last_token_usage: _Usage | None = None
    model_context_window: Count | None = None


class _Change(Struct):
    move_path: Name | None = None


class _Item(Struct):
    type: str = ""
    status: str | None = None
    changes: dict[Name, _Change] | None = None
    delivery: str | None = None
    questions: list[Raw] | None = None
    server: Name | None = None
    error: Raw = NULL


class _Event(Struct):
    type: str = ""
    model_context_window: Count | None = None
    info: _Info | None = None
    item: _Item | None = None
    error: Raw = NULL
    success: bool | None = None
    changes: dict[Name, _Change] | None = None


class _Response(Struct):
    type: str = ""
    role: str | None = None
    phase: str | None = None
    name: Name = ""
    call_id: Name | None = None
    input: Raw = NULL
    arguments: Raw = NULL
    output: Raw = NULL


def thread_id(rollout: str) -> str:
    return Path(rollout).stem[-_UUID_LENGTH:]


def terminal_folder(rollout: str) -> str | None:
    """The real folder of a root thread that was started from a terminal; None for any other."""
    header = decode_if(first_line(rollout), _Line)
    meta = decode_if(header.payload, _Meta) if header else None
    is_terminals = meta is not None and meta.originator == "codex-tui" and not meta.parent_thread_id
    return os.path.realpath(meta.cwd) if meta and meta.cwd and is_terminals else None


class CodexReader(LineReader):
    def __init__(self, path: str) -> None:
        self.observer = Observer("codex", thread_id(path))
        self._own_from_ordinal = 0
        self._copied_until: datetime | None = None
        self._marks_turns = False
        self._asking = False
        # Open patch calls that no edit event has accounted for, and the folder that each runs in.
        self._patches: dict[str, str] = {}

    def consume(self, line: bytes) -> None:
        record, observer = decode(line, _Line), self.observer
        at = record.timestamp
        if record.type == "session_meta":
            self._meta(at, decode(record.payload, _Meta))
        elif self._is_copied(record):
            return
        elif record.type in ("turn_context", "token_usage_record"):
            request = decode(record.payload, _Request)
            observer.open(at, request.cwd)
            observer.move(at, request.cwd)
            observer.model(at, request.model)
            observer.measure(at, request.usage.input_tokens if request.usage else None)
        elif record.type == "event_msg":
            event = decode(record.payload, _Event)
            observer.open(at, None)
            self._event(at, event)
        elif record.type == "response_item":
            response = decode(record.payload, _Response)
            observer.open(at, None)
            self._response(at, response)
        elif record.type == "compacted":
            observer.compact(at)

    def _meta(self, at: datetime, meta: _Meta) -> None:
        observer = self.observer
        if observer.last_at:
            # A second header opens the copy of the parent's history.
            if meta.id != observer.session and not self._own_from_ordinal:
                self._copied_until = at + _COPY_BURST
            return
        if meta.history_mode not in _HISTORY_MODES:
            raise UnknownFormatError("its history mode is not one that Garrison knows")
        self._own_from_ordinal = meta.subagent_history_start_ordinal or 0
        observer.session, spawn = meta.id, meta.spawn()
        parent = meta.parent_thread_id or spawn.parent_thread_id
        observer.open(at, meta.cwd, parent=parent, role=spawn.agent_role, branch=meta.git.branch if meta.git else None)

    def _is_copied(self, record: _Line) -> bool:
        if record.ordinal is not None:
            return record.ordinal < self._own_from_ordinal
        return self._copied_until is not None and record.timestamp <= self._copied_until

    def _event(self, at: datetime, event: _Event) -> None:
        observer = self.observer
        match event.type:
            case "task_started":
                self._marks_turns = True
                observer.end_turn(observer.last_at or at, Outcome.STOPPED)
                observer.work(at)
                observer.window(at, event.model_context_window)
            case "task_complete" if event.error != NULL:
                observer.fail(at, failure(bytes(event.error).decode()))
            case "task_complete":
                observer.end_turn(at)
            case "turn_aborted":
                observer.end_turn(at, Outcome.STOPPED)
            case "user_message":
                self._prompted(at)
            case "token_count" if event.info:
                usage = event.info.last_token_usage
                observer.window(at, event.info.model_context_window)
                observer.measure(at, usage.input_tokens if usage else None)
            case "patch_apply_end":
                self._changed(at, event.changes if event.success else None)
            case "item_completed" if event.item:
                self._item(at, event.item)

    def _item(self, at: datetime, item: _Item) -> None:
        if item.type == "FileChange":
            self._changed(at, item.changes if item.status == "completed" else None)
        elif item.type == "McpToolCall":
            self.observer.hear(at, item.server, calls.contact(item.status, item.error))
        elif item.type == "UserMessage":
            self._prompted(at)
        elif item.delivery == "async" and item.questions and not self._asking:
            self._asking = True
            self.observer.ask(at, _ASYNC_QUESTION, Need.QUESTION, blocks=False)

    def _prompted(self, at: datetime) -> None:
        self.observer.work(at)
        if self._asking:
            self._asking = False
            self.observer.answer(at, _ASYNC_QUESTION)

    def _changed(self, at: datetime, changes: dict[str, _Change] | None) -> None:
        self._patches.clear()
        for path, change in (changes or {}).items():
            self.observer.edit(at, path)
            self.observer.edit(at, change.move_path)

    def _response(self, at: datetime, response: _Response) -> None:
        observer, call_id = self.observer, response.call_id or ""
        if response.type in ("function_call", "custom_tool_call"):
            text = decode_if(response.input, str) or decode_if(response.arguments, str) or ""
            call = calls.describe(response.name, text)
            observer.start_call(at, call_id, call)
            if call.kind is ToolKind.EDIT and response.name != "exec":
                self._patches[call_id] = calls.patch_folder(text)
        elif response.type in ("function_call_output", "custom_tool_call_output"):
            observer.finish_call(at, call_id, ok=True)
            if (folder := self._patches.pop(call_id, None)) is not None:
                for file in calls.patched_files(decode_if(response.output, str) or ""):
                    observer.edit(at, os.path.join(folder, file))
        elif response.role == "assistant" and not self._marks_turns and response.phase != "commentary":
            observer.end_turn(at)
        else:
            observer.touch(at)
