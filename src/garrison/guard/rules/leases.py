"""The write lease: claim a file before editing it, and keep off what another session is working on.

This module is the hot path, on which nobody is in the way. `leasing.judging` is loaded only if somebody may be.
"""

import os
import time

from garrison.base.roots import find_root, is_within
from garrison.base.text import encodable
from garrison.guard.call import Call
from garrison.ledger import leases as table
from garrison.ledger.leases import StoredLease
from garrison.vendors.hooking import Moment

_WIPING = ("stash", "reset", "clean", "restore", "checkout", "switch")


def apply(call: Call) -> None:
    event = call.event
    if event.moment is Moment.SESSION_END:
        _leave(call)
    elif event.edits:
        if call.setting("guard_leases") != "off" and (edits := _placed(call)):
            (_before_edit if event.moment is Moment.BEFORE_TOOL else _after_edit)(call, edits)
    elif event.moment is Moment.BEFORE_TOOL and may_wipe(event.command or ""):
        _before_git(call)


def may_wipe(command: str) -> bool:
    """A first sieve, which saves most commands from being parsed."""
    return "git" in command and any(name in command for name in _WIPING)


def overlap_memo(lease: StoredLease) -> str:
    """Remembered for a session once it has been told of that holder in that worktree."""
    return f"overlap {lease.session} {lease.worktree}"


def void_memo(lease: StoredLease) -> str:
    """Remembered for a session once that edit has turned out to hold nothing. The holder's next one may."""
    return f"void {lease.session} {lease.edited_at}"


def untold_of(call: Call, leases: list[StoredLease]) -> list[StoredLease]:
    """Those of other sessions that the agent may yet have to be told of."""
    session = call.event.session
    told = {memo for memo in set(map(overlap_memo, leases)) if call.store.recall(session, memo) is not None}
    return [
        lease
        for lease in leases
        if overlap_memo(lease) not in told and call.store.recall(session, void_memo(lease)) is None
    ]


def _before_edit(call: Call, edits: list[StoredLease]) -> None:
    session, whole_worktree = call.event.session, call.setting("guard_leases") == "worktree"
    worktrees, files = {edit.worktree for edit in edits}, {edit.file for edit in edits}

    def needs_judging(leases: list[StoredLease]) -> bool:
        others = [lease for lease in leases if lease.session != session and lease.worktree in worktrees]
        return any(whole_worktree or lease.file in files for lease in others) or bool(untold_of(call, others))

    with call.store as connection:
        leases = table.read_leases(connection, call.now)
        if not needs_judging(leases):
            table.claim(connection, edits, call.event.call or "", time.time())
            return
    from garrison.guard.leasing.judging import judge_edit

    judge_edit(call, edits, leases)


def _after_edit(call: Call, edits: list[StoredLease]) -> None:
    with call.store as connection:
        if call.event.failed:
            table.withdraw(connection, edits, call.event.call or "")
        # Of a patch sent through the shell the vendor may not say. Its claim stays, for the transcript to settle.
        elif call.event.failed is not None or not call.event.command:
            table.confirm(connection, edits, time.time())


def _before_git(call: Call) -> None:
    others = [lease for lease in call.store.query(table.read_leases, call.now) if lease.session != call.event.session]
    if others and call.setting("guard_leases") != "off":
        from garrison.guard.leasing.wipes import wiped

        if at_risk := wiped(call.event.command or "", call.event.cwd or os.getcwd(), others):
            from garrison.guard.leasing.judging import judge_wipe

            judge_wipe(call, at_risk)


def _leave(call: Call) -> None:
    if own := [lease for lease in call.store.query(table.read_leases, call.now) if lease.session == call.event.session]:
        with call.store as connection:
            table.release(connection, own, time.time())


def _placed(call: Call) -> list[StoredLease]:
    event = call.event
    files = dict.fromkeys(os.path.realpath(path) for path in event.edits if "\0" not in path)
    return [
        StoredLease(encodable(worktree), encodable(file), event.session, event.vendor, call.now)
        for file in files
        if (worktree := _worktree_of(file, event.cwd))
    ]


def _worktree_of(file: str, cwd: str | None) -> str | None:
    """As `sensors.worktrees` places an edit for the map. A test holds the two equal."""
    if found := find_root(os.path.dirname(file)):
        root = found[0]
    elif not (cwd and is_within(file, root := os.path.realpath(cwd))):
        return None
    # An agent's home is a hidden folder of the user's, and finding out which takes imports.
    home = os.path.realpath(os.path.expanduser("~"))
    if is_within(home, root) and file.startswith(os.path.join(home, ".")):
        from garrison.guard.leasing.holders import agent_homes

        if any(is_within(file, folder) for folder in agent_homes()):
            return None
    return root
