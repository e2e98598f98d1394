"""Decide on an edit or a git command that another session's lease may forbid, and say why.

Reading a holder's status takes a while, so it is done outside the write lock. The claim is then made under the lock,
and only if nobody has come in the way meanwhile. A holder that wakes in that gap is no danger: its own next edit
finds our claim, which is the later one.
"""

import os
import signal
import sys
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from garrison.base.errors import UserError
from garrison.base.text import printable
from garrison.guard.call import Call
from garrison.guard.rules.leases import overlap_memo, untold_of, void_memo
from garrison.ledger import leases as table
from garrison.ledger.leases import StoredLease
from garrison.vendors.hooking import Moment
from garrison.world.leases import Lease, in_the_way
from garrison.world.names import arriving_name

# Counted from the hook's start, so that the tool runs within a second.
STATUS_WAIT_S = 0.75
# If the machine is too busy to read a status in time, a hook call this recent is taken as the sign of a turn.
_JUST_NOW_S = 30
_FILES_NAMED = 3


def judge_edit(call: Call, edits: Sequence[StoredLease], leases: Sequence[StoredLease]) -> None:
    mode, session = call.setting("guard_leases"), call.event.session
    worktrees = {edit.worktree for edit in edits}

    def obstacles(among: Sequence[StoredLease]) -> list[StoredLease]:
        stored = {_plain(lease): lease for lease in among}
        found = {
            lease for edit in edits for lease in in_the_way(_plain(edit), stored, whole_worktree=mode == "worktree")
        }
        return [stored[lease] for lease in stored if lease in found]

    others = [lease for lease in leases if lease.session != session and lease.worktree in worktrees]
    untold = untold_of(call, others)
    asked = {lease.session for lease in (*obstacles(leases), *untold)}
    status = _Status(call, [lease for lease in others if lease.session in asked])
    own = [lease for lease in leases if lease.session == session]
    barring = obstacles([*own, *status.mid_turn])
    if mode == "warn" or not barring:
        seen = {(lease.key(), lease.edited_at) for lease in leases}
        with call.store as connection:
            latest = table.read_leases(connection, call.now)
            # Whoever edited while we looked is in mid-turn, whatever we read.
            barring += [
                lease
                for lease in obstacles(latest)
                if (lease.key(), lease.edited_at) not in seen and lease.edited_at >= call.now
            ]
            if mode == "warn" or not barring:
                table.claim(connection, edits, call.event.call or "", time.time())
    if barring and mode != "warn":
        what = "this worktree" if mode == "worktree" else _files(barring)
        _deny(call, barring, status, f"{status.who(barring)} is in mid-turn and holds {what}, so nothing was edited.")
        return
    if barring and call.first_time(f"clash {barring[0].session} {barring[0].file}"):
        call.first_time(overlap_memo(barring[0]))
        _tell(call, f"{status.who(barring)} is in mid-turn and is also editing {_files(barring)}.")
    for memo in dict.fromkeys(map(overlap_memo, untold)):
        theirs = [lease for lease in status.standing if overlap_memo(lease) == memo]
        if not theirs:
            for lease in (lease for lease in untold if overlap_memo(lease) == memo):
                call.first_time(void_memo(lease))
        elif call.first_time(memo):
            _tell(call, f"{status.who(theirs)} has also been editing this worktree: {_files(theirs)}.")


def judge_wipe(call: Call, at_risk: Sequence[StoredLease]) -> None:
    status = _Status(call, at_risk)
    if leases := status.mid_turn:
        harm = f"{status.who(leases)} is in mid-turn, and has uncommitted edits to {_files(leases)}"
        if call.setting("guard_leases") == "warn":
            _tell(call, f"{harm}, which this git command may wipe.")
        else:
            _deny(call, leases, status, f"{harm}. This git command could wipe them, so it was not run.")


class _Status:
    """Which of these leases stand, and which of those are held in mid-turn."""

    def __init__(self, call: Call, leases: Collection[StoredLease]) -> None:
        self._names = dict(call.store.read("SELECT session, name FROM name"))
        self.standing: list[StoredLease] = []
        self.mid_turn: list[StoredLease] = []
        if not leases:
            return
        try:
            with _time_limit(call.now + STATUS_WAIT_S - time.time()):
                from garrison.guard.leasing.holders import read_holders

                holders = read_holders(leases)
        except _TooSlow:
            from garrison.guard.trouble import note

            slow = UserError("A lease's holder could not be read in time.", hint="See whether the machine is busy.")
            note(call.event.vendor, "leases", slow)
            self.standing = list(leases)
            self.mid_turn = [lease for lease in leases if _seems_mid_turn(call, lease)]
            return
        self._names |= {session: holder.name for session, holder in holders.items()}
        self.standing = [lease for lease in leases if lease.session not in holders and lease.confirmed_at]
        times = {lease.key(): lease.edited_at for lease in leases}
        for holder in holders.values():
            # No later than it is stored: a transcript may stamp the same edit later, and so take the file back.
            own = [
                StoredLease(*lease.key(), lease.vendor, min(lease.edited_at, times[lease.key()]))
                for lease in holder.leases
                if lease.key() in times
            ]
            self.standing += own
            self.mid_turn += own if holder.mid_turn else ()

    def who(self, leases: Sequence[StoredLease]) -> str:
        """The first holder."""
        lease = leases[0]
        name = arriving_name(lease.session, {}, self._names)
        return printable(f"{name} (another {lease.vendor} session)")


def _seems_mid_turn(call: Call, lease: StoredLease) -> bool:
    """By its hooks alone, which know nothing of Esc."""
    query = "SELECT kind, at FROM event WHERE session = ? AND at > ? ORDER BY at DESC LIMIT 1"
    kind, at = (call.store.read(query, lease.session, lease.edited_at) or [(None, lease.edited_at)])[0]
    is_over = kind in (Moment.TURN_END, Moment.SESSION_END, Moment.SESSION_START)
    return not is_over and abs(call.now - at) < _JUST_NOW_S


def _deny(call: Call, leases: Sequence[StoredLease], status: _Status, why: str) -> None:
    call.reply.deny = (
        f"Garrison: {why} Do other work and retry: the lease ends with that turn. "
        "Do not work around it through the shell."
    )
    call.acted.append("leases")
    if call.first_time(f"offer {leases[0].session} {leases[0].worktree}"):
        call.reply.for_person.append(
            f"Garrison: {why} To work side by side, give this session a checkout of its own: garrison worktree new NAME"
        )


def _tell(call: Call, what: str) -> None:
    call.reply.for_agent.append(f"Garrison: {what} Read a file again before you change it, and keep their edits.")
    if "leases" not in call.acted:
        call.acted.append("leases")


def _files(leases: Sequence[StoredLease]) -> str:
    """Those of the first holder."""
    own = {os.path.relpath(lease.file, lease.worktree) for lease in leases if lease.session == leases[0].session}
    named, more = sorted(own)[:_FILES_NAMED], len(own) - _FILES_NAMED
    return printable(", ".join(named) + (f" and {more} more" if more > 0 else ""))


def _plain(lease: StoredLease) -> Lease:
    return Lease(lease.session, lease.worktree, lease.file, datetime.fromtimestamp(lease.edited_at, UTC))


class _TooSlow(BaseException):
    """Not an Exception, which a sensor would take for one transcript's trouble and carry on."""


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise _TooSlow

    def try_again(lost: "sys.UnraisableHookArgs") -> None:
        # Raised in a finalizer, as imports run many, it would only be printed, and the limit would be gone.
        if lost.exc_type is _TooSlow:
            signal.setitimer(signal.ITIMER_REAL, 0.01)

    if seconds <= 0:
        raise _TooSlow
    on_lost, sys.unraisablehook = sys.unraisablehook, try_again
    before = signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
        sys.unraisablehook = on_lost
