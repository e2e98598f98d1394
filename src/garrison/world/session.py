"""How one fact changes one session."""

from typing import TypeVar

from garrison.world import observations as o
from garrison.world.contacts import remember
from garrison.world.leases import LEASE_TERM
from garrison.world.relay import PICKUP_WINDOW
from garrison.world.state import Reading, SessionState, Turn
from garrison.world.terms import Stage

MAX_READINGS = 60
MAX_TURNS = 50
MAX_OPEN = 50
MAX_EDITS = 1000

T = TypeVar("T")


def apply(session: SessionState, fact: o.Fact) -> SessionState:
    if isinstance(fact, o.Record) and fact.at > session.last_record_at:
        session = session._replace(last_record_at=fact.at)
    return _context(_work(_place(session, fact), fact), fact)


def _place(session: SessionState, fact: o.Fact) -> SessionState:
    """Where the session runs, and whether it still does."""
    match fact:
        case o.DirectoryChanged():
            return session._replace(cwd=fact.cwd)
        case o.Located():
            return session._replace(location=fact, configured_goal_tokens=fact.handoff_goal_tokens)
        case o.OwnerSeen():
            return session._replace(owner=fact, owner_gone=False)
        case o.OwnerGone():
            return session._replace(owner=None, owner_gone=True, left_at=fact.at if session.owner else session.left_at)
        case o.OwnerUnknown():
            return session._replace(owner=None, owner_gone=False)
        case o.WorkerSeen():
            return session._replace(worker=fact.duty)
        case o.SessionClosed():
            return session._replace(closed=True, left_at=fact.at)
    return session


def _work(session: SessionState, fact: o.Fact) -> SessionState:
    """Turns, tools, questions and files."""
    match fact:
        case o.TurnStarted():
            turns = _add(session.turns, Turn(fact.at), MAX_TURNS)
            return session._replace(turns=turns, calls=(), last_tool=None, closed=False)
        case o.TurnEnded() if session.mid_turn:
            turn = Turn(session.turns[-1].started_at, fact.at, fact.outcome)
            requests = tuple(request for request in session.requests if not request.blocks)
            return session._replace(turns=(*session.turns[:-1], turn), calls=(), requests=requests)
        case o.ToolStarted():
            return session._replace(calls=_add(session.calls, fact, MAX_OPEN), last_tool=fact.kind)
        case o.ToolFinished():
            return session._replace(calls=tuple(c for c in session.calls if c.call_id != fact.call_id))
        case o.InputRequested():
            return session._replace(requests=_add(session.requests, fact, MAX_OPEN))
        case o.InputAnswered():
            requests = tuple(r for r in session.requests if r.request_id != fact.request_id)
            return session._replace(requests=requests)
        case o.ConnectorHeard():
            return session._replace(heard=remember(session.heard, fact))
        case o.FileEdited():
            return _edited(session, fact)
        case o.HandoffRead() if session.handoff_read is None and fact.at - session.started_at <= PICKUP_WINDOW:
            return session._replace(handoff_read=fact)
        case o.ApprovalsOpen():
            return session._replace(approvals=fact.approvals)
        case o.DenialsCounted():
            return session._replace(denials=fact.denials)
        case o.LeasesRead():
            return session._replace(stored_edits=fact.edits)
        case o.RecordsSkipped():
            return session._replace(history_complete=False)
    return session


def _edited(session: SessionState, edit: o.FileEdited) -> SessionState:
    others = tuple(path for path in session.edited_files if path != edit.path)
    recent = tuple(e for e in session.recent_edits if edit.at - e.at < LEASE_TERM and e != edit)
    return session._replace(
        edited_files=_add(others, edit.path, MAX_EDITS),
        recent_edits=_add(recent, edit, MAX_EDITS),
        history_complete=session.history_complete and len(others) < MAX_EDITS,
    )


def _context(before: SessionState, fact: o.Fact) -> SessionState:
    match fact:
        case o.ModelUsed() if fact.model != before.model:
            session = before._replace(model=fact.model, table_window_tokens=fact.assumed_window)
        case o.WindowReported():
            session = before._replace(window=fact)
        case o.ContextMeasured():
            session = _measured(before, fact)
        case o.Compacted():
            session = before._replace(context_tokens=None, compactions=before.compactions + 1, compacted_at=fact.at)
        case o.ToolStarted(closes_out=True) if not before.closeout_spent:
            return before._replace(closeout_at=fact.at, closeout_spent=before.band is Stage.ROT)
        case _:
            return before
    session = _without_outgrown_window(session)
    if session.band is before.band:
        return session
    return session._replace(band_since=fact.at, closeout_spent=False)


def _measured(session: SessionState, fact: o.ContextMeasured) -> SessionState:
    if fact.tokens is None:
        return session._replace(context_tokens=None)
    readings = _add(session.readings, Reading(fact.at, fact.tokens), MAX_READINGS)
    return session._replace(context_tokens=fact.tokens, readings=readings)


def _without_outgrown_window(session: SessionState) -> SessionState:
    """A request larger than an assumed window proves the assumption wrong."""
    tokens = session.context_tokens or 0
    if session.window and session.window.assumed and tokens > session.window.tokens:
        session = session._replace(window=None)
    if session.table_window_tokens and tokens > session.table_window_tokens:
        session = session._replace(table_window_tokens=None)
    return session


def _add(items: tuple[T, ...], item: T, limit: int) -> tuple[T, ...]:
    return (*items[1 - limit :], item)
