"""Short names for sessions, since nobody can say a UUID and a title is private."""

from collections.abc import Collection
from itertools import count
from zlib import crc32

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
    """The id decides, so that every command and every restart says the same unless two ids clash."""
    return next(name for attempt in count() if (name := _spell(session_id, attempt)) not in taken)


def _spell(session_id: str, attempt: int) -> str:
    number = crc32(f"{session_id}:{attempt}".encode())
    name = ""
    for syllables in (_FIRST, _MIDDLE, _LAST):
        number, index = divmod(number, len(syllables))
        name += syllables[index]
    return name if attempt < _ATTEMPTS_WITHOUT_A_NUMBER else f"{name}{attempt}"
