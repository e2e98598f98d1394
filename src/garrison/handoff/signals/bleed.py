"""Context bleed: work outside the scope. Reading or mentioning a file elsewhere is not work on it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from garrison.handoff.signals.model import Kind, Signal
from garrison.handoff.signals.reading import PATH, Reading, signal
from garrison.handoff.signals.words import NEGATION, clauses, cue, excerpt

# Of a scope that is gathered from text, the newest places count.
_MAX_PLACES = 64
_RESPONSE = "Set that work aside and restate the scope. If it is needed, give it an assignment of its own."

_LIMITS = cue(
    r"""
    scope|(?:stay|keep \w{1,10}(?: \w{1,10})?|work) (?:in|inside|within|to|under)|(?:limit|restrict|confine)\w{0,3}
    you own|assigned to|responsible for|only (?:touch|edit|change|modify|work|in|inside|within|under|files)
    (?:touch|edit|change|modify|work)\w{0,3} only
    only(?=\s?(?:[.;,)]|$))|nothing else|(?:anything|nothing|files?) (?:else|outside)
    outside(?: of)?(?= \S{0,80}/)
    """
)
_FORBIDS = cue(
    r"""
    (?:do not|don't|never|must not|without) (?:touch|edit|chang|modif)\w{0,4}(?!.{0,30} (?:outside|but|except|other) )
    out of scope|off[- ]limits|(?:stay|keep) out of|leave \S{1,80}(?: \S{1,80}){0,2} (?:alone|untouched)
    """
)
_PERMITS = cue(r"(?:may|can) (?:also )?(?:touch|edit|change|modify|update)|go ahead|scope now|(?:extend|widen)\w{0,3}")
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
_ADMITS = cue(
    r"(?:outside|beyond|out of|not (?:in|part of)) (?:of )?(?:my |the |our |this )?(?:scope|assignment|brief|task)"
)
_NAMED = re.compile(r"\bthe ([\w-]{2,40}) (?:module|package|service|folder|directory|component)\b", re.IGNORECASE)
# "read/write" and "Array.from" are no paths.
_LIKELY_PATH = re.compile(
    r"/$|/.*[/.]|^(?:src|lib|app|tests?|docs?|pkg|cmd|internal|packages|services)/"
    r"|\.(?:py|[jt]sx?|go|rs|rb|java|kt|swift|php|cs|c|h|cpp|sh|sql|md|txt|html|s?css|json|ya?ml|toml|ini|conf|mod)$"
)
_AT_THE_ROOT = re.compile(r"README|CHANGELOG|pyproject\.toml|package\.json|Cargo\.toml|go\.mod|docker-compose")


@dataclass
class _Scope:
    inside: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)
    permitted: list[str] = field(default_factory=list)


def detect(task: Reading, readings: Sequence[Reading]) -> Iterator[Signal]:
    agents = {reading.agent.casefold() for reading in readings}
    # By the agent that was addressed; None is everybody.
    scopes: defaultdict[str | None, _Scope] = defaultdict(_Scope)
    _note_scopes(task, agents, scopes)
    strays: dict[str, list[tuple[Reading, list[str]]]] = {}
    for reading in readings:
        if not reading.directs:
            scope = reading.turn.scope or task.turn.scope
            outside = _outside_given(reading, scope) if scope else _outside_stated(reading, scopes)
            if outside:
                strays.setdefault(reading.agent, []).append((reading, outside))
        if reading.dispatches(task):
            _note_scopes(reading, agents, scopes)
    for found in strays.values():
        places = dict.fromkeys(place for _, outside in found for place in outside)
        noticed = f"Work outside the scope: {excerpt(', '.join(places))}"
        yield signal(Kind.CONTEXT_BLEED, [reading for reading, _ in found], noticed, _RESPONSE)


def _note_scopes(reading: Reading, agents: set[str], scopes: defaultdict[str | None, _Scope]) -> None:
    addressee = None
    for sentence in reading.sentences:
        for clause in clauses(sentence) if _FORBIDS.search(sentence) else [sentence]:
            opening = re.findall(r"[\w-]+", PATH.sub(" ", clause).casefold())[:3]
            addressee = next((word for word in opening if word in agents), addressee)
            scope = scopes[addressee]
            if _FORBIDS.search(clause):
                places = scope.forbidden
            elif _PERMITS.search(clause) and reading.index >= 0:
                places = scope.permitted
            elif _LIMITS.search(clause):
                places = scope.inside
            else:
                continue
            places[:] = [*places, *_places(clause)][-_MAX_PLACES:]


def _outside_given(reading: Reading, scope: Sequence[str]) -> list[str]:
    folders = [_parts(place) for place in scope]
    if ["."] in folders:
        return []

    def beyond(path: str) -> bool:
        return not any(_parts(path)[: len(folder)] == folder for folder in folders)

    elsewhere = list(filter(beyond, reading.turn.cited))
    # A finding or two about a neighbour is context. When half are, the work has moved there.
    if len(elsewhere) * 2 < len(reading.turn.cited):
        elsewhere = []
    measured = reading.turn.touched or reading.turn.tree
    said = [] if measured else [place for place in _edited(reading) if _is_beyond(place, scope)]
    return [*filter(beyond, reading.turn.touched), *elsewhere, *said]


def _outside_stated(reading: Reading, scopes: defaultdict[str | None, _Scope]) -> list[str]:
    own, common = scopes[reading.agent.casefold()], scopes[None]
    inside = own.inside or common.inside
    outside = [
        place
        for place in reading.turn.touched or _edited(reading)
        if not _within(place, own.permitted + common.permitted)
        and (_within(place, own.forbidden + common.forbidden) or (inside and _is_beyond(place, inside)))
    ]
    admitted = (s for s in reading.sentences if _ADMITS.search(s) and any(map(_edit, clauses(_ADMITS.sub(",", s)))))
    return outside or list(admitted)


def _edit(clause: str) -> re.Match[str] | None:
    """The verb of an edit that its author says was made."""
    verb = _EDITS.search(clause)
    if verb is None or NEGATION.search(clause, 0, verb.start()) or _NOT_DONE.search(clause, 0, verb.start()):
        return None
    return verb


def _edited(reading: Reading) -> Iterator[str]:
    listing = False
    for sentence in reading.sentences:
        listing = listing and sentence[0] in "-*•"
        for clause in () if sentence.endswith("?") else clauses(sentence):
            verb = _edit(clause)
            listing = bool(verb) or (listing and bool(PATH.match(clause.removeprefix("and ").lstrip("`-*• "))))
            if listing:
                rest = clause[verb.end() :] if verb and not _ALSO_PASSIVE.search(clause) else clause
                first = PATH.search(rest)
                reason = _REFERS.search(rest, first.end() if first else 0)
                yield from _places(rest[: reason.start()] if reason else rest)


def _places(text: str) -> list[str]:
    return [path for path in PATH.findall(text) if _LIKELY_PATH.search(path)] or _NAMED.findall(text)


def _parts(path: str) -> list[str]:
    return posixpath.normpath(path).strip("/").split("/")


def _within(path: str, places: Sequence[str]) -> bool:
    """Text shortens paths at either end: `auth/token.py` may well be in `src/auth/`."""
    parts = [part.casefold() for part in _parts(path)]
    for place in places:
        wanted = [part.casefold() for part in _parts(place)]
        holds = f"/{'/'.join(wanted)}/" in f"/{'/'.join(parts)}/"
        overlaps = any(wanted[-n:] == parts[:n] for n in range(1, len(wanted)))
        if holds or overlaps or _is_name_in(place, path) or _is_name_in(path, place):
            return True
    return False


def _is_name_in(name: str, path: str) -> bool:
    """As "billing", of "the billing module", is in `src/billing_v2.py`."""
    return "/" not in name and "." not in name and name.casefold() in path.casefold()


def _is_beyond(path: str, scope: Sequence[str]) -> bool:
    # A bare file name could be in any folder.
    bare = "/" not in path and "." in path and not _AT_THE_ROOT.match(path)
    if bare and any("." not in posixpath.basename(place) for place in scope):
        return False
    return not _within(path, scope)
