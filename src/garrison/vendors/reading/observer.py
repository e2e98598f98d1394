"""The state machine that every vendor's reader drives.

A reader says what a record means ("a call started", "the turn ended") and the observer turns that into
facts. It drops repeats, since vendors write one thing several times, and it heals after a lost line:
any sign of work opens a turn, and the end of a turn closes whatever was open in it.
"""

import os
from datetime import datetime

from msgspec import Raw

from garrison.vendors.reading.calls import Call
from garrison.vendors.reading.contacts import first_text, from_error
from garrison.vendors.windows import assumed_window
from garrison.world import observations as o
from garrison.world.relay import is_handoff
from garrison.world.terms import Contact, Need, Outcome, ToolKind

_MAX_OPEN_CALLS = 256
_MAX_REMEMBERED = 4096


class Recent:
    """Remembers the last few thousand ids."""

    def __init__(self) -> None:
        self._ids: dict[str, None] = {}

    def __contains__(self, item: str) -> bool:
        return item in self._ids

    def add(self, item: str) -> bool:
        """Remember it, and say whether it is new."""
        if item in self._ids:
            return False
        self._ids[item] = None
        if len(self._ids) > _MAX_REMEMBERED:
            del self._ids[next(iter(self._ids))]
        return True


class Observer:
    def __init__(self, vendor: str, session: str) -> None:
        self.vendor = vendor
        self.session = session
        self.cwd: str | None = None
        # The time of the latest fact; None until the session is opened.
        self.last_at: datetime | None = None
        self.mid_turn = False
        self.calls: dict[str, Call] = {}
        self._visiting: str | None = None
        self._model: str | None = None
        self._window: int | None = None
        self._tokens: int | None = None
        self._facts: list[o.Record] = []

    def drain(self) -> list[o.Record]:
        facts, self._facts = self._facts, []
        return facts

    def open(
        self,
        at: datetime,
        cwd: str | None,
        *,
        parent: str | None = None,
        role: str | None = None,
        branch: str | None = None,
    ) -> None:
        """Only the first call counts, but a later one may supply a folder that the first lacked."""
        if self.last_at is None:
            self.cwd = _usable(cwd)
            self._add(o.SessionOpened(self.session, at, self.vendor, self.cwd, parent, role, branch or None))
        elif self.cwd is None:
            self.move(at, cwd)

    def move(self, at: datetime, cwd: str | None) -> None:
        if (folder := _usable(cwd)) and folder != self.cwd:
            self.cwd = folder
            self._add(o.DirectoryChanged(self.session, at, folder))

    def visit(self, at: datetime, folder: str | None) -> None:
        """The session works in another folder for now, but is still known by its first."""
        if (folder := _usable(folder)) and folder != (self._visiting or self.cwd):
            self._visiting = folder
            self._add(o.FolderVisited(self.session, at, folder))

    def touch(self, at: datetime) -> None:
        self._add(o.Record(self.session, at))

    def close(self, at: datetime) -> None:
        self._add(o.SessionClosed(self.session, at))

    def skip(self) -> None:
        """Records went unread, so nothing learned before them can be taken as current."""
        if self.last_at:
            self.end_turn(self.last_at, Outcome.STOPPED)
            self.forget_context(self.last_at)
            self._add(o.RecordsSkipped(self.session, self.last_at))

    def model(self, at: datetime, name: str | None) -> None:
        if name and name != self._model:
            self._model = name
            self._add(o.ModelUsed(self.session, at, name, assumed_window(name)))

    def window(self, at: datetime, tokens: int | None, *, assumed: bool = False) -> None:
        if tokens and tokens != self._window:
            self._window = tokens
            self._add(o.WindowReported(self.session, at, tokens, assumed))

    def measure(self, at: datetime, tokens: int | None) -> None:
        """Vendors write zero for a reply that carried no usage; the last real number stands."""
        if tokens and tokens != self._tokens:
            self._tokens = tokens
            self._add(o.ContextMeasured(self.session, at, tokens))

    def forget_context(self, at: datetime) -> None:
        if self._tokens is not None:
            self._tokens = None
            self._add(o.ContextMeasured(self.session, at, None))

    def compact(self, at: datetime) -> None:
        self._tokens = None
        self._add(o.Compacted(self.session, at))

    def work(self, at: datetime) -> None:
        if self.mid_turn:
            self.touch(at)
        else:
            self.mid_turn = True
            self._add(o.TurnStarted(self.session, at))

    def end_turn(self, at: datetime, outcome: Outcome = Outcome.FINISHED) -> None:
        if self.mid_turn:
            self.mid_turn = False
            self.calls.clear()
            self._add(o.TurnEnded(self.session, at, outcome))

    def fail(self, at: datetime, outcome: Outcome) -> None:
        self.work(at)
        self.end_turn(at, outcome)

    def start_call(self, at: datetime, call_id: str, call: Call) -> None:
        if call_id in self.calls:
            return
        if not self.mid_turn:
            self.work(at)
        if len(self.calls) >= _MAX_OPEN_CALLS:
            self.finish_call(at, next(iter(self.calls)), ok=False)
        self.calls[call_id] = call
        self._add(o.ToolStarted(self.session, at, call_id, call.kind, call.closes_out))
        if call.kind is ToolKind.ASK:
            self.ask(at, call_id, Need.QUESTION)

    def finish_call(self, at: datetime, call_id: str, *, ok: bool, path: str | None = None) -> None:
        """`path` is the file as the result names it, which beats what the call asked for."""
        call = self.calls.pop(call_id, None)
        if call is None:
            return
        self._add(o.ToolFinished(self.session, at, call_id))
        if call.kind is ToolKind.ASK:
            self.answer(at, call_id)
        elif ok and call.kind is ToolKind.EDIT:
            self.edit(at, path or call.path)
        elif ok and call.kind is ToolKind.READ:
            self.read(at, call.path)

    def hear(self, at: datetime, server: str | None, contact: Contact | None) -> None:
        # Not through `_add`: a log may tell of this late, and `last_at` must not move back.
        if server and contact and self.last_at:
            self._facts.append(o.ConnectorHeard(self.session, at, server, contact))

    def hear_result(self, at: datetime, call_id: str, error: Raw | None) -> None:
        """Comes before the call is finished. `error` is the content of a result that is one."""
        if (call := self.calls.get(call_id)) and call.server:
            self.hear(at, call.server, from_error(first_text(error)) if error else Contact.ANSWERED)

    def abandon_calls(self, at: datetime) -> None:
        """The model has replied again, so what is still open lost its result with a bad line."""
        for call_id in list(self.calls):
            self.finish_call(at, call_id, ok=False)

    def edit(self, at: datetime, path: str | None) -> None:
        if absolute := self._absolute(path):
            self._add(o.FileEdited(self.session, at, absolute))

    def read(self, at: datetime, path: str | None) -> None:
        if path and is_handoff(path) and (absolute := self._absolute(path)):
            self._add(o.HandoffRead(self.session, at, absolute))

    def ask(self, at: datetime, request_id: str, need: Need, *, blocks: bool = True) -> None:
        self._add(o.InputRequested(self.session, at, request_id, need, blocks))

    def answer(self, at: datetime, request_id: str) -> None:
        self._add(o.InputAnswered(self.session, at, request_id))

    def _absolute(self, path: str | None) -> str | None:
        return _usable(os.path.normpath(os.path.join(self.cwd or "", path))) if path else None

    def _add(self, fact: o.Record) -> None:
        self.last_at = fact.at
        self._facts.append(fact)


def _usable(path: str | None) -> str | None:
    return path if path and os.path.isabs(path) and "\0" not in path else None
