"""Which of the handoffs that are remembered are in the World."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

from garrison.world.model import Handoff
from garrison.world.observations import Milestone
from garrison.world.relay import predecessor
from garrison.world.state import SessionState

FRESH = timedelta(minutes=30)
PER_WORKTREE = 5
MAX_HANDOFFS = 200


def shown_handoffs(
    milestones: Collection[Milestone], roots: Iterable[SessionState], worktrees: Collection[str], now: datetime
) -> tuple[Handoff, ...]:
    """Those that one of `roots` picked up, the fresh ones, and the last few in each of `worktrees`. Oldest first."""
    picked_up = {(predecessor(root, milestones), root.handoff_read.path) for root in roots if root.handoff_read}
    shelved: Counter[str | None] = Counter()
    linked, others = [], []
    for handoff in sorted(_written(milestones, worktrees), key=_order, reverse=True):
        shelved[handoff.worktree] += 1
        is_among_the_last = handoff.worktree in worktrees and shelved[handoff.worktree] <= PER_WORKTREE
        if (handoff.session, handoff.path) in picked_up:
            linked.append(handoff)
        elif is_among_the_last or now - handoff.at <= FRESH:
            others.append(handoff)
    return tuple(sorted([*linked, *others][:MAX_HANDOFFS], key=_order))


def _order(handoff: Handoff) -> tuple[datetime, str, str]:
    return handoff.at, handoff.session, handoff.path


def _written(milestones: Iterable[Milestone], worktrees: Collection[str]) -> Iterable[Handoff]:
    """A session's rewrites of one file are one handoff, which is clean if any was, as it is for the streak."""
    writes: dict[tuple[str, str], list[Milestone]] = {}
    for milestone in milestones:
        if milestone.path:
            writes.setdefault((milestone.session, milestone.path), []).append(milestone)
    for (session, path), own in writes.items():
        # The first ledger format kept no worktree. A deeper folder could be another checkout, so only a root counts.
        folder = path.rpartition("/")[0]
        worktree = max((m.worktree for m in own if m.worktree), default=folder if folder in worktrees else None)
        at, clean = max(m.at for m in own), any(m.clean for m in own)
        yield Handoff(session=session, path=path, worktree=worktree, at=at, clean=clean)
