"""Tell the reducer what happened, with times in minutes."""

from garrison.base.config import Settings
from garrison.world import observations as o
from garrison.world.reducer import reduce
from garrison.world.state import State
from garrison.world.terms import BatchState, Outcome, ToolKind
from garrison.world.view import describe
from tests.support.worlds import minutes


def world(*observations, at, **settings):
    return describe(reduce(State(Settings(**settings)), observations, minutes(at)), minutes(at))


def session(world, session_id):
    return next(session for session in world.sessions if session.id == session_id)


def working(name, at=0, parent=None):
    return o.SessionOpened(name, minutes(at), "vendor", "/shop", parent), o.TurnStarted(name, minutes(at))


def finish(name, at, outcome=Outcome.FINISHED):
    return o.TurnEnded(name, minutes(at), outcome)


def edit(name, at, file="cart.py", worktree="/shop"):
    return o.FileEdited(name, minutes(at), f"{worktree}/{file}", f"{worktree}/{file}", worktree)


def measure(name, at, tokens):
    return o.ContextMeasured(name, minutes(at), tokens)


def tool(name, at, kind=ToolKind.SHELL, *, closes_out=False):
    return o.ToolStarted(name, minutes(at), f"call at {at}", kind, closes_out)


def alive(name, status=None, started=0):
    return o.OwnerSeen(name, minutes(started), o.Process(7, "1", minutes(started)), status)


def gone(name, at):
    return o.OwnerGone(name, minutes(at))


def connector(name, at, state, *sessions):
    return o.ConnectorSeen(name, minutes(at), name, "vendor", state, sessions=sessions)


def process(pid, started, orphaned=None, **fields):
    orphaned_at = None if orphaned is None else minutes(orphaned)
    return o.ProcessSeen(o.Process(pid, "1"), "vite", minutes(started), orphaned_at=orphaned_at, **fields)


def batch(name, at, state=BatchState.RUNNING, done=0):
    return o.BatchSeen(name, minutes(at), name, state, minutes(0), done)
