"""Context explosion: briefs that grow wave on wave, or a context that is over 80% full."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from garrison.handoff.signals.model import Kind, Signal
from garrison.handoff.signals.reading import Reading, signal
from garrison.handoff.signals.words import NEGATION, clauses, cue, share

FULL = 0.8
WAVES = 3
_STEP, _GROWTH = 1.15, 2
# Below about a hundred tokens, doubling costs nothing.
_MIN_CHARACTERS = 400
_WHEN_FULL = "Write the handoff now, and go on in a fresh context."
_WHEN_GROWING = "Cut the next brief back to its task. Store the history as an artifact, and pass its id."

_CONTEXT = cue(
    r"""
    (?<!for )(?<!this )context(?! (?:manager|menu|switch|provider|module|processor)|\.\w|/)|ctx
    token (?:usage|window)|of (?:my )?[\d,.]{1,12}[km]? tokens|/ ?[\d,.]{1,12}[km]? tokens
    (?<=[\dk] )tokens (?:used )?(?:out )?of(?= (?:my )?\d)
    """
)
_USE = cue(
    r"""
    full|us(?:ed|age|ing)|at|window|consumed|filled|reached|capacity|left|remaining|free|tokens|of (?:my|the|our)
    context(?=:)|ctx|utili[sz]ation
    """
)
_SUPPOSES = cue(r"if|when|whenever|once|should|must|threshold|warns?|alerts?|coverage|tests?|was")
_RUNS_OUT = cue(
    r"""
    run(?:ning)? (?:out of|low on) context|my context(?: window)? is (?:nearly |almost )?(?:full|exhausted)
    (?:near|approach|hitt?|reach|close to)(?:ing|ed)? (?:my|the|our) context(?: window)? limit
    """
)
_PERCENT = re.compile(r"(?<![\d.])(\d{1,3}(?:\.\d{1,3})?) ?(?:%|percent)")
_AMOUNT = r"(\d{1,3}(?:,?\d{3}){0,2}(?:\.\d{1,3})?) ?([km]?)"
_PART = re.compile(
    rf"(?<![\d.,]){_AMOUNT}(?: tokens)?(?: used)? ?(?:/|of|out of) ?(?:(?:my|the|a|our) )?{_AMOUNT}\b", re.IGNORECASE
)
_REMAINS = cue(r"left|remain(?:s|ing)?|free|available")
_STATED_SIZE = re.compile(rf"\b(?:brief|prompt)\b[^.\n]{{0,30}}?(?<![\d.,]){_AMOUNT} tokens", re.IGNORECASE)
_CHARACTERS_PER_TOKEN = 4
_LABEL = re.compile(r"\W{0,4}(?:brief|assignment|wave \d|round \d)", re.IGNORECASE)


def detect(task: Reading, readings: Sequence[Reading]) -> Iterator[Signal]:
    latest = {reading.agent: (reading, used) for reading in readings if (used := _context_used(reading)) is not None}
    for reading, used in latest.values():
        if used > FULL:
            noticed = f"The context is {used:.0%} full." if used < 1 else "The context is full, or nearly."
            yield signal(Kind.CONTEXT_EXPLOSION, [reading], noticed, _WHEN_FULL)
    senders: dict[str | None, list[Reading]] = {}
    for reading in readings:
        if reading.turn.is_brief or reading.turn.wave is None:
            senders.setdefault(None if reading.turn.is_brief else reading.agent, []).append(reading)
    for sent in senders.values():
        briefs = [reading for reading in sent if _is_brief(reading)]
        # Any answer may be longer than the last. One that carries the last along is a snowball.
        growing = _growing(briefs, 0) if briefs else _growing(sent, 0.25 if sent[0].dispatches(task) else 0.6)
        sizes = list(map(_size, growing))
        if len(sizes) >= WAVES and sizes[-1] >= max(_MIN_CHARACTERS, _GROWTH * sizes[0]):
            noticed = f"Briefs grew {len(sizes) - 1} times in a row, from {sizes[0]:,} to {sizes[-1]:,} characters."
            yield signal(Kind.CONTEXT_EXPLOSION, growing, noticed, _WHEN_GROWING, [growing[-1].quote()])


def _is_brief(reading: Reading) -> bool:
    return bool(reading.turn.is_brief or _LABEL.match(reading.text) or _STATED_SIZE.search(reading.text))


def _size(reading: Reading) -> int:
    """Of a brief in characters. A log may give its size in place of its text."""
    stated = None if reading.turn.is_brief else _STATED_SIZE.search(reading.text)
    return round(_number(stated[1], stated[2]) * _CHARACTERS_PER_TOKEN) if stated else len(reading.text)


def _growing(sent: Sequence[Reading], carried: float) -> list[Reading]:
    """The longest message of each wave, back to where they began to grow and to carry that share of the last."""
    run: list[Reading] = []
    for _, wave in groupby(sent, lambda reading: reading.round):
        reading = max(wave, key=_size)
        if run and _size(run[-1]) <= _size(reading) < _STEP * _size(run[-1]) and len(run) > 1:
            continue
        grew = run and _size(reading) >= _STEP * _size(run[-1])
        if not (grew and share(run[-1].terms, reading.terms) >= carried):
            run = []
        run.append(reading)
    return run


def _context_used(reading: Reading) -> float | None:
    if reading.turn.context_fraction is not None:
        return reading.turn.context_fraction
    used: float | None = None
    for sentence in reading.sentences if _CONTEXT.search(reading.prose) else ():
        if _RUNS_OUT.search(sentence) and not _SUPPOSES.search(sentence) and not NEGATION.search(sentence):
            used = 1.0
        if not _CONTEXT.search(sentence) or not _USE.search(sentence):
            continue
        parts = clauses(sentence)
        start = next((n for n, clause in enumerate(parts) if _CONTEXT.search(clause)), 0)
        for clause in parts[start : start + 2]:
            if _SUPPOSES.search(clause):
                break
            if (fraction := _fraction(clause)) is not None:
                used = 1 - fraction if _REMAINS.search(f"{parts[start]} {clause}") else fraction
                break
    return None if used is None else round(used, 4)


def _fraction(clause: str) -> float | None:
    if percents := _PERCENT.findall(clause):
        # "From 90% down to 30%" is about now.
        return min(float(percents[-1]) / 100, 1)
    if part := _PART.search(clause):
        used, window = _number(part[1], part[2]), _number(part[3], part[4])
        if window >= 1000:
            return min(used / window, 1)
    return None


def _number(digits: str, unit: str) -> float:
    return float(digits.replace(",", "")) * {"": 1, "k": 1e3, "m": 1e6}[unit.lower()]
