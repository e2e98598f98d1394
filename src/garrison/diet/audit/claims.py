"""What a sentence asks for, in a form in which two wordings can be compared.

Shared words alone would pair "use tabs, not spaces" with "use spaces, not tabs". So each term also has a sign: asked
for, ruled out, or only part of a condition. Two sentences say the same if most of their terms agree, and nothing tells
them apart: no sign, order, number, name or opposite.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from garrison.diet.audit.lexicon import OPPOSITES, plainer, term_of
from garrison.handoff.signals.words import words

# Of the terms of the shorter sentence, and of the longer.
MIN_SHARE_OF_SHORTER, MIN_SHARE_OF_LONGER = 0.66, 0.4
# In a sentence with fewer terms, a word or two swapped for others makes another rule.
_SWAP_TERMS = 8

_CLAUSE = re.compile(
    r"[;.!]\s|\s[-\u2013]+\s|\u2014|\sbut\s|[()]|(?:,|:|\sand)\s(?=(?:use|prefer|always|never|do not)\s)", re.IGNORECASE
)
_NEGATIONS = frozenset(("not", "no", "never", "avoid", "skip", "omit", "nor", "nothing", "dont"))
# Other languages are not parsed, but a rule in one must not pass for its own negation.
_FOREIGN_NEGATION = re.compile(
    r"\b(?:nicht|nie(?:mals)?|kein\w*|pas|jamais|nunca|n\xe3o|mai|niet|nooit|\u043d\u0435)\b"
    r"|ない|ません|禁止|[不勿别]|않|마세요",
    re.IGNORECASE,
)
_BANS = frozenset(("forbidden", "banned", "prohibited", "disallowed", "discouraged"))
_AUXILIARIES = frozenset(("must", "should", "shall", "may", "is", "are", "ca", "can", "wo"))
_CONDITIONS = frozenset(
    ("before", "after", "when", "whenever", "if", "unless", "until", "once", "because", "since", "so")
)
_PREPOSITIONS = frozenset(("for", "in", "to", "as", "on"))
_NAME = re.compile(r"`([^`]+)`|(\b\d[\d.]*)|(?<=[\w,] )([A-Z][a-z]\w*)")


class Claim(NamedTuple):
    # 1 if asked for, -1 if ruled out, 0 if neither.
    signs: dict[str, int]
    # The terms of what has to come first, and of what follows.
    order: tuple[frozenset[str], frozenset[str]]
    # The terms of code spans, numbers and proper nouns, which no rewording changes.
    names: frozenset[str]
    words: tuple[str, ...]


def claim_of(sentence: str, *, negated: bool = False) -> Claim:
    """`negated` is for an item under a line such as "Never:"."""
    text, negated = plainer(sentence), negated or _FOREIGN_NEGATION.search(sentence) is not None
    signs: dict[str, int] = {}
    first: set[str] = set()
    then: set[str] = set()
    for clause in map(_Clause, _CLAUSE.split(text)):
        for term, sign in clause.signed(negated):
            signs[term] = sign if signs.get(term, sign) == sign else 0
        first, then = first | clause.first, then | clause.then
    names = {term_of(word) for match in _NAME.findall(text) for word in words("".join(match))}
    order = frozenset(first - then), frozenset(then - first)
    return Claim(signs, order, frozenset(signs.keys() & names), tuple(term_of(word) or word for word in words(text)))


class _Clause:
    def __init__(self, text: str) -> None:
        self._words = [word for part in text.split(",") for word in (*words(part), ",")]
        self.first: set[str] = set()
        self.then: set[str] = set()

    def signed(self, negated: bool) -> Iterator[tuple[str, int]]:
        main, link, condition = self._split()
        signed, is_ban = _signed(main, negated)
        doing, given = {term for term, _ in signed}, set(filter(None, map(term_of, condition)))
        # "Never commit without testing" forbids no commit: it is "test before you commit".
        is_gate = is_ban and link in ("without", "before", "until", "unless")
        if is_gate or link in ("after", "once"):
            self.first, self.then = (doing, given) if is_ban and not is_gate else (given, doing)
        elif link == "before":
            self.first, self.then = doing, given
        yield from ((term, 0 if is_gate else sign) for term, sign in signed)
        yield from ((term, 1 if is_gate else -1 if link == "without" else 0) for term in sorted(given))

    def _split(self) -> tuple[list[str], str, list[str]]:
        """The main clause, the word that brings in its condition, and that condition."""
        found = self._words
        start = next((index for index, word in enumerate(found) if word in _CONDITIONS or word == "without"), None)
        if start is None:
            return found, "", []
        end = found.index(",", start) if start == 0 and found.count(",") > 1 else len(found)
        return found[:start] + found[end:], found[start], found[start + 1 : end]


def _signed(clause: list[str], negated: bool) -> tuple[list[tuple[str, int]], bool]:
    """Each term with its sign, and whether the clause as a whole forbids something."""
    base = sign = -1 if negated and not _NEGATIONS.intersection(clause) else 1
    found: list[tuple[str, int]] = []
    for previous, word in zip(["", *clause], clause, strict=False):
        if word in _BANS or (word in _NEGATIONS and previous in _AUXILIARIES):
            # "Secrets must not be committed" rules out its subject too.
            base = sign = -1
            found = [(term, -1) for term, _ in found]
        elif (
            word == "insteadof"
            or (word == "over" and found)
            or (word in ("not", "never") and found and previous != "do")
        ):
            sign = -base
        elif word in _NEGATIONS:
            base = sign = -1
        elif word in _PREPOSITIONS:
            sign = base
        elif term := term_of(word):
            found.append((term, sign))
    return found, base < 0


def similarity(one: Claim, other: Claim) -> float:
    """From 0 to 1, and 0 unless they say the same."""
    shared = one.signs.keys() & other.signs.keys()
    shorter, longer = sorted((len(one.signs), len(other.signs)))
    # Two shared terms are chance, unless there is little else.
    if len(shared) < (2 if shorter == 2 and longer <= 3 else 3):
        return 0
    if len(shared) < MIN_SHARE_OF_SHORTER * shorter or len(shared) < MIN_SHARE_OF_LONGER * longer:
        return 0
    if _contradict(one, other, shared) or _differ(one, other, shared):
        return 0
    return 2 * len(shared) / (shorter + longer)


def _contradict(one: Claim, other: Claim, shared: set[str]) -> bool:
    if any(one.signs[term] * other.signs[term] < 0 for term in shared):
        return True
    alike = sum(len(mine & theirs) for mine, theirs in zip(one.order, other.order, strict=True))
    swapped = sum(len(mine & theirs) for mine, theirs in zip(one.order, reversed(other.order), strict=True))
    mine, theirs = set(one.words) - set(other.words), set(other.words) - set(one.words)
    return swapped > alike or any({a, b} & mine and {a, b} & theirs for a, b in OPPOSITES)


def _differ(one: Claim, other: Claim, shared: set[str]) -> bool:
    """Whether they have one pattern and two subjects, as "lint with ruff" and "lint with eslint" have."""
    if one.names - shared and other.names - shared:
        return True
    mine, theirs = (
        [term for term, _ in groupby(term if term in shared else "" for term in claim.signs)] for claim in (one, other)
    )
    return len(shared) < _SWAP_TERMS and "" in mine and mine == theirs
