"""What is handed in, and what is stored. These fields are the work store's format: add to them, with defaults."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct

from garrison.handoff.wording import gist
from garrison.world.terms import WaveState

NEW = " (new)"
MAX_ITEMS = 200
MAX_QUOTE_CHARS = 2_000
Texts = Annotated[tuple[str, ...], Meta(max_length=MAX_ITEMS)]


class Brief(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One job for one agent. `scope` holds paths from the repository's root; end one that is to be made in " (new)"."""

    agent: Annotated[str, Meta(max_length=100)]
    task: str
    scope: Texts
    inputs: Texts = ()
    decisions: Texts = ()
    must_not: Texts = ()
    output_format: str
    max_turns: Annotated[int, Meta(ge=1, le=100_000)] | None = None
    tools: Texts = ()
    # Its job is to edit its scope.
    writes: bool = False

    @property
    def paths(self) -> tuple[str, ...]:
        """The scope without its marks."""
        return tuple(entry.removesuffix(NEW) for entry in self.scope)

    @property
    def writable(self) -> tuple[str, ...]:
        """The paths that the agent itself is meant to change."""
        return tuple(entry.removesuffix(NEW) for entry in self.scope if self.writes or entry.endswith(NEW))

    @property
    def question(self) -> tuple[str, str, frozenset[str]]:
        """Equal for briefs that ask the same agent the same thing about the same files."""
        return self.agent, gist(self.task), frozenset(self.paths)

    @property
    def statements(self) -> tuple[str, ...]:
        """All that its author wrote in words."""
        return self.task, *self.inputs, *self.decisions, *self.must_not, self.output_format


class Location(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A path from the repository's root, and the words that stand there."""

    path: str
    line: Annotated[int, Meta(ge=1, le=2**31)] | None = None
    quote: Annotated[str, Meta(max_length=MAX_QUOTE_CHARS)]

    @property
    def label(self) -> str:
        """As in `src/cart.py:12`."""
        return f"{self.path}:{self.line}" if self.line else self.path


class Finding(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Something seen, where, what follows from it, and what is still open."""

    observation: str
    location: Location
    consequence: str | None = None
    unresolved: str | None = None


class StatedTest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The result of a command that was run with `garrison gate run`."""

    command: str
    passed: bool


class Report(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An agent's answer. `findings` come most important first; `claims` maps a question to its short answer."""

    status: Literal["complete", "partial", "failed"]
    summary: str
    chain_notes: tuple[str, ...] = ()
    claims: Annotated[dict[str, str | bool | int | float], Meta(max_length=MAX_ITEMS)] = {}
    confidence: Literal["low", "medium", "high"] | None = None
    findings: Annotated[tuple[Finding, ...], Meta(max_length=MAX_ITEMS)] = ()
    tests: Annotated[tuple[StatedTest, ...], Meta(max_length=MAX_ITEMS)] = ()
    # How full the agent's context is, by its own word.
    context_fraction: Annotated[float, Meta(ge=0, le=1)] | None = None

    @property
    def cited(self) -> tuple[str, ...]:
        """The files that its findings are about."""
        return tuple(dict.fromkeys(finding.location.path for finding in self.findings))


class State(StrEnum):
    """Where an assignment is."""

    OPEN = "open"
    REPORTED = "reported"
    CANCELLED = "cancelled"
    SUPERSEDED = "superseded"


class Status(StrEnum):
    """The verdict on an assignment. Of several that apply, the first here is given."""

    CANCELLED = "CANCELLED"
    SUPERSEDED = "SUPERSEDED"
    PENDING = "PENDING"
    STALE = "STALE"
    CONFLICT = "CONFLICT"
    BLOCKED = "BLOCKED"
    UNVERIFIED = "UNVERIFIED"
    FAILED = "FAILED"
    PARTIAL = "PARTIAL"
    COMPLETE = "COMPLETE"


class Sketch(Struct, frozen=True, kw_only=True):
    """A snapshot, as a committed tree and the mode and object id of each path that differs from it."""

    base: str
    edits: dict[str, str]


class Assignment(Struct, frozen=True, kw_only=True):
    """A brief that was dispatched, with the snapshot (`tree`) of its worktree at that moment."""

    id: str
    wave: str
    # 1, or one more than the latest round of its wave that had reported. One round works side by side.
    round: int
    brief: Brief
    # What the agent is given, and an estimate of its size.
    text: str
    tokens: int
    warnings: tuple[str, ...] = ()
    worktree: str
    directory: str
    tree: str
    at: datetime
    state: State = State.OPEN
    # The id of the report that counts.
    report: str | None = None
    replaces: str | None = None
    # Decisions of the briefs that it replaces, which no longer hold.
    dropped_decisions: tuple[str, ...] = ()
    replaced_by: str | None = None
    # Why it was cancelled or superseded.
    reason: str | None = None
    # What `accept` said last, which an edit since may have undone.
    verdict: Status | None = None
    # The machine and the git folder that `worktree` belongs to.
    clone: str | None = None
    # Only on a shared ledger.
    sketch: Sketch | None = None

    @property
    def standing(self) -> bool:
        """It is neither cancelled nor superseded."""
        return self.state in (State.OPEN, State.REPORTED)

    def is_in(self, clone: str | None, worktree: str) -> bool:
        """Whether it was dispatched there. Two machines may have the same path."""
        return self.worktree == worktree and (self.clone == clone or None in (self.clone, clone))


class Submission(Struct, frozen=True, kw_only=True):
    """A stored report, cut to the limits. The artifact of the same id holds all of it."""

    id: str
    assignment: str
    report: Report
    marker: str
    at: datetime
    # What was cut, in words.
    overflow: str | None = None
    # Why it is only history, if it is.
    late: str | None = None
    # None if the worktree could not be read.
    tree: str | None
    # What differed from the dispatch by then: within the scope or cited, and, for a writer, anywhere else.
    changed: tuple[str, ...] = ()
    changed_elsewhere: tuple[str, ...] = ()
    sketch: Sketch | None = None
    # False if it came from another clone, whose files could not be compared with the dispatch.
    compared: bool = True


Reported = tuple[Assignment, Submission]


class WaveSignal(Struct, frozen=True, kw_only=True):
    """A heuristic's suspicion about the reports of some assignments, and what to do about it."""

    kind: str
    agents: tuple[str, ...]
    assignments: tuple[str, ...]
    evidence: tuple[str, ...]
    response: str


class Stop(Struct, frozen=True, kw_only=True):
    """Why a wave dispatches nothing. `note` is the id of the escape note."""

    signals: tuple[WaveSignal, ...]
    note: str
    at: datetime


class Reopening(Struct, frozen=True, kw_only=True):
    """The end of a stop: by a new constraint, or by a person."""

    constraint: str | None
    person: str | None
    # The reports up to then, which cannot stop the wave again.
    settled: tuple[str, ...]
    at: datetime


class Wave(Struct, frozen=True, kw_only=True):
    """Assignments that are launched together, and merged once."""

    id: str
    goal: str | None = None
    # Made for briefs that named no wave.
    automatic: bool = False
    at: datetime
    stop: Stop | None = None
    reopenings: tuple[Reopening, ...] = ()
    replaced_by: str | None = None
    merged_at: datetime | None = None
    # The id of the artifact that holds the merged digests.
    merge: str | None = None

    @property
    def closed(self) -> bool:
        return self.merged_at is not None or self.replaced_by is not None

    def state(self, members: Sequence[Assignment]) -> WaveState:
        if self.closed:
            return WaveState.SUPERSEDED if self.replaced_by else WaveState.MERGED
        if self.stop:
            return WaveState.STOPPED
        is_all_in = members and all(member.state is not State.OPEN for member in members)
        return WaveState.READY if is_all_in else WaveState.WAITING


class Artifact(Struct, frozen=True, kw_only=True):
    """The summary view of a stored text."""

    id: str
    kind: Literal["text", "report", "debug_log", "escape_note", "merge"]
    title: str
    summary: str
    chars: int
    lines: int
    # An estimate.
    tokens: int
    assignment: str | None = None
    at: datetime


class Receipt(Struct, frozen=True, kw_only=True):
    """One run of a command, and the snapshots before (`tree`) and after it."""

    id: str
    command: tuple[str, ...]
    # Where it ran, from the root of the worktree.
    directory: str
    exit_code: int
    at: datetime
    duration_s: float
    tree: str
    tree_after: str
    # The first few files that changed while it ran.
    changed: tuple[str, ...] = ()
    live: bool = False
    # The id of the artifact that holds a live run's debug log.
    log: str | None = None

    @property
    def passed(self) -> bool:
        """It exited with 0, on a tree that stood still."""
        return self.exit_code == 0 and self.tree == self.tree_after
