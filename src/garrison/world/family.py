"""A root session with its subagents, and what each of them is doing.

The vendor's own status wins where there is one; otherwise the transcript's turns and open requests
decide, with the approvals that hooks have asked for. Silence decides nothing. A parent whose
subagent works or waits is itself working or waiting. A sprint's worker has no person to wait for, and
works until it ends.
"""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from garrison.world.leases import Lease
from garrison.world.observations import Approval, FileEdited, Status
from garrison.world.state import SessionState
from garrison.world.terms import Activity, Need, ToolKind

# A process's start is worked out from the boot time, which moves when the clock is adjusted.
_START_SLACK = timedelta(seconds=2)
# Calls that were made this close together can reach their dialogs in either order.
_TOGETHER = timedelta(seconds=2)
# A call can be stamped in its transcript just after its hook has run.
_RECORDED_WITHIN = timedelta(seconds=1)


class Wait(NamedTuple):
    asker: SessionState
    need: Need
    since: datetime
    blocks: bool = True
    by_hook: bool = False


class Family:
    def __init__(self, root: SessionState, children: Mapping[str, list[SessionState]]) -> None:
        self.root = root
        self._children = children
        self.members = list(self._line(root))
        self.waits = [] if root.ended or root.worker else list(self._waits())

    def activity(self, member: SessionState) -> Activity:
        if self.root.ended:
            return Activity.ENDED
        line = {session.id: session for session in self._line(member)}
        waits = [wait for wait in self.waits if wait.asker.id in line]
        if any(wait.blocks for wait in waits):
            return Activity.AWAITING_INPUT
        if any(self._is_working(session) for session in line.values()):
            return Activity.WORKING
        return Activity.AWAITING_INPUT if waits else Activity.IDLE

    def wait(self, member: SessionState) -> Wait | None:
        """The longest wait of a member or of those below it."""
        line = {session.id for session in self._line(member)}
        return min((w for w in self.waits if w.asker.id in line), key=lambda w: w.since, default=None)

    def was_mid_turn(self, moment: datetime) -> bool:
        for member in self.members:
            status = self._status(member)
            for turn in member.turns:
                ended_at = turn.ended_at
                if ended_at is None and not self._is_working(member):
                    # Cut short without a record: by Esc, or by a crash before this process.
                    ended_at = status.since if status and self._is_current(member) else member.last_record_at
                if turn.started_at <= moment and (ended_at is None or moment < ended_at):
                    return True
        return False

    def leases(self) -> Iterator[Lease]:
        """From the edits that were made, whether a transcript or a hook says so. Subagents' count as the root's."""
        recorded = (edit for member in self.members for edit in member.recent_edits)
        return self._standing([*recorded, *self.root.stored_edits.made])

    def claims(self) -> Iterator[Lease]:
        """For the edits that are about to be made. They hold their files, but have harmed nobody yet."""
        return self._standing(edit for edit in self.root.stored_edits.claimed if self._callers(self.members, edit.at))

    def _standing(self, edits: Iterable[FileEdited]) -> Iterator[Lease]:
        """A session that is resumed does not get its old leases back. One that has ended keeps them, as evidence."""
        root = self.root
        released = {} if root.ended else {edit.path: edit.at for edit in root.stored_edits.released}
        for edit in edits:
            file = edit.real_path or edit.path
            given_up = (at for at in (None if root.ended else root.left_at, released.get(file)) if at)
            if edit.worktree and self._in_this_run(edit.at) and all(edit.at > at for at in given_up):
                yield Lease(root.id, edit.worktree, file, edit.at)

    def _line(self, session: SessionState) -> Iterator[SessionState]:
        yield session
        for child in self._children.get(session.id, ()):
            yield from self._line(child)

    def _status(self, member: SessionState) -> Status | None:
        if member.owner and member.owner.status:
            return member.owner.status
        shared = self.root.owner.status if self.root.owner else None
        return shared if shared and shared.covers_subagents and shared.activity is Activity.IDLE else None

    def _in_this_run(self, moment: datetime) -> bool:
        process = self.root.owner.process if self.root.owner else None
        return process is None or process.started_at is None or process.started_at - moment <= _START_SLACK

    def _is_current(self, member: SessionState) -> bool:
        return self._in_this_run(member.last_record_at)

    def _is_working(self, member: SessionState) -> bool:
        if member.worker:
            return not member.worker.ended
        if status := self._status(member):
            return status.activity is not Activity.IDLE
        return member.mid_turn and self._is_current(member)

    def _waits(self) -> Iterator[Wait]:
        family_status = self.root.owner.status if self.root.owner else None
        only_status_counts = family_status is not None and family_status.covers_subagents
        for member in self.members:
            status = self._status(member)
            if status and status.need:
                yield Wait(self._asker(status) if status.covers_subagents else member, status.need, status.since)
                continue
            for request in member.requests:
                overruled = status is not None or only_status_counts or not self._in_this_run(request.at)
                if not (request.blocks and overruled):
                    yield Wait(member, request.need, request.at, request.blocks)
        for approval in () if only_status_counts else self.root.approvals:
            if (asker := self._still_asking(approval)) and self._status(asker) is None:
                yield Wait(asker, approval.need, approval.asked_at, by_hook=True)

    def _still_asking(self, approval: Approval) -> SessionState | None:
        """No hook follows a refusal or Esc, so the transcript has to say that the call is over."""
        at = approval.asked_at
        named = [member for member in self.members if member.id == (approval.agent or self.root.id)]
        if not (named and self._in_this_run(at)):
            return None
        callers = self._callers(named, at)
        is_delegating = any(call.kind is ToolKind.DELEGATE for call in named[0].calls if call.at <= at)
        if not callers and is_delegating and approval.agent is None:
            # One vendor's hooks do not say that it is a subagent that asks.
            callers = self._callers(self.members, at)
        return callers[0] if len(callers) == 1 else self.root if callers else None

    def _callers(self, members: Iterable[SessionState], at: datetime) -> list[SessionState]:
        """Those that may still be in a call, other than to a subagent, which a hook told of at that moment."""

        def is_in_call(member: SessionState) -> bool:
            if not member.mid_turn or member.turns[-1].started_at > at:
                return False
            if not member.calls:
                return member.last_record_at <= at
            return any(c.kind is not ToolKind.DELEGATE and c.at <= at + _RECORDED_WITHIN for c in member.calls)

        return list(filter(is_in_call, members))

    def _asker(self, status: Status) -> SessionState:
        """Whoever made the latest open call that could have raised the dialog; the root if two could have."""
        if status.need is Need.DIALOG:
            return self.root
        calls = [
            (call.at, member)
            for member in self.members
            for call in member.calls
            if (call.kind is ToolKind.ASK) == (status.need is Need.QUESTION)
            and call.kind is not ToolKind.DELEGATE
            and call.at <= status.since
            and self._is_current(member)
        ]
        latest = max((at for at, _ in calls), default=status.since)
        askers = list({member.id: member for at, member in calls if latest - at <= _TOGETHER}.values())
        return askers[0] if len(askers) == 1 else self.root


def families(sessions: Mapping[str, SessionState]) -> list[Family]:
    """A subagent whose parent is not known stands as a root of its own."""
    roots = []
    children: dict[str, list[SessionState]] = {}
    for session in sorted(sessions.values(), key=lambda session: (session.started_at, session.id)):
        if session.parent_id and session.parent_id in sessions and session.parent_id != session.id:
            children.setdefault(session.parent_id, []).append(session)
        else:
            roots.append(session)
    return [Family(root, children) for root in roots]
