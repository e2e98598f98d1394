"""Judge a wish to rename a session.

The stored names are unique, and generated names keep clear of them. So that a rename moves no other name,
not even in a command that starts afresh, it also stores any name that a shown session has only because of a clash.
"""

from collections.abc import Sequence
from datetime import datetime

from garrison.base.errors import UserError
from garrison.base.text import folded, printable
from garrison.world.model import Session
from garrison.world.names import name_for
from garrison.world.observations import LedgerRead, Named
from garrison.world.reducer import reduce
from garrison.world.state import State
from garrison.world.view import describe

MAX_NAME_LENGTH = 24
_LISTING = "`garrison status` lists the sessions, and `--json` their ids."


class UnfitNameError(UserError):
    """No session could have this name, whatever the others are called."""


def renamed(state: State, stored: Sequence[Named], session_id: str, wish: str | None, now: datetime) -> list[Named]:
    """The names to store in place of `stored`, which may be newer than `state`. No wish means the generated name."""
    sessions = describe(reduce(state, [LedgerRead((), (), tuple(stored))], now), now).sessions
    shown = {session.id: session.name for session in sessions}
    if session_id not in shown:
        raise UserError(f"There is no session {session_id!r} now.", hint=_LISTING)
    away = [named for named in stored if named.session not in shown]
    taken = {folded(name): name for other, name in shown.items() if other != session_id}
    if wish is None:
        name = name_for(session_id, {*taken, *(folded(named.name) for named in away)})
    elif folded(name := fit_name(wish)) in taken:
        raise UserError(f"Another session is called {taken[folded(name)]}.", hint="Choose another name.")
    shown[session_id] = name
    kept = [named for named in away if folded(named.name) != folded(name)]
    return kept + [Named(key, own, now) for key, own in shown.items() if own != name_for(key, ())]


def fit_name(wish: str) -> str:
    from unicodedata import category, normalize

    name = normalize("NFC", wish.strip())
    if printable(name) != name:
        raise UnfitNameError("A name cannot hold control or direction characters.", hint="Leave them out.")
    # Joiners and marks alone would show as nothing.
    if len(name) > MAX_NAME_LENGTH or not any(category(character)[0] in "LNPS" for character in name):
        raise UnfitNameError(
            "That name is too long." if len(name) > MAX_NAME_LENGTH else "That name is blank.",
            hint=f"Use 1 to {MAX_NAME_LENGTH} characters.",
        )
    return name


def find_session(sessions: Sequence[Session], said: str) -> Session:
    """By its id, else its name, else the start of its id."""
    found = (
        [session for session in sessions if session.id == said]
        or [session for session in sessions if folded(session.name) == folded(said.strip())]
        or [session for session in sessions if said and session.id.startswith(said)]
    )
    if not found:
        raise UserError(f"There is no session {said!r} now.", hint=_LISTING)
    if len(found) > 1:
        names = ", ".join(session.name for session in found)
        raise UserError(f"{said!r} starts the ids of several sessions: {names}.", hint="Use one of those names.")
    return found[0]
