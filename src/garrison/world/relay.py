"""The handoff relay: clean handoffs build a streak, rot breaks it, and a reader is linked to its writer."""

from collections.abc import Collection
from datetime import datetime, timedelta

from garrison.world.context import CLOSEOUT_GRACE_S, context_stage
from garrison.world.observations import FileEdited, Milestone
from garrison.world.state import SessionState
from garrison.world.terms import HANDOFF_FILE, Stage

PICKUP_WINDOW = timedelta(minutes=10)
_CLEAN_STAGES = (Stage.LOADED, Stage.HANDOFF)


def is_handoff(path: str) -> bool:
    return path.rpartition("/")[2].casefold() == HANDOFF_FILE.casefold()


def handoff_written(session: SessionState, edit: FileEdited) -> Milestone | None:
    if not is_handoff(edit.path):
        return None
    clean = session.parent_id is None and session.worker is None and session.band in _CLEAN_STAGES
    return Milestone(session.id, edit.at, edit.real_path or edit.path, clean, edit.worktree)


def rotting_since(session: SessionState, now: datetime) -> datetime | None:
    if session.stage(now) is not Stage.ROT or session.band_since is None:
        return None
    within_reach = context_stage(session.context_tokens, session.goal_tokens, closing_out=True) is not Stage.ROT
    if session.closeout_at and within_reach:
        return max(session.band_since, session.closeout_at + timedelta(seconds=CLOSEOUT_GRACE_S))
    return session.band_since


def rot_reached(session: SessionState, now: datetime, known: Collection[Milestone]) -> Milestone | None:
    """A root session breaks the streak once, and again only if it rots anew after a compaction."""
    since = rotting_since(session, now)
    if since is None or session.parent_id is not None or session.worker:
        return None
    for milestone in known:
        same_spell = session.compacted_at is None or milestone.at >= session.compacted_at
        if milestone.session == session.id and milestone.path is None and same_spell:
            return None
    return Milestone(session.id, since)


def streak(milestones: Collection[Milestone]) -> int:
    """The sessions that handed off cleanly since the last rot. Rewriting a handoff does not count twice."""
    broken_at = max((m.at for m in milestones if m.path is None), default=None)
    return len({m.session for m in milestones if m.clean and (broken_at is None or m.at > broken_at)})


def predecessor(session: SessionState, milestones: Collection[Milestone]) -> str | None:
    """The session whose handoff this one read in its first ten minutes."""
    read = session.handoff_read
    if read is None:
        return None
    writes = [(m.at, m.session) for m in milestones if m.path == read.path and m.at <= read.at]
    writer = max(writes)[1] if writes else None
    return None if writer == session.id else writer
