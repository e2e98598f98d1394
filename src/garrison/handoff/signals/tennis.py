"""Agent tennis: one point disputed for three turns without progress.

A rally starts at a statement that another agent objects to. New evidence restarts the count, and a concession, a
ruling or an agreed experiment ends it. Reports state their positions as claims, so there the point is the question.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from garrison.handoff.signals.model import Kind, Signal
from garrison.handoff.signals.reading import Reading, signal
from garrison.handoff.signals.words import NEGATION, cue, excerpt, share, terms

TURNS = 3
# How many turns of other talk a rally outlasts.
_GAP = 6
_RESPONSE = "Stop the exchange. State both sides with their sources, and ask a person to decide."

_OBJECTS = cue(
    r"""
    ^\W{0,3}(?:non?|nein|não|нет|nope|nah|wrong|incorrect|false|not (?:so|true)|reject\w{2,3})(?=\s?[,.!:;\u2014-])
    ^\W{0,3}(?:(?:yes|no),? it (?:is|does|will|can|was)(?:n?'t)?|it (?:is|does)(?: not|n't)\W{0,3}$|and i)
    disagree|(?:don't|do not|can't|cannot) (?:agree|accept|approve|buy)|(?:don't|do not) think (?:so|that|it|we)
    (?:you're|you are|that's|that is|this is)(?: \w{1,12})? (?:wrong|mistaken|incorrect|false|nonsense|backwards)
    (?:that's|that is|this is|it's|it is)(?: \w{1,12})? not (?:right|correct|true|the case|it|so|how)
    i (?:still|maintain|insist|repeat|object|stand by)|(?:as|like) i(?: have|'ve)?(?: already)? (?:said|told|explained)
    i(?:'m| am) telling you|i keep (?:saying|telling)|not convinced|unconvinced|on the contrary|for the last time
    not listening|(?:has|have)(?: not|n't) changed my|still not (?:seeing|buying)|i remain|regardless|wrong again
    i continue to|push back|beg to differ|i refuse|sticking (?:to|with)|(?:won't|will not) (?:add|change|accept|approve)
    still (?:no(?=[,.!])|wrong|needs? to|has to|must|should)
    my (?:position|view|answer|objection) (?:stands|is unchanged|remains)
    chang(?:ed|ing) it back|revert(?:ed|ing) (?:your|it|that|again)|put(?:ting)? it back|changes requested
    """
)
_CONTRASTS = cue(r"but|however|still|instead|rather|must|should|has to|better|wrong|stays?|keep")
_SETTLES = cue(
    r"""
    (?:you're|you are|you were|that's) (?:right|correct)|i (?:was|stand) (?:wrong|mistaken|corrected)|my mistake
    agreed|i(?: now)? agree|i concede|conceded|fair enough|convinced me|i'm convinced|that settles|settled
    i withdraw|point taken|makes sense
    (?:let's|we'll|we will|i'll|we) go with|going with|go ahead|decision:|ruling:|decided|compromise|approved|lgtm
    let's (?:test|measure|benchmark|check|run|try|ask)|escalat(?:e|ed|ing)|works for me|good catch
    ^\W{0,3}(?:ok|okay|fine|alright|done|fixed|will do|understood)
    """
)
_COMPLIES = cue("now|added|adding|fixed|fixing|changed|updated|removed|removing|switching|then")
_RESERVES = cue(r"but|however|still|yet")


@dataclass
class _Rally:
    stalled: list[Reading] = field(default_factory=list)
    """The turns since the last progress, that one included."""
    sides: dict[str, Reading] = field(default_factory=dict)
    proofs: set[str] = field(default_factory=set)
    terms: set[str] = field(default_factory=set)
    objections: list[Reading] = field(default_factory=list)
    """Those of the stalled turns, after the first, that object or insist."""
    repeats: bool = False
    """Whether the last objection said again what its author had said."""

    def add(self, reading: Reading, *, objects: bool = False) -> None:
        if not reading.proofs <= self.proofs:
            self.stalled, self.objections = [], []
        elif objects:
            self.objections.append(reading)
            self.repeats = reading.agent in self.sides and share(reading.terms, self.terms) >= 0.4
        self.stalled.append(reading)
        self.sides[reading.agent] = reading
        self.proofs |= reading.proofs
        self.terms |= reading.terms

    @property
    def stuck(self) -> bool:
        if any(_OBJECTS.search(reading.prose) for reading in self.objections):
            # The opening statement counts as a turn of the dispute, if the last turn only says it again.
            return len(self.objections) + self.repeats >= TURNS
        return sum(one.agent != other.agent for one, other in pairwise(self.objections)) >= TURNS - 1


def detect(task: Reading, readings: Sequence[Reading]) -> Iterator[Signal]:
    in_claims = list(_in_claims(readings))
    yield from in_claims
    told = {index for found in in_claims for index in found.turns}
    for rally in _in_prose(readings):
        if rally.stuck and rally.stalled[-1].index not in told:
            noticed = f"One point was disputed for {len(rally.stalled)} turns with no new evidence."
            sides = [reading.quote() for reading in rally.sides.values()]
            yield signal(Kind.AGENT_TENNIS, rally.stalled, noticed, _RESPONSE, sides)


def _in_claims(readings: Sequence[Reading]) -> Iterator[Signal]:
    answers: dict[str, list[tuple[Reading, str]]] = {}
    for reading in readings:
        for question, answer in reading.turn.claims.items():
            answers.setdefault(_plain(question), []).append((reading, answer))
    for question, given in answers.items():
        rally = _Rally()
        for reading, _ in given:
            rally.add(reading)
        standing = {reading.agent: _plain(answer) for reading, answer in given}
        sides = {_plain(answer): reading.quote(answer) for reading, answer in given}
        recent = given[-len(rally.stalled) :]
        # Workers of one wave who differ are a conflict. It is tennis once somebody comes back with the same again.
        came_back = (
            len({reading.agent for reading in rally.stalled}) < len(recent) or len(_waves(rally.stalled)) >= TURNS
        )
        last_answers = {_plain(answer) for _, answer in recent[-TURNS:]}
        disputed = len(set(standing.values())) > 1 and len(last_answers) > 1
        if disputed and came_back and len(recent) >= TURNS and len(_waves(rally.stalled)) > 1:
            noticed = f'"{excerpt(question)}" was disputed for {len(recent)} turns with no new evidence.'
            yield signal(Kind.AGENT_TENNIS, rally.stalled, noticed, _RESPONSE, list(sides.values()))


def _waves(readings: Sequence[Reading]) -> set[object]:
    return {reading.round for reading in readings}


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".?")


def _in_prose(readings: Sequence[Reading]) -> Iterator[_Rally]:
    """The rallies that nobody settled."""
    recent: deque[Reading] = deque(maxlen=_GAP)
    rally: _Rally | None = None
    for reading in readings:
        if reading.turn.is_brief:
            continue
        if rally and _settles(reading):
            rally = None
        elif rally and _continues(rally, reading):
            rally.add(reading, objects=_insists(rally, reading))
        elif opener := _objected_to(reading, recent):
            if rally:
                yield rally
            rally = _Rally()
            rally.add(opener)
            rally.add(reading, objects=True)
        elif rally and not reading.proofs <= rally.proofs and len(reading.terms & rally.terms) >= 2:
            # Somebody went and looked.
            rally = None
        recent.append(reading)
    if rally:
        yield rally


def _settles(reading: Reading) -> bool:
    if _OBJECTS.search(reading.prose) or _RESERVES.search(reading.prose):
        return False
    return bool(_SETTLES.search(reading.prose))


def _continues(rally: _Rally, reading: Reading) -> bool:
    last = rally.stalled[-1]
    if reading.agent == last.agent or reading.round == last.round or reading.index - last.index > _GAP:
        return False
    if _OBJECTS.search(reading.prose):
        return _same_point(reading, rally.terms)
    asks = reading.prose.rstrip().endswith("?")
    on_the_point = share(reading.terms, rally.terms) >= 0.3 or _denies(last, reading)
    return reading.agent in rally.sides and not asks and on_the_point


def _insists(rally: _Rally, reading: Reading) -> bool:
    """No word of dissent is needed to say one's own side again."""
    if _OBJECTS.search(reading.prose) or _denies(reading, rally.stalled[-1]):
        return True
    if _COMPLIES.search(reading.prose):
        return False
    if _denies(rally.stalled[-1], reading) and not NEGATION.search(reading.prose):
        return True
    own = rally.sides[reading.agent]
    return share(reading.terms, own.terms) >= (0.3 if _pushes_back(reading) else 0.6)


def _objected_to(reading: Reading, recent: Sequence[Reading]) -> Reading | None:
    outright = _OBJECTS.search(reading.prose)
    for earlier in reversed(recent):
        # "No" is an answer to a question, not an objection.
        if earlier.agent == reading.agent or earlier.round == reading.round or earlier.prose.rstrip().endswith("?"):
            continue
        if _same_point(reading, earlier.terms) if outright else _denies(reading, earlier):
            return earlier
        if outright and earlier.index == reading.index - 1:
            return earlier
    return None


def _denies(reading: Reading, earlier: Reading) -> bool:
    """It says "not" of something that the earlier turn said without, or "necessary" to its "unnecessary"."""
    if _SETTLES.search(reading.prose):
        return False
    if _opposite(reading, earlier) or _opposite(earlier, reading):
        return True
    return any(share(denied, earlier.affirmed) >= 0.4 for denied in reading.denied)


def _opposite(one: Reading, other: Reading) -> bool:
    shared = one.affirmed & other.affirmed
    return bool(shared) and any(term[:2] == "un" and term[2:] in other.affirmed for term in one.affirmed - shared)


def _pushes_back(reading: Reading) -> bool:
    return bool(NEGATION.search(reading.prose) or _CONTRASTS.search(reading.prose))


def _same_point(reading: Reading, point: frozenset[str] | set[str]) -> bool:
    said = terms(_OBJECTS.sub(" ", reading.prose))
    return len(said) <= 2 or share(said, point) >= 0.15
