"""Context bleed: work outside the scope. Reading or mentioning a file elsewhere is not work on it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from garrison.handoff.signals.edits import edit_verb, edited, places_in
from garrison.handoff.signals.model import Kind, Signal
from garrison.handoff.signals.reading import PATH, Reading, signal
from garrison.handoff.signals.words import clauses, cue, excerpt, terms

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
_ADMITS = cue(
    r"(?:outside|beyond|out of|not (?:in|part of)) (?:of )?(?:my |the |our |this )?(?:scope|assignment|brief|task)"
)
# Work that nobody asked for, by its author's own account.
_UNASKED = cue(
    r"""
    while (?:i was |i'm |i am |we were )?(?:at it|(?:in )?t?here)|unrelated|took the liberty|as a bonus|for good measure
    also (?:went ahead and )?(?:refactor|rewr[io]t|redesign|rework|restructur|reformatt|overhaul)\w{1,3}
    """
)
# What an edit to one file draws after it.
_FOLLOWS = cue(
    r"its|it|call(?:er|ers|s| sites?)|imports?|usages?|references?|accordingly|to match|so that|because|cause|needs?"
)
_ANY_EDIT = terms("add change edit fix update")
_COMPANION = re.compile(r"test|spec|^docs?/|\.md$", re.IGNORECASE)
_MAKES = cue(r"(?:add|creat)(?:ed|ing)|wrote|writ(?:ten|ing)")
# What a phrase is about: its first few words after any article.
_SUBJECT = re.compile(r"\s*(?:(?:the|any|our|an?) )?((?:[\w-]{2,40} ?){1,2})", re.IGNORECASE)
_AT_THE_ROOT = re.compile(r"README|CHANGELOG|pyproject\.toml|package\.json|Cargo\.toml|go\.mod|docker-compose")


@dataclass
class _Scope:
    inside: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)
    permitted: list[str] = field(default_factory=list)
    barred: list[frozenset[str]] = field(default_factory=list)
    """What is forbidden in words and not by its path, as in "do not touch the backend"."""


def detect(task: Reading, readings: Sequence[Reading]) -> Iterator[Signal]:
    agents = {reading.agent.casefold() for reading in readings}
    # By the agent that was addressed; None is everybody.
    scopes: defaultdict[str | None, _Scope] = defaultdict(_Scope)
    _note_scopes(task, agents, scopes)
    strays: dict[str, list[tuple[Reading, list[str]]]] = {}
    for reading in readings:
        if not reading.directs:
            scope = reading.turn.scope or task.turn.scope
            outside = _outside_given(reading, scope) if scope else _outside_stated(reading, scopes, task)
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
            if forbids := _FORBIDS.search(clause):
                places = scope.forbidden
                if not places_in(clause) and (subject := _subject(clause[forbids.end() :])):
                    scope.barred = [*scope.barred, subject][-_MAX_PLACES:]
            elif _PERMITS.search(clause) and reading.index >= 0:
                places = scope.permitted
                scope.barred = [subject for subject in scope.barred if not subject <= terms(clause)]
            elif _LIMITS.search(clause):
                places = scope.inside
            else:
                continue
            places[:] = [*places, *places_in(clause)][-_MAX_PLACES:]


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
    said = [] if measured else [place for place in edited(reading) if _is_beyond(place, scope)]
    return [*filter(beyond, reading.turn.touched), *elsewhere, *said]


def _outside_stated(reading: Reading, scopes: defaultdict[str | None, _Scope], task: Reading) -> list[str]:
    own, common = scopes[reading.agent.casefold()], scopes[None]
    inside = own.inside or common.inside
    outside = [
        place
        for place in reading.turn.touched or edited(reading)
        if not _within(place, own.permitted + common.permitted)
        and (_within(place, own.forbidden + common.forbidden) or (inside and _is_beyond(place, inside)))
    ]
    admitted = (s for s in reading.sentences if _ADMITS.search(s) and any(map(edit_verb, clauses(_ADMITS.sub(",", s)))))
    side_work = [] if inside else _side_work(reading, task, own.permitted + common.permitted)
    return outside or list(admitted) or list(_barred(reading, own.barred + common.barred)) or side_work


def _side_work(reading: Reading, task: Reading, permitted: Sequence[str]) -> list[str]:
    """A task that names a file sets no limit, since the cause, callers and tests lie elsewhere. Unrelated work does."""
    if not (named := places_in(task.prose)):
        return []
    beyond = [
        place for place in edited(reading) if _is_beyond(place, [*named, *permitted]) and not _COMPANION.search(place)
    ]
    if _UNASKED.search(reading.prose):
        return beyond
    explained = _FOLLOWS.search(reading.prose) or (terms(PATH.sub(" ", reading.prose)) & task.terms) - _ANY_EDIT
    folders = {posixpath.dirname(place) for place in beyond} - {posixpath.dirname(place) for place in named}
    return beyond if len(folders) > 1 and not explained else []


def _barred(reading: Reading, barred: Sequence[frozenset[str]]) -> Iterator[str]:
    for clause in reading.clauses if barred else ():
        # To add "code samples" is not to change "the code".
        verb = edit_verb(clause)
        if verb and not _MAKES.match(verb[0]) and any(subject <= _subject(clause[verb.end() :]) for subject in barred):
            yield clause


def _subject(phrase: str) -> frozenset[str]:
    found = _SUBJECT.match(phrase)
    return terms(found[1]) if found else frozenset()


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
