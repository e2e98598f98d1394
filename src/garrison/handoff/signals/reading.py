"""A turn, read once for all the detectors."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from garrison.handoff.signals.model import Kind, Signal, Turn
from garrison.handoff.signals.words import NEGATION, clauses, cue, excerpt, sentences, terms

_PEOPLE = frozenset({"user", "human", "person", "owner", "operator", "maintainer"})
_LEADS = cue("orchestrator|lead|parent|coordinator|supervisor|manager|planner|dispatcher")
_MAX_QUOTED_TURNS = 4

# What a turn quotes is not what it says.
_QUOTED = re.compile(r'```.*?(?:```|\Z)|^>[^\n]*|"[^"\n]{12,400}"|“[^“”\n]{12,400}”', re.DOTALL | re.MULTILINE)
_FILE = r"[\w-]{2,80}(?:\.[\w-]{1,20}){0,3}\.[a-z]{1,5}"
PATH = re.compile(rf"(?<![\w./:-])(?:/?(?:[\w.-]{{1,80}}/){{1,12}}(?:[\w.-]{{0,80}}\w)?|{_FILE})(?![\w(])")
_DENIAL = cue(r"not|never|cannot|\w{2,6}n't|no need|(?:is|are|has|have) no")
_PROOF = cue(
    r"""
    [\w-]{1,80}\.[a-z]{1,5}(?::|#L)\d+
    lines? \d+
    \d[\d,]{0,12}(?: \w{1,20}){0,2} (?:pass(?:ed|es|ing)?|fail(?:ed|s|ing|ures?)?|errors?|warnings?|matches|hits)
    \d+ ?(?:/|of|out of) ?\d+
    exit(?:ed|s)?(?: with)?(?: code| status)? \d+
    (?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])[0-9a-f]{7,40}
    \d{1,3}(?:,\d{3}){1,3} (?!tokens)\w{2,20}
    (?:RFC|CVE)[ -]?\d+
    https?://\S{1,200}
    """
)
_OBSERVED = cue(
    r"""
    ran|re-?ran|measured|reproduce[ds]|profiled|benchmark(?:ed|s)?|bisect(?:ed)?|traced|grepp?(?:ed)?|counted|timed
    shows?|showed|prints?|printed|returned|reports?|reported|says|logged|output|took|dropped|fell|rose|went from
    """
)
_DETAIL = re.compile(
    r'(?<![\w.])(?!100 ?%)\d+(?:\.\d+)?|`[^`\n]{1,200}`|"[^"\n]{4,200}"|\b\w{1,40}(?:Error|Exception)\b'
)
# A line of code, as opposed to a name.
_CODE = re.compile(r"(?<!\w)`\w[^`\n =(]{0,80}(?:[ =]|\((?!\)))[^`\n]{1,200}`")
_PASTED = re.compile(r"```(.*?)(?:```|\Z)|^\$ ([^\n]+)", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Reading:
    index: int
    turn: Turn

    @property
    def agent(self) -> str:
        return self.turn.agent

    @property
    def directs(self) -> bool:
        """It sets work, as a brief or a person does, and does none."""
        return self.turn.is_brief or self.agent.casefold() in _PEOPLE

    def dispatches(self, task: "Reading") -> bool:
        """It comes from somebody who hands out work, though they may do some too."""
        return self.directs or self.agent == task.agent or bool(_LEADS.search(self.agent))

    @property
    def round(self) -> tuple[str, int]:
        """The same for turns that were written side by side."""
        return ("turn", self.index) if self.turn.wave is None else ("wave", self.turn.wave)

    @cached_property
    def text(self) -> str:
        return self.turn.text.replace("\u2019", "'").replace("**", "")

    @cached_property
    def prose(self) -> str:
        """The text in its author's own voice."""
        return _QUOTED.sub(" ", self.text)

    @cached_property
    def sentences(self) -> list[str]:
        return sentences(self.prose)

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms(self.text)

    @cached_property
    def clauses(self) -> list[str]:
        return [clause for sentence in self.sentences for clause in clauses(sentence)]

    @cached_property
    def affirmed(self) -> frozenset[str]:
        """The terms of the clauses that have no "not"."""
        return terms(" ".join(clause for clause in self.clauses if not NEGATION.search(clause)))

    @cached_property
    def denied(self) -> list[frozenset[str]]:
        """The terms of each clause that denies something. "None failed" only reports."""
        return [terms(clause) for clause in self.clauses if _DENIAL.search(clause)]

    @cached_property
    def proofs(self) -> frozenset[str]:
        """What someone else could check: locations, results, pasted output, and the details of an observation."""
        found = {*_PROOF.findall(self.text), *self.turn.cited, *self.turn.quotes}
        found.update(block or command for block, command in _PASTED.findall(self.text))
        for sentence in sentences(self.text):
            if _OBSERVED.search(sentence):
                found.update(_DETAIL.findall(sentence))
            elif (code := _CODE.findall(sentence)) and PATH.search(_CODE.sub("", sentence)):
                found.update(code)
        return frozenset(found)

    def quote(self, part: str | None = None) -> str:
        return f"{excerpt(self.agent)}: {excerpt(part or self.text)}"


def signal(kind: Kind, shown_by: Sequence[Reading], noticed: str, response: str, quotes: Sequence[str] = ()) -> Signal:
    """A signal that quotes the last few turns that show it, unless given better `quotes`."""
    quotes = quotes or [reading.quote() for reading in shown_by[-_MAX_QUOTED_TURNS:]]
    agents = tuple(dict.fromkeys(reading.agent for reading in shown_by))
    evidence = (noticed, *dict.fromkeys(quotes[-_MAX_QUOTED_TURNS:]))
    return Signal(kind, agents, evidence, response, tuple(reading.index for reading in shown_by))
