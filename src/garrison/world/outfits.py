"""What a subagent is for, judged by its agent type."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from garrison.world.terms import Outfit

# Each matches from the start of a word. The first row wins, so that a security reviewer is an inquisitor.
_WORDS = (
    (Outfit.INQUISITOR, r"audit|secur|vulnerab|pentest|threat|complian|inquisit"),
    (Outfit.ENGINEER, r"architect|plan(s|ners?|ning)?\b|review|design|critic\b|engineer"),
    (Outfit.SCOUT, r"search|research|explor|investigat|scout|find|locat|librarian|guide\b"),
)


def outfit_for(role: str | None, configured: Mapping[str, str]) -> Outfit:
    """The user's entry for this very type, else the first of their globs that matches, else the words in it."""
    lower = (role or "").casefold()
    entries = [(pattern.casefold(), outfit) for pattern, outfit in configured.items()]
    matches = [outfit for pattern, outfit in entries if pattern == lower]
    matches += [outfit for pattern, outfit in entries if fnmatchcase(lower, pattern)]
    if matches:
        return Outfit(matches[0])
    if not role:
        return Outfit.APPRENTICE
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_\d]", " ", role).casefold()
    return next((outfit for outfit, stems in _WORDS if re.search(rf"\b({stems})", words)), Outfit.APPRENTICE)
