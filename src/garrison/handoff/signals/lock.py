"""Logic lock: the same output three times, over a tree that has not changed.

Without tree ids the text has to stand in for them: a result that moves, or a new file or name, shows a change.
"""

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from garrison.handoff.signals.model import Kind, Signal, Turn
from garrison.handoff.signals.reading import PATH, Reading, signal
from garrison.handoff.signals.words import cue, share, terms

REPEATS = 3
# How many different outputs are remembered, which bounds the comparisons per turn.
_MEMORY = 16
_RESPONSE = "Stop retrying. Say what blocks the work, and go on only with a new constraint or a person's word."

# These differ between two runs of the very same thing.
_NOISE = cue(
    r"""
    (?:attempt|try|retry|round|iteration|wave|take|pid)[ :=]{0,2}#?\d+(?: ?(?:of|/) ?\d+)?
    \d+(?:st|nd|rd|th)|second|third|fourth|fifth|(?:one more|another|this) time|attempt\w{0,3}|(?:re)?tr(?:y|ying|ied)
    in \d+\.\d+ ?s|(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:\.\d+)?Z?|0x[0-9a-f]+|hmm+
    """
)
# An agent that goes round in circles looks at the same thing under many verbs.
_LOOKS = cue(r"(?:re-?)?(?:check|look|examin|inspect|review|read|analy[sz]|verify|investigat)(?:e|ing)?")
_PARTICULAR = re.compile(rf"{PATH.pattern}|\d+(?:\.\d+)?|`[^`\n]{{1,200}}`|\b[^\W_]{{1,40}}_\w{{1,80}}")
_STUCK = cue(
    r"""
    (?<!\b0 )(?<!no )(?<!without )(?:fail\w{0,4}|\w{0,40}(?:error|exception)s?)
    still|again|cannot|can't|unable|broken|stuck|timed out|denied|refused
    (?:may|might|could) be|investigat\w{1,3}|unclear|no (?:luck|progress|changes?)
    """
)
_DID = cue(r"\w{3,20}(?<!e)ed|done|made|wrote|rewrote|split")
_ACKNOWLEDGES = terms(
    "ack acknowledged agreed approved good great lgtm look noted received roger sound thanks understood"
)


@dataclass
class _Loop:
    """Turns that say the same."""

    terms: frozenset[str]
    particulars: frozenset[str]
    turns: list[Reading] = field(default_factory=list)
    by_agent: Counter[str] = field(default_factory=Counter)
    waves: set[int] = field(default_factory=set)

    def add(self, reading: Reading) -> None:
        self.turns.append(reading)
        if reading.turn.wave is None:
            self.by_agent[reading.agent] += 1
        else:
            self.waves.add(reading.turn.wave)

    @property
    def locked(self) -> bool:
        # Many agents who each say it once agree. One who keeps saying it, or two who echo each other, are stuck.
        repeats = sum(count - 1 for count in self.by_agent.values())
        return len(self.waves) >= REPEATS or (repeats >= REPEATS - 1 and self.by_agent.total() >= REPEATS)


def detect(task: Reading, readings: Sequence[Reading]) -> Iterator[Signal]:
    loops: deque[_Loop] = deque()
    forgotten: list[_Loop] = []
    last_change: dict[str, int] = {}
    last_done: dict[str, int] = {}
    last_news = last_edit = -1
    for reading in readings:
        if reading.directs:
            continue
        text = _NOISE.sub(" ", reading.text)
        new = _Loop(terms(_LOOKS.sub("look", text)), frozenset(_PARTICULAR.findall(text)))
        stuck = bool(_STUCK.search(text))
        loop = next((loop for loop in loops if _repeats(reading, new, loop, stuck=stuck)), None)
        if loop:
            loops.remove(loop)
            # "All 40 tests pass", after each of somebody else's edits, is about a new tree every time.
            # For a failure that comes back, it takes an edit that names its file.
            if reading.turn.tree is None and (last_edit if stuck else last_news) > loop.turns[-1].index:
                loop = None
        else:
            if new.particulars or (_DID.search(text) and new.terms - _ACKNOWLEDGES):
                last_news = reading.index
            if not stuck and _DID.search(text):
                last_done[reading.agent] = reading.index
                last_edit = reading.index if PATH.search(text) else last_edit
            if reading.proofs or (reading.turn.tree and not stuck):
                last_change[reading.agent] = reading.index
        if not _says_enough(reading, new, stuck=stuck):
            continue
        loop = loop or new
        loop.add(reading)
        loops.appendleft(loop)
        if len(loops) > _MEMORY:
            forgotten.append(loops.pop())
    trees = {reading.agent: reading.turn.tree for reading in readings if not reading.turn.is_brief}
    for loop in (*forgotten, *reversed(loops)):
        last = loop.turns[-1]
        moved_on = last_change.get(last.agent, -1) > last.index or trees[last.agent] != last.turn.tree
        # A word that it is done ends a wait. A failure that kept coming back takes evidence.
        finished = last_done.get(last.agent, -1) > last.index and not _STUCK.search(last.text)
        if loop.locked and not (moved_on or finished):
            tree = "the tree did not change" if last.turn.tree else "nothing in it shows a change"
            noticed = f"Nearly the same output came {len(loop.turns)} times, and {tree}."
            yield signal(Kind.LOGIC_LOCK, loop.turns, noticed, _RESPONSE)


def _facts(turn: Turn) -> object:
    return turn.tree, turn.claims, turn.cited, turn.quotes


def _says_enough(reading: Reading, output: _Loop, *, stuck: bool) -> bool:
    """An acknowledgement, or a short word that something was done, may come any number of times."""
    needed = 1 if stuck or reading.turn.tree else 4 if _DID.search(reading.text) or reading.proofs else 2
    return len(output.terms - _ACKNOWLEDGES) >= needed


def _repeats(reading: Reading, output: _Loop, loop: _Loop, *, stuck: bool) -> bool:
    last = loop.turns[-1].turn
    if _facts(last) != _facts(reading.turn) or not output.particulars <= loop.particulars:
        return False
    # One word is all that tells "Migrated orders" from "Migrated users", so a report of success must add none.
    needed = 0.7 if stuck or reading.turn.tree else 0.95
    return share(output.terms, loop.terms) >= needed and share(loop.terms, output.terms) >= 0.6
