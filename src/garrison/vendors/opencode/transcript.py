"""Read one OpenCode session: a message per model step, and its parts, all updated in place.

Only the latest assistant message can still change, so each read starts from that one.
"""

import sqlite3
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial

from garrison.vendors.opencode.database import Database
from garrison.vendors.opencode.rows import Input, Message, Metadata, Part, ToolState
from garrison.vendors.opencode.tools import kind_of
from garrison.vendors.reading.calls import Call, patch_call, tool_call
from garrison.vendors.reading.contacts import from_error
from garrison.vendors.reading.decoding import NULL, decode, decode_if, feed, from_epoch_ms
from garrison.vendors.reading.failures import failure
from garrison.vendors.reading.observer import Observer, Recent
from garrison.vendors.reading.tail import MAX_LINE_BYTES
from garrison.world.observations import Record
from garrison.world.terms import Contact, Need, Outcome, ToolKind

_MORE_STEPS = ("tool-calls", "unknown")
_REFUSALS = ("The user rejected permission", "The user dismissed")
_TYPICAL_MESSAGE_BYTES = 8000
# When an approval is logged, counted from the start of its call, which may be stamped just after it.
_ASKS_FROM, _ASKS_UNTIL = timedelta(milliseconds=-250), timedelta(seconds=10)
# An oversized row reads as empty, and so counts as damaged.
_DATA = f"CASE WHEN length(CAST(data AS BLOB)) <= {MAX_LINE_BYTES} THEN CAST(data AS BLOB) ELSE x'' END"


class OpenCodeTranscript:
    def __init__(
        self,
        database: Database,
        session: str,
        tail_bytes: int | None,
        *,
        window_of: Callable[[str, str], int | None],
        asked_at: Callable[[str], datetime | None],
        troubles: Callable[[str], list[tuple[str, datetime, Contact]]],
        server_of: Callable[[str | None, str], str | None],
    ) -> None:
        self.bad_lines = 0
        self._troubles, self._server_of = troubles, server_of
        self._database, self._window_of, self._asked_at = database, window_of, asked_at
        self._most_messages = tail_bytes and tail_bytes // _TYPICAL_MESSAGE_BYTES
        self._observer = Observer("opencode", session)
        self._stamp: object = None
        self._from_ms = self._created_ms = 0
        self._aborted_ms = 0.0
        self._done, self._damaged = Recent(), Recent()
        self._refused = False
        # Calls that are "running" with nothing to show for it yet, and those of them that are being asked about.
        self._unstarted: dict[str, datetime] = {}
        self._asking: set[str] = set()

    @property
    def mid_turn(self) -> bool:
        return self._observer.mid_turn

    def read(self) -> Iterator[Record]:
        if (current := self._database.stamp()) != self._stamp:
            with self._database.connect() as connection:
                self._open(connection)
                query = f"SELECT id, time_created, {_DATA} FROM message WHERE session_id = ? AND time_created >= ?"
                rows = connection.execute(f"{query} ORDER BY time_created, id", (self._observer.session, self._from_ms))
                for row_id, created_ms, data in rows:
                    self._feed(row_id, partial(self._message, connection, row_id, created_ms), data)
                    yield from self._observer.drain()
            self._stamp = current
        self._note_approvals()
        for server, at, contact in self._troubles(self._observer.session):
            if self._done.add(f"{at} {server}"):
                self._observer.hear(at, server, contact)
        yield from self._observer.drain()

    def _open(self, connection: sqlite3.Connection) -> None:
        observer = self._observer
        cursor = connection.execute("SELECT 1 FROM session WHERE id = ?", (observer.session,))
        if cursor.fetchone() is None:
            raise FileNotFoundError(observer.session)
        if observer.last_at:
            return
        # Older versions have no `agent` column.
        columns = {column[0] for column in connection.execute("SELECT * FROM session LIMIT 0").description}
        query = f"SELECT directory, parent_id, time_created, {'agent' if 'agent' in columns else 'NULL'} FROM session"
        cwd, parent, created_ms, agent = connection.execute(f"{query} WHERE id = ?", (observer.session,)).fetchone()
        self._created_ms = created_ms
        observer.open(from_epoch_ms(created_ms), cwd, parent=parent, role=agent if parent else None)
        if self._most_messages:
            query = "SELECT time_created FROM message WHERE session_id = ? ORDER BY time_created DESC LIMIT 1 OFFSET ?"
            if older := connection.execute(query, (observer.session, self._most_messages)).fetchone():
                self._from_ms = older[0] + 1
                observer.skip()

    def _feed(self, row_id: str, consume: Callable[[bytes], None], data: bytes) -> None:
        if row_id not in self._done and not feed(consume, data) and self._damaged.add(row_id):
            self.bad_lines += 1

    def _message(self, connection: sqlite3.Connection, row_id: str, created_ms: int, data: bytes) -> None:
        message, observer, at = decode(data, Message), self._observer, from_epoch_ms(created_ms)
        # A fork starts with copies of the original's messages, which give it a context but none of their deeds.
        is_copy = (message.time.created or created_ms) < self._created_ms
        if message.role != "assistant":
            self._done.add(row_id)
            # A prompt that was still queued when its turn was aborted is never answered.
            if not is_copy and created_ms > self._aborted_ms:
                observer.work(at)
            return
        if created_ms > self._from_ms:
            self._from_ms, self._refused = created_ms, False
            observer.abandon_calls(at)
        is_summary = bool(decode_if(message.summary, bool))
        if message.model_id and not is_summary:
            observer.model(at, message.model_id)
            observer.window(at, self._window_of(message.provider_id or "", message.model_id))
        if is_copy:
            self._done.add(row_id)
            if is_summary:
                observer.forget_context(at)
            else:
                observer.measure(at, message.tokens.prompt())
            return
        observer.work(at)
        for part_id, part in connection.execute(
            f"SELECT id, {_DATA} FROM part WHERE message_id = ? ORDER BY id", (row_id,)
        ):
            self._feed(part_id, partial(self._part, part_id, at), part)
        if message.time.completed:
            self._done.add(row_id)
            self._step_ended(from_epoch_ms(message.time.completed), message, is_summary=is_summary)

    def _step_ended(self, at: datetime, message: Message, *, is_summary: bool) -> None:
        observer, error = self._observer, message.error
        if is_summary and not error:
            observer.compact(at)
        elif not is_summary:
            observer.measure(at, message.tokens.prompt())
        if error and error.name != "MessageAbortedError":
            observer.end_turn(at, failure(f"{error.name} {error.data.message}", error.data.status_code))
        elif error:
            self._aborted_ms = message.time.completed or 0
            observer.end_turn(at, Outcome.STOPPED)
        # A command that the user ran with `!` is a step with no finish.
        elif is_summary or self._refused or message.finish is None:
            observer.end_turn(at, Outcome.STOPPED)
        elif message.finish not in _MORE_STEPS:
            observer.end_turn(at)

    def _part(self, part_id: str, step_at: datetime, data: bytes) -> None:
        part, observer = decode(data, Part), self._observer
        state = part.state
        if part.type != "tool" or state is None or state.status == "pending":
            return
        at = from_epoch_ms(state.time.start) if state.time.start else step_at
        call = _call(part.tool, state)
        observer.start_call(at, part_id, call)
        if state.status == "running" and state.metadata == NULL and part.tool != "question":
            self._unstarted[part_id] = at
        else:
            self._unstarted.pop(part_id, None)
        if state.status == "running":
            return
        self._done.add(part_id)
        self._refused |= state.error.startswith(_REFUSALS) and "feedback" not in state.error[:200]
        at, ok = from_epoch_ms(state.time.end) if state.time.end else at, state.status == "completed"
        if call.kind is ToolKind.CONNECTOR:
            contact = Contact.ANSWERED if ok else from_error(state.error)
            observer.hear(at, self._server_of(observer.cwd, part.tool), contact)
        metadata = decode_if(state.metadata, Metadata) or Metadata()
        observer.finish_call(
            at, part_id, ok=ok, path=metadata.filediff.file if metadata.filediff else metadata.filepath
        )
        for file in metadata.files if ok and part.tool == "apply_patch" else ():
            observer.edit(at, file.file_path)
            observer.edit(at, file.move_path)

    def _note_approvals(self) -> None:
        """The database does not record an approval, but the log says when one was asked for."""
        observer = self._observer
        self._unstarted = {call: at for call, at in self._unstarted.items() if call in observer.calls}
        for call in self._asking - self._unstarted.keys():
            self._asking.remove(call)
            observer.answer(observer.last_at or from_epoch_ms(self._from_ms), call)
        if self._unstarted and (asked_at := self._asked_at(observer.session)):
            for call, started_at in self._unstarted.items():
                if call not in self._asking and _ASKS_FROM <= asked_at - started_at <= _ASKS_UNTIL:
                    self._asking.add(call)
                    observer.ask(asked_at, call, Need.APPROVAL)


def _call(tool: str, state: ToolState) -> Call:
    given = decode_if(state.input, Input) or Input()
    if tool == "apply_patch":
        return patch_call(given.patch_text)
    return tool_call(kind_of(tool), path=given.file_path, command=given.command)
