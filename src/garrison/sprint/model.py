"""The record of a sprint, which is all that `resume` and `report` need.

The supervisor changes it in place and saves it after each step. It is the work store's format: add to these fields,
with defaults.
"""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from garrison.processes.confinement import Level
from garrison.processes.keeping import Ending
from garrison.sprint.plan import Plan

# The reason of a sprint, and the problem of a worker, that its user has stopped.
CANCELLED = "It was cancelled."


class SprintState(StrEnum):
    RUNNING = "running"
    # Its supervisor died.
    INTERRUPTED = "interrupted"
    # By a usage limit, or by a failure of the CLI that its user must mend.
    PAUSED = "paused"
    CANCELLED = "cancelled"
    OVER_BUDGET = "over_budget"
    # By its research, or by something in the project that its user must mend.
    BLOCKED = "blocked"
    FAILED = "failed"
    VERIFIED = "verified"


class Phase(StrEnum):
    PREPARE = "prepare"
    RESEARCH = "research"
    WRITE = "write"
    GATE = "gate"
    REVIEW = "review"
    COMMIT = "commit"
    APPLY = "apply"
    DONE = "done"


class Role(StrEnum):
    RESEARCHER = "researcher"
    WRITER = "writer"
    REVIEWER = "reviewer"


class WorkerState(StrEnum):
    RUNNING = "running"
    # It had its turn, with a report or without. `resume` repeats only the others.
    FINISHED = "finished"
    # It had its turn, and the sprint cannot go on from that.
    REJECTED = "rejected"
    STOPPED = "stopped"


class Purpose(StrEnum):
    """Why the supervisor ran a command."""

    SETUP = "setup"
    BASELINE = "baseline"
    # With the copy's source files broken, to show that the tests load them.
    PROBE = "probe"
    CHECK = "check"
    CANDIDATE = "candidate"
    GATE = "gate"
    OLD_CODE = "old_code"
    COMBINATION = "combination"


class Change(Struct, frozen=True):
    """`status` is git's letter: A, D, M or T."""

    status: str
    path: str


class Worker(Struct, kw_only=True):
    """One process of one agent. None is unknown."""

    assignment: str
    # An index into the sprint's tasks.
    task: int
    role: Role
    # With `round`, unique among the finished workers of its task.
    name: str
    round: int
    vendor: str
    # A name among the sprint's worktrees.
    worktree: str
    scratch: str
    started_at: datetime
    confinement: Level | None = None
    state: WorkerState = WorkerState.RUNNING
    # Why it has no report that counts.
    problem: str | None = None
    report: str | None = None
    session: str | None = None
    duration_s: float = 0
    tool_calls: int | None = None
    tokens: int | None = None
    command_s: float | None = None
    requests: int = 0
    first_prompt_tokens: int | None = None
    last_prompt_tokens: int | None = None
    denials: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    ending: Ending | None = None
    # In its worktree, at its end. A writer's `tree` is its task's base with these changes.
    changed: tuple[Change, ...] | None = None
    tree: str | None = None


class Run(Struct, kw_only=True):
    """One command of the supervisor's own, on one tree."""

    id: str
    task: int
    purpose: Purpose
    command: str
    tree: str
    # None until it has ended by itself.
    exit_code: int | None = None
    duration_s: float = 0
    # The failing tests that its output names.
    failures: tuple[str, ...] = ()
    # The files that it made, which git does not ignore, and the tracked ones that it changed.
    made: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    # The artifact with its distilled output.
    output: str | None = None
    receipt: str | None = None
    ending: Ending | None = None


class Verdict(Struct, frozen=True, kw_only=True):
    """On one round of writing: the best try, and what is wrong with it, if anything."""

    writer: str
    tree: str
    objection: str | None = None
    # What the repair is told besides: test output, or the review.
    evidence: str = ""


class Task(Struct, kw_only=True):
    objective: str
    ticket: int | None = None
    ticket_path: str | None = None
    ticket_text: str | None = None
    # The commit that it starts from, and what the sprint had spent by then.
    base: str | None = None
    spent_before: dict[str, float] = {}
    # What each researcher who gets a follow-up is told, and the accepted research as the writer gets it.
    follow_ups: dict[str, str] | None = None
    digests: tuple[str, ...] | None = None
    verdicts: list[Verdict] = []
    commit: str | None = None
    changes: tuple[Change, ...] = ()
    done: bool = False

    @property
    def label(self) -> str:
        return "the task" if self.ticket is None else f"ticket {self.ticket:03}"


class Furnishing(Struct, kw_only=True):
    """A worktree of the sprint that is ready for use."""

    path: str
    # The commit that it was last reset to.
    base: str
    # The tree that its setup ran on, and the snapshot after that. What the setup added belongs to no patch.
    set_up_for: str
    set_up: str
    # What git ignored in it by then.
    ignored: tuple[str, ...] = ()


class Sprint(Struct, kw_only=True):
    """Its id is also the name of its branch."""

    id: str
    plan: Plan
    checkout: str
    # The user's commit, and that with their uncommitted work on top.
    head: str
    base: str
    tasks: list[Task]
    started_at: datetime
    apply: bool = False
    state: SprintState = SprintState.RUNNING
    phase: Phase = Phase.PREPARE
    reason: str | None = None
    # The time under a supervisor.
    wall_s: float = 0
    prepared: bool = False
    # What confines its readers, and why each better level was passed over.
    confinement: Level = Level.NONE
    refusals: tuple[str, ...] = ()
    # Whether breaking the copy's source files changed what the tests did.
    copy_proven: bool = False
    # The last commit of its branch.
    tip: str | None = None
    applied: bool = False
    worktrees: dict[str, Furnishing] = {}
    workers: list[Worker] = []
    runs: list[Run] = []
    # Found along the way, for the report.
    not_checked: list[str] = []
    shared: list[str] = []
    # The machine and the git folder that its paths, its pids and its branch belong to.
    clone: str | None = None


class Halt(Exception):  # noqa: N818 - an outcome, not a fault
    """Ends the sprint short of its patch. The reason says what to do next."""

    def __init__(self, state: SprintState, reason: str) -> None:
        super().__init__(reason)
        self.state, self.reason = state, reason
