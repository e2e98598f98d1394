"""Short names for sessions, since nobody can say a UUID and a title is private."""

from collections.abc import Collection, Mapping
from itertools import count
from zlib import crc32

from garrison.base.text import folded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from garrison.world.state import SessionState

_FIRST = (
    *("Al", "Bar", "Bel", "Bri", "Cal", "Cor", "Dar", "Del", "Ed", "El", "Fal", "Fen"),
    *("Gar", "Gil", "Hal", "Hes", "Il", "Is", "Jor", "Kel", "Lor", "Mar", "Mer", "Nor"),
    *("Od", "Or", "Pel", "Per", "Ran", "Ros", "Sel", "Tam", "Tor", "Ul", "Val", "Wil"),
)
_MIDDLE = ("", "a", "e", "i", "o")
_LAST = (
    *("bert", "da", "dan", "dor", "la", "lin", "lo", "mar", "mon", "na"),
    *("nor", "ra", "ric", "rin", "sa", "tan", "ta", "van", "via", "win"),
)
_ATTEMPTS_WITHOUT_A_NUMBER = 8


def name_for(session_id: str, taken: Collection[str]) -> str:
    """The id decides, so that every command and every restart says the same unless two ids clash.

    A name is taken if it is in `taken` as it is spelt, or folded.
    """
    spellings = (_spell(session_id, attempt) for attempt in count())
    return next(name for name in spellings if name not in taken and folded(name) not in taken)


def arriving_name(session_id: str, sessions: "Mapping[str, SessionState]", stored: Mapping[str, str]) -> str:
    """A stored name is held for its session even while that is away, so that it can be resumed with no clash."""
    if session_id in stored:
        return stored[session_id]
    return name_for(session_id, {*map(folded, stored.values()), *(other.name for other in sessions.values())})


def with_names(
    sessions: "Mapping[str, SessionState]", before: Mapping[str, str], stored: Mapping[str, str]
) -> "dict[str, SessionState]":
    """The sessions once the stored names have changed. A generated name stays unless it is now someone's own."""
    held = set(map(folded, stored.values()))
    named = {
        key: session
        for key, session in sessions.items()
        if key not in stored and key not in before and folded(session.name) not in held
    }
    for key, session in sessions.items():
        if key not in named:
            named[key] = session._replace(name=arriving_name(key, named, stored))
    return named


def _spell(session_id: str, attempt: int) -> str:
    number = crc32(f"{session_id}:{attempt}".encode())
    name = ""
    for syllables in (_FIRST, _MIDDLE, _LAST):
        number, index = divmod(number, len(syllables))
        name += syllables[index]
    return name if attempt < _ATTEMPTS_WITHOUT_A_NUMBER else f"{name}{attempt}"
