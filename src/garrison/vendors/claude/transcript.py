"""Read a Claude Code transcript: a row per content block, among many rows of bookkeeping."""

import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from msgspec import Raw, Struct

from garrison.base.files import stamp
from garrison.vendors.claude.tools import kind_of
from garrison.vendors.reading.calls import Call, tool_call
from garrison.vendors.reading.contacts import server_of
from garrison.vendors.reading.decoding import (
    NULL,
    Count,
    EpochMs,
    Moment,
    Name,
    decode,
    decode_if,
    from_epoch_ms,
    read_document,
)
from garrison.vendors.reading.failures import failure
from garrison.vendors.reading.log import LineReader
from garrison.vendors.reading.observer import Observer
from garrison.vendors.reading.tail import CHUNK_BYTES
from garrison.world.terms import Contact, Need, Outcome, ToolKind

SUBAGENT_PREFIX = "agent-"
_LAST_REPLY = ("end_turn", "stop_sequence", "refusal")
# User rows that the CLI writes for its own commands, and that start no turn.
_LOCAL = ("<command-name>", "<local-command-", "<bash-input>", "<bash-stdout>")
_INTERRUPTED = "[Request interrupted by user"


class _Kind(Struct):
    type: str = ""


class _Input(Struct):
    file_path: Name | None = None
    notebook_path: Name | None = None
    command: str | None = None


class _Block(Struct):
    type: str = ""
    text: str = ""
    id: Name = ""
    name: Name = ""
    input: Raw = NULL
    tool_use_id: Name = ""
    is_error: bool | None = None
    content: Raw = NULL


class _Usage(Struct):
    input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None

    def prompt_tokens(self) -> int:
        return sum(filter(None, (self.input_tokens, self.cache_creation_input_tokens, self.cache_read_input_tokens)))


class _Message(Struct):
    id: str | None = None
    model: Name | None = None
    content: str | list[_Block] = ""
    stop_reason: str | None = None
    usage: _Usage | None = None

    def blocks(self) -> list[_Block]:
        return [_Block("text", self.content)] if isinstance(self.content, str) else self.content

    def text(self) -> str:
        return next((block.text for block in self.blocks() if block.type == "text"), "")


class _Row(Struct, rename="camel"):
    timestamp: Moment
    subtype: str | None = None
    cwd: Name | None = None
    session_id: Name | None = None
    git_branch: Name | None = None
    message: _Message | None = None
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    requested_model: Name | None = None
    request_session_id: str | None = None
    forked_from: Raw = NULL
    is_api_error_message: bool = False
    api_error_status: int | None = None
    error: Raw = NULL


class _Named(Struct):
    name: Name


class _Attached(Struct, rename="camel"):
    type: str = ""
    filename: Name | None = None
    added_names: list[Name] = []
    pending_mcp_servers: list[Name] = []
    needs_auth_mcp_servers: list[Name | _Named] = []
    failed_mcp_servers: list[Name | _Named] | None = None


class _AttachmentRow(Struct):
    timestamp: Moment
    attachment: _Attached


class _CostRow(Struct, rename="camel"):
    start_time: EpochMs
    total_duration: EpochMs


class SubagentMeta(Struct, rename="camel"):
    agent_type: Name | None = None
    finished: bool = False


def meta_file(transcript: Path) -> Path:
    return transcript.with_suffix(".meta.json")


class ClaudeReader(LineReader):
    def __init__(self, path: Path) -> None:
        self.observer = Observer("claude", path.stem.removeprefix(SUBAGENT_PREFIX))
        self._meta = meta_file(path) if path.name.startswith(SUBAGENT_PREFIX) else None
        self._path = path
        self._meta_stamp: object = None
        self._reply_id: str | None = None
        self._troubled: set[str] = set()

    def consume(self, line: bytes) -> None:
        kind, last_at = decode(line, _Kind).type, self.observer.last_at
        if kind in ("user", "assistant", "system"):
            self._row(kind, decode(line, _Row))
        elif kind == "attachment" and last_at:
            # A file named with @ in a prompt is read without a tool call.
            if (row := decode_if(line, _AttachmentRow)) and row.attachment.type == "file":
                self.observer.read(row.timestamp, row.attachment.filename)
            elif row and row.attachment.type == "deferred_tools_delta":
                self._connections(row.timestamp, row.attachment)
        elif kind == "cost-state" and last_at and (cost := decode_if(line, _CostRow)):
            # Written on exit and on /clear (2.1.358), with no timestamp of its own.
            self.observer.close(max(last_at, from_epoch_ms(cost.start_time + cost.total_duration)))

    def settle(self) -> None:
        """A subagent that was stopped or ran out of turns writes no last reply; its meta file tells."""
        observer = self.observer
        if self._meta and observer.last_at and self._meta_stamp != (current := stamp(self._meta)):
            self._meta_stamp = current
            if (meta := read_document(self._meta, SubagentMeta)) and meta.finished:
                observer.end_turn(observer.last_at)

    def _connections(self, at: datetime, delta: _Attached) -> None:
        """The tools are those that are new, but the lists of servers are whole."""
        contacts = {server: Contact.CONNECTED for server in map(server_of, delta.added_names) if server}
        troubled = {
            server if isinstance(server, str) else server.name: contact
            for servers, contact in (
                (delta.failed_mcp_servers or (), Contact.NOT_CONNECTED),
                (delta.needs_auth_mcp_servers, Contact.NEEDS_SIGN_IN),
            )
            for server in servers
        }
        if delta.failed_mcp_servers is not None:
            # Another try is not yet a recovery.
            retried = self._troubled.intersection(delta.pending_mcp_servers)
            contacts = dict.fromkeys(sorted(self._troubled - retried), Contact.CLEARED) | contacts
            self._troubled = retried.union(troubled)
        for server, contact in (contacts | troubled).items():
            self.observer.hear(at, server, contact)

    def _row(self, kind: str, row: _Row) -> None:
        observer, at = self.observer, row.timestamp
        # Old versions put subagents' rows into the parent's file. They are another context.
        if row.is_sidechain and self._meta is None:
            return
        if observer.cwd is None:
            self._open(row)
        observer.visit(at, row.cwd)
        if row.subtype == "compact_boundary":
            observer.compact(at)
        elif row.subtype == "turn_duration":
            observer.end_turn(at)
        elif row.message and kind == "assistant":
            self._reply(at, row, row.message)
        elif row.message and kind == "user":
            self._user(at, row, row.message)
        else:
            observer.touch(at)

    def _open(self, row: _Row) -> None:
        if self._meta is None:
            self.observer.open(row.timestamp, row.cwd, branch=row.git_branch)
            return
        role = (read_document(self._meta, SubagentMeta) or SubagentMeta()).agent_type
        # A subagent's rows start wherever its parent had moved to.
        parents = (folder.with_suffix(".jsonl") for folder in self._path.parents if folder.name == row.session_id)
        cwd = next(map(_launch_folder, parents), None) or row.cwd
        self.observer.open(row.timestamp, cwd, parent=row.session_id, role=role, branch=row.git_branch)

    def _reply(self, at: datetime, row: _Row, message: _Message) -> None:
        observer = self.observer
        copied = row.forked_from != NULL or row.request_session_id not in (None, row.session_id)
        if row.is_api_error_message and not copied:
            observer.fail(at, failure(f"{decode_if(row.error, str)} {message.text()}", row.api_error_status))
            return
        if message.model == "<synthetic>":
            observer.end_turn(at, Outcome.STOPPED)
            return
        long_window = "[1m]" if (row.requested_model or "").endswith("[1m]") else ""
        observer.model(at, message.model and message.model + long_window)
        observer.measure(at, message.usage.prompt_tokens() if message.usage else None)
        if copied:
            # A fork inherits the original's context, but none of its deeds.
            observer.end_turn(at, Outcome.STOPPED)
            return
        if message.id != self._reply_id:
            self._reply_id = message.id
            observer.abandon_calls(at)
            observer.work(at)
        for block in message.blocks():
            if block.type == "tool_use":
                observer.start_call(at, block.id, _call(block, row.cwd))
                if block.name == "ExitPlanMode":
                    observer.ask(at, block.id, Need.APPROVAL)
        if message.stop_reason in _LAST_REPLY and not observer.calls:
            observer.end_turn(at)

    def _user(self, at: datetime, row: _Row, message: _Message) -> None:
        observer = self.observer
        results = [block for block in message.blocks() if block.type == "tool_result"]
        for result in results:
            if (call := observer.calls.get(result.tool_use_id)) and call.kind is ToolKind.PLAN:
                observer.answer(at, result.tool_use_id)
            observer.hear_result(at, result.tool_use_id, result.content if result.is_error else None)
            observer.finish_call(at, result.tool_use_id, ok=not result.is_error)
        text = message.text().lstrip()
        if text.startswith(_INTERRUPTED):
            observer.end_turn(at, Outcome.STOPPED)
        elif results or row.is_meta or row.is_compact_summary or text.startswith(_LOCAL):
            observer.touch(at)
        else:
            observer.work(at)


def _launch_folder(transcript: Path) -> str | None:
    with suppress(OSError), transcript.open("rb") as file:
        rows = (decode_if(line, _Row) for line in file.read(CHUNK_BYTES).splitlines())
        return next((row.cwd for row in rows if row and row.cwd), None)
    return None


def _call(block: _Block, cwd: str | None) -> Call:
    given = decode_if(block.input, _Input) or _Input()
    call = tool_call(kind_of(block.name), path=given.file_path or given.notebook_path, command=given.command)
    call = call._replace(server=server_of(block.name))
    # A row's folder follows `cd`; the session's does not.
    return call._replace(path=os.path.join(cwd or "", call.path)) if call.path else call
