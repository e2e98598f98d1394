"""The edits that a turn says it made, and the places that a text names."""

import re
from collections.abc import Iterator

from garrison.handoff.signals.reading import PATH, Reading
from garrison.handoff.signals.words import NEGATION, clauses, cue

_EDITS = cue(
    r"""
    (?:edit|modifi|modify|chang|updat|refactor|fix|patch|renam|delet|remov|reformatt|tweak|touch|creat|add)(?:ed|ing)
    (?:clean|tidi|tidy|bump|adjust|rework|migrat|replac|restructur|mov|convert|upgrad|simplifi|improv)(?:ed|ing)
    (?:re)?(?:wrote|written|writing)|redid|re(?:implement|design)(?:ed|ing)|made (?:\w{1,10} ){0,2}(?:changes?|edits?)
    (?:going to|i'll|i will|let me) (?:also |now |just ){0,2}(?:edit|modify|change|update|refactor|rewrite|fix|clean)
    went into|changes (?:to|in)
    """
)
_NOT_DONE = cue(
    r"""
    should|could|would|might|may|needs?|if|suggest\w{0,3}|recommend|someone|revert\w{0,3}|undid
    (?:(?<!i )was|(?<!we )were|is|(?<!we )are|gets)(?! also)
    """
)
# What follows these is the reason for an edit, or its model, and not its place.
_REFERS = cue(
    r"to(?= \w{1,20} )|and (?:call|use|import)\w{0,2}|like|as|from|by|based on|which|that|after|read|ran|see|for"
)
_ALSO_PASSIVE = cue(r"(?:was|were|is|are) also")
_NAMED = re.compile(r"\bthe ([\w-]{2,40}) (?:module|package|service|folder|directory|component)\b", re.IGNORECASE)
# "read/write" and "Array.from" are no paths.
_LIKELY_PATH = re.compile(
    r"/$|/.*[/.]|^(?:src|lib|app|tests?|docs?|pkg|cmd|internal|packages|services)/"
    r"|\.(?:py|[jt]sx?|go|rs|rb|java|kt|swift|php|cs|c|h|cpp|sh|sql|md|txt|html|s?css|json|ya?ml|toml|ini|conf|mod)$"
)


def edit_verb(clause: str) -> re.Match[str] | None:
    """The verb of an edit that its author says was made."""
    verb = _EDITS.search(clause)
    if verb is None or NEGATION.search(clause, 0, verb.start()) or _NOT_DONE.search(clause, 0, verb.start()):
        return None
    return verb


def edited(reading: Reading) -> Iterator[str]:
    listing = False
    for sentence in reading.sentences:
        listing = listing and sentence[0] in "-*•"
        for clause in () if sentence.endswith("?") else clauses(sentence):
            verb = edit_verb(clause)
            listing = bool(verb) or (listing and bool(PATH.match(clause.removeprefix("and ").lstrip("`-*• "))))
            if listing:
                rest = clause[verb.end() :] if verb and not _ALSO_PASSIVE.search(clause) else clause
                first = PATH.search(rest)
                reason = _REFERS.search(rest, first.end() if first else 0)
                yield from places_in(rest[: reason.start()] if reason else rest)


def places_in(text: str) -> list[str]:
    return [path for path in PATH.findall(text) if _LIKELY_PATH.search(path)] or _NAMED.findall(text)
