"""What one session's dealings with an MCP server say of that server. A false "down" is worse than a late one."""

from collections.abc import Iterable
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from garrison.world.observations import ConnectorHeard, Process
from garrison.world.terms import ConnectorState, Contact, Evidence

# One failure may be the call's fault, or a hiccup.
IN_A_ROW = 3
MAX_HEARD = 200

_LOST = (Contact.CLOSED, Contact.UNREACHABLE)
_GOOD = {Contact.ANSWERED: Evidence.CALL_ANSWERED, Contact.CONNECTED: Evidence.CONNECTED}


class Absence(Enum):
    """Why a server that the session itself runs has no process."""

    # It may never have started, or run under a name that hides it.
    NOT_FOUND = auto()
    # It is gone, but may be on its way back.
    BRIEF = auto()
    # It is gone, which this vendor's user may have asked for.
    STOPPED = auto()
    EXITED = auto()


class Verdict(NamedTuple):
    state: ConnectorState
    evidence: Evidence | None = None


def remember(heard: tuple[ConnectorHeard, ...], fact: ConnectorHeard) -> tuple[ConnectorHeard, ...]:
    """Oldest first. Of each server only what a verdict needs: the latest few, and the last that went well."""
    same = [earlier for earlier in heard if earlier.server == fact.server]
    others = [earlier for earlier in heard if earlier.server != fact.server]
    good = [earlier for earlier in same[: 1 - IN_A_ROW] if earlier.contact in _GOOD]
    return (*others, *good[-1:], *same[1 - IN_A_ROW :], fact)[-MAX_HEARD:]


def was_reached(heard: Iterable[ConnectorHeard]) -> bool:
    return any(fact.contact in (*_GOOD, Contact.CLOSED) for fact in heard)


def judge(heard: Iterable[ConnectorHeard], process: Process | None, absence: Absence | None) -> Verdict:
    """`process` is the server's own, if it was found. A remote server has neither that nor an absence."""
    # What befell an earlier process is over.
    since: datetime | None = process.started_at if process else None
    contacts = [fact.contact for fact in sorted(heard, key=lambda fact: fact.at) if since is None or fact.at >= since]
    last, run = contacts[-1] if contacts else None, contacts[-IN_A_ROW:]
    if last is Contact.NOT_CONNECTED:
        return Verdict(ConnectorState.DOWN, Evidence.NOT_CONNECTED)
    if absence is Absence.EXITED:
        return Verdict(ConnectorState.DOWN, Evidence.EXITED)
    if last is Contact.NEEDS_SIGN_IN:
        return Verdict(ConnectorState.DEGRADED, Evidence.NEEDS_SIGN_IN)
    if last is Contact.CLOSED and absence in (Absence.NOT_FOUND, Absence.STOPPED):
        return Verdict(ConnectorState.DOWN, Evidence.CLOSED)
    if last in _LOST:
        is_down = process is None and sum(contact in _LOST for contact in run) == IN_A_ROW
        return Verdict(ConnectorState.DOWN if is_down else ConnectorState.DEGRADED, Evidence.CALLS_FAILING)
    if run.count(Contact.ERRED) == IN_A_ROW:
        return Verdict(ConnectorState.DEGRADED, Evidence.CALLS_FAILING)
    if process:
        return Verdict(ConnectorState.UP, Evidence.RUNNING)
    # An error need not be the server's own, so it neither proves nor disproves that the server is there.
    telling = next((contact for contact in reversed(contacts) if contact is not Contact.ERRED), None)
    if telling and telling in _GOOD and absence in (None, Absence.NOT_FOUND):
        return Verdict(ConnectorState.UP, _GOOD[telling])
    return Verdict(ConnectorState.UNKNOWN)
