"""What the detectors read, and what they answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Kind(StrEnum):
    AGENT_TENNIS = "agent_tennis"
    POLITENESS_SPIRAL = "politeness_spiral"
    LOGIC_LOCK = "logic_lock"
    CONFIDENCE_MASKING = "confidence_masking"
    RECENCY_DRIFT = "recency_drift"
    CONTEXT_BLEED = "context_bleed"
    CONTEXT_EXPLOSION = "context_explosion"
    CONTEXT_DRIFT = "context_drift"


@dataclass(frozen=True)
class Turn:
    """One message, brief or report. A fact that is given outweighs whatever the text suggests about it."""

    agent: str
    """Who speaks; for a brief, who sends it."""
    text: str
    is_brief: bool = False
    wave: int | None = None
    """Counts up. Turns of one wave were written side by side, so none of them answers or repeats another."""
    task: str | None = None
    """The question of this turn's own assignment, where that is not the task of the whole conversation."""
    tree: str | None = None
    """The git tree id of the worktree when the turn ended."""
    confidence: str | None = None
    """`low`, `medium` or `high`."""
    evidence: int | None = None
    """How many located findings, receipts and the like came with it."""
    claims: Mapping[str, str] = field(default_factory=dict)
    """Its answer to each question."""
    scope: tuple[str, ...] = ()
    """The files and folders that it was given, from the root of the repository."""
    touched: tuple[str, ...] = ()
    """The files that it changed."""
    cited: tuple[str, ...] = ()
    """The files that its findings are about."""
    quotes: tuple[str, ...] = ()
    """What its findings quote. A new one is new evidence, even from a file that was cited before."""
    context_fraction: float | None = None
    """How full its agent's context is, from 0 to 1."""
    superseded: tuple[str, ...] = ()
    """Decisions that had been replaced before it was written."""
    decisions: tuple[str, ...] = ()
    """Decisions that were in force when it was written."""


@dataclass(frozen=True)
class Signal:
    """A suspicion, not a verdict: show the evidence to whoever decides."""

    kind: Kind
    agents: tuple[str, ...]
    evidence: tuple[str, ...]
    """Short lines: what was noticed, then who said what."""
    response: str
    """What to do about it."""
    turns: tuple[int, ...] = ()
    """Where it shows, as indexes into the turns that `detect` was given."""
