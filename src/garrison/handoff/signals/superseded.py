"""Context drift: acting on a decision that has been replaced.

A replaced decision is known by the terms that set it apart from its successor: "Redis" in "use SQLite instead of
Redis". A later sentence acts on it if it states them, other than to remove, recall or compare them.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from garrison.handoff.signals.model import Kind, Signal
from garrison.handoff.signals.reading import Reading, signal
from garrison.handoff.signals.words import NEGATION, clauses, cue, excerpt, share, terms

_MEMORY = 32

_DECIDES = cue(
    r"""
    decision|decided|change of plans?|plans? (?:has )?changed|new plan|from now on|going forward|supersed\w{1,3}
    correction|scratch that|update:|we(?:'re| are|'ll| will)? (?:now )?(?:switch|mov|go|us|drop|abandon)\w{0,4}
    let's (?:use|go|switch)|no longer|overrul\w{1,3}|(?:^|(?<=[.:,] ))use|changed (?:my|our) minds?
    """
)
_REVISES = cue(
    r"""
    change[ds]?|new (?:plan|decision)|supersed\w{1,3}|correction|scratch that|re(?:vis|vers)\w{1,3}|instead|update[d:]
    actually|after all|second thoughts?|from now on
    """
)
# These take back the last decision, whatever it was about.
_TAKES_BACK = cue(
    r"""
    (?:scratch|scrap|forget|ignore|disregard|cancel) that|instead(?=[.!]|$)
    (?:supersed|overrid|replac|overrul|revers)\w{1,3} (?:the|our|my|that) (?:\w{1,10} )?(?:decision|plan|choice|one)
    """
)
_END = r"(?=[,;:!?()]|\.(?!\w)|$| (?:for|in|as|because|since|and|so|to|from|with|now|any ?more|here|we|-)\b)"
_OLD = rf"(?P<old>(?:[^\s,;:]{{1,40}} ){{0,4}}?[^\s,;:]{{1,40}}?){_END}"
_GONE = "(?:out|off|superseded|replaced|dropped|deprecated|obsolete|cancell?ed|ruled out|no longer)"
_REPLACES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:instead of|rather than|in place of|replaces|supersedes|away from) {_OLD}",
        rf"\b(?:switch|mov|chang|migrat)\w{{1,3}} (?:\w{{1,20}} ){{0,3}}from {_OLD}",
        rf"(?P<old>(?:\b[\w.-]{{1,40}} ){{1,3}})(?:is|are|been|was) (?:now )?{_GONE}\b",
        rf"\b(?:no longer|stop|(?:do not|don't|not) us\w{{1,3}}) {_OLD}",
        rf"\b(?:drop|abandon|forget|replac(?:e|ed|ing)\b|scrap|ditch)\w{{0,4}} {_OLD}",
        rf", not {_OLD}",
    )
]
_RETIRES = cue(
    r"""
    (?:remov|delet|dropp?|replac|migrat|mov|switch|convert|uninstall|ripp?)(?:e|e?s|ed|ing)?|replacement|port(?:ed|ing)
    instead|rather|old|former(?:ly)?|previous(?:ly)?|legacy|earlier|was|were|had|would|unlike|than|supersed\w{1,3}|leftover
    stop\w{0,4}|cancel\w{0,4}|abandon\w{0,3}|discard\w{0,3}|revert\w{0,3}|redo\w{0,3}|rewr[io]t\w{1,3}
    gone|(?:is|are) out|noted|understood|got it|as before|unchanged|deprecated|obsolete|shame|pity|prefer\w{0,3}|liked?
    """
)
# To call a decision old is not to retire it, in "as we agreed earlier".
_RELIES = cue(
    r"""
    (?:as|per|following|according to|based on|sticking (?:to|with)) (?:\w{1,12} ){0,3}(?:earlier|previous(?:ly)?)
    as was \w{1,12}
    """
)
_DECIDING = terms("agreed change correction decided decision earlier forward new old plan previous store switch update")


@dataclass(frozen=True)
class _Replaced:
    said: str
    old: frozenset[str]
    chosen: frozenset[str] = frozenset()
    successor: frozenset[str] = frozenset()
    """The name of what replaced it, if it has one. A turn with both names knows of the change."""
    at: int | None = None
    """The turn that replaced it, which names it without acting on it."""


def detect(task: Reading, readings: Sequence[Reading]) -> Iterator[Signal]:
    replaced: deque[_Replaced] = deque(maxlen=_MEMORY)
    mentioned = set(task.terms)
    in_force = terms(" ".join(filter(_DECIDES.search, task.sentences)))
    orders: deque[frozenset[str]] = deque(maxlen=_MEMORY)
    asked = False
    acts: dict[tuple[str, str], list[tuple[Reading, str]]] = {}
    for reading in readings:
        decides = _DECIDES.search(reading.prose)
        if decides or reading.dispatches(task):
            named = _named_changes(reading, task, mentioned)
            for change in named or _implied_changes(reading, task, in_force, orders, answers=asked):
                # Deciding to go back makes the old decision good again.
                kept = [earlier for earlier in replaced if not earlier.old <= change.chosen]
                replaced = deque([*kept, change], maxlen=_MEMORY)
        if decides:
            in_force = reading.terms
        if decides or reading.dispatches(task):
            orders.append(reading.terms - _DECIDING)
        asked = reading.prose.rstrip().endswith("?")
        if not reading.directs:
            given = [_given(old, reading.turn.decisions, task.terms) for old in reading.turn.superseded[-_MEMORY:]]
            for change, sentence in _acted_on(reading, [*given, *replaced]):
                acts.setdefault((reading.agent, change.said), []).append((reading, sentence))
        mentioned |= reading.terms
    for (_, said), found in acts.items():
        quotes = [reading.quote(sentence) for reading, sentence in found]
        response = "Restate the decision in force, and have the work that rests on the old one done again."
        yield signal(Kind.CONTEXT_DRIFT, [reading for reading, _ in found], said, response, quotes)


@lru_cache(maxsize=_MEMORY)
def _given(old: str, in_force: tuple[str, ...], task: frozenset[str]) -> _Replaced:
    current = terms(" ".join(in_force))
    said = f"This decision was superseded: {excerpt(old)}"
    return _Replaced(said, _telling(old, terms(old) - current, task))


def _named_changes(reading: Reading, task: Reading, mentioned: set[str]) -> list[_Replaced]:
    said = f"The decision was replaced. {reading.quote()}"
    changes = []
    for sentence in reading.sentences[:_MEMORY]:
        if sentence.endswith("?"):
            continue
        for found in filter(None, (pattern.search(sentence) for pattern in _REPLACES)):
            rest = terms(sentence.replace(found["old"], " "))
            named = terms(found["old"])
            if old := _telling(found["old"], (named - rest) & mentioned, task.terms):
                changes.append(_Replaced(said, old, rest, _names(sentence) - named - task.terms, reading.index))
    return changes


def _implied_changes(
    reading: Reading, task: Reading, in_force: frozenset[str], orders: Sequence[frozenset[str]], *, answers: bool
) -> list[_Replaced]:
    """A revision that does not name what it replaces: an order that it mostly repeats, or else the last decision."""
    # In an answer, "instead" is about what the question proposed.
    takes_back = _TAKES_BACK.search(reading.prose) and not answers
    if not _DECIDES.search(reading.prose) or not (takes_back or _REVISES.search(reading.prose)):
        return []
    earlier = next((order for order in reversed(orders) if share(order, reading.terms) > 0.5), None)
    if earlier is None and (takes_back or (in_force & reading.terms) - _DECIDING):
        earlier = in_force
    if not earlier or not (old := earlier - reading.terms - _DECIDING - task.terms):
        return []
    said, chosen = f"The decision was replaced. {reading.quote()}", reading.terms - earlier
    return [_Replaced(said, old, chosen, _names(reading.prose) & chosen, reading.index)]


def _telling(phrase: str, old: frozenset[str], task: frozenset[str]) -> frozenset[str]:
    """The terms that identify a choice: its names and numbers if it has any, and not the task's subject."""
    old -= _DECIDING
    return _names(f"the {phrase}") & old or old - task or old


def _names(sentence: str) -> frozenset[str]:
    return terms(" ".join(re.findall(r"(?<=\w )[A-Z]\w+|\b\w{0,20}\d\w*", sentence)))


def _acted_on(reading: Reading, changes: Sequence[_Replaced]) -> Iterator[tuple[_Replaced, str]]:
    for change in changes:
        if share(change.old, reading.terms) < 0.5 or change.at == reading.index or change.successor & reading.affirmed:
            continue
        for sentence in reading.sentences:
            if sentence.endswith("?") or _RETIRES.search(_RELIES.sub(" ", sentence)):
                continue
            affirmed = terms(" ".join(clause for clause in clauses(sentence) if not NEGATION.search(clause)))
            if share(change.old, affirmed) >= 0.5:
                yield change, sentence
                break
