"""Write leases: an edit holds its worktree for ten minutes, and another session's edit contests it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime, timedelta
from itertools import permutations
from typing import NamedTuple

from garrison.world.terms import LEASE_TERM_S

LEASE_TERM = timedelta(seconds=LEASE_TERM_S)

# Whether a root session, or one of its subagents, was in mid-turn at a moment.
MidTurn = Callable[[str, datetime], bool]


class Lease(NamedTuple):
    root_session: str
    worktree: str
    file: str
    edited_at: datetime


class Contest(NamedTuple):
    worktree: str
    # In the order of their first edits.
    sessions: tuple[str, ...]
    shared_files: tuple[str, ...]
    holder_was_mid_turn: bool
    since: datetime


def is_live(lease: Lease, now: datetime) -> bool:
    return now - lease.edited_at < LEASE_TERM


def in_the_way(edit: Lease, leases: Collection[Lease], *, whole_worktree: bool = False) -> list[Lease]:
    """The leases that forbid an edit for as long as their holders are in mid-turn, be it the same turn or a later one.

    A file passes to whoever edited it last. Otherwise two that had taken turns at it would lock each other out.
    """
    near = [
        lease
        for lease in leases
        if lease.worktree == edit.worktree and (whole_worktree or lease.file == edit.file)
        if is_live(lease, edit.edited_at)
    ]
    own = [lease.edited_at for lease in near if lease.root_session == edit.root_session]
    taken_at = max(own, default=None)
    return [lease for lease in near if taken_at is None or lease.edited_at > taken_at]


def contests(leases: Iterable[Lease], now: datetime, *, ended: Collection[str], mid_turn: MidTurn) -> Iterator[Contest]:
    """A contest for each worktree in which a root session edited under another's live lease."""
    worktrees: dict[str, dict[str, list[Lease]]] = {}
    for lease in sorted(leases, key=lambda lease: (lease.edited_at, lease)):
        if is_live(lease, now):
            worktrees.setdefault(lease.worktree, {}).setdefault(lease.root_session, []).append(lease)
    for worktree, edits in sorted(worktrees.items()):
        intrusions = list(_intrusions(edits, ended))
        if not intrusions:
            continue
        involved = {session for holder, edit in intrusions for session in (holder, edit.root_session)}
        sessions = tuple(session for session in edits if session in involved)
        harmful = [edit.edited_at for holder, edit in intrusions if mid_turn(holder, edit.edited_at)]
        since = min(harmful or [edit.edited_at for _, edit in intrusions])
        yield Contest(worktree, sessions, _shared_files(edits[s] for s in sessions), bool(harmful), since)


def _intrusions(edits: dict[str, list[Lease]], ended: Collection[str]) -> Iterator[tuple[str, Lease]]:
    """Each holder with each edit that another session made under its lease."""
    arrival = list(edits)
    for holder, other in permutations(arrival, 2):
        # Whoever came first and has left has nothing more to lose. One who came second and left has
        # still changed the files under a session that goes on.
        if holder in ended or min(holder, other, key=arrival.index) in ended:
            continue
        held_from = edits[holder][0].edited_at
        yield from ((holder, edit) for edit in edits[other] if edit.edited_at >= held_from)


def _shared_files(edits: Iterable[list[Lease]]) -> tuple[str, ...]:
    seen: set[str] = set()
    shared: set[str] = set()
    for own in edits:
        files = {edit.file for edit in own}
        shared |= seen & files
        seen |= files
    return tuple(sorted(shared))
