"""Everything that a sensor may tell the reducer.

This is the privacy boundary. The fields are ids, times, paths, counts and words of our own, so
prompts, prose, titles, diffs, command arguments and environments have nothing to travel in.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from garrison.world.load import Load
from garrison.world.quota import Quota
from garrison.world.terms import (
    Activity,
    BatchState,
    ConnectorState,
    Contact,
    Evidence,
    Health,
    Need,
    Outcome,
    Silence,
    ToolKind,
)
from garrison.world.waves import Wave


@dataclass(frozen=True)
class Process:
    """A pid is reused, so a process is its pid plus `start`, the system's exact mark of when it began."""

    pid: int
    start: str | None = None
    started_at: datetime | None = None
    # Its controlling terminal, as `ps` names it. No part of its identity, since a process can lose it.
    terminal: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Fact:
    """Something about one session. A session's facts arrive in order; different sessions' need not."""

    session: str
    at: datetime


class Record(Fact):
    """A fact from the session's own transcript, so also a sign of life. Alone, it says only that."""


@dataclass(frozen=True)
class SessionOpened(Record):
    """Comes first, and again whenever the transcript is read anew from its start."""

    vendor: str
    cwd: str | None
    parent_id: str | None = None
    role: str | None = None
    branch: str | None = None


@dataclass(frozen=True)
class DirectoryChanged(Record):
    cwd: str


@dataclass(frozen=True)
class FolderVisited(Record):
    """The session works here for now. Its `cwd` stays, but this may be another worktree."""

    folder: str


class RecordsSkipped(Record):
    """The middle of a long transcript went unread."""


@dataclass(frozen=True)
class ModelUsed(Record):
    model: str
    assumed_window: int | None = None


@dataclass(frozen=True)
class WindowReported(Record):
    tokens: int
    assumed: bool = False


@dataclass(frozen=True)
class ContextMeasured(Record):
    """The last request's prompt, cache included. None: the last number no longer holds."""

    tokens: int | None


class Compacted(Record):
    pass


class TurnStarted(Record):
    pass


@dataclass(frozen=True)
class TurnEnded(Record):
    outcome: Outcome


@dataclass(frozen=True)
class ToolStarted(Record):
    call_id: str
    kind: ToolKind
    # The call commits, or writes the handoff.
    closes_out: bool = False


@dataclass(frozen=True)
class ToolFinished(Record):
    call_id: str


@dataclass(frozen=True)
class ConnectorHeard(Record):
    """`server` is an MCP server's name, as the vendor spells it."""

    server: str
    contact: Contact


@dataclass(frozen=True)
class FileEdited(Record):
    """`path` is as the agent named it. The sensor adds where it really is, and the worktree if it has one."""

    path: str
    real_path: str | None = None
    worktree: str | None = None
    repository: str | None = None


@dataclass(frozen=True)
class HandoffRead(Record):
    path: str


@dataclass(frozen=True)
class InputRequested(Record):
    """A request that does not block lets the turn go on, and outlasts it."""

    request_id: str
    need: Need
    blocks: bool = True


@dataclass(frozen=True)
class InputAnswered(Record):
    request_id: str


class SessionClosed(Record):
    """The transcript itself says that the session exited or was cleared."""


@dataclass(frozen=True)
class Located(Fact):
    worktree: str
    repository: str | None
    branch: str | None
    handoff_goal_tokens: int


@dataclass(frozen=True)
class Status:
    """The vendor's own word on what a session is doing, which beats what its transcript suggests."""

    activity: Activity
    since: datetime
    need: Need | None = None
    # The word is for the session and its subagents together, and does not say which of them asks.
    covers_subagents: bool = False
    # "process" if it was not said but seen, in the process table.
    source: str = "vendor"


@dataclass(frozen=True)
class OwnerSeen(Fact):
    """The session is running. Its process is None when that is out of our sight."""

    process: Process | None
    status: Status | None = None
    tmux_pane: str | None = None
    # A daemon: signalling it would hit other sessions too.
    shared: bool = False


class OwnerGone(Fact):
    """No process runs the session any more."""


class OwnerUnknown(Fact):
    """Nothing says whether a process runs the session, so its transcript decides."""


class Forgotten(Fact):
    """The transcript was deleted, or has gone quiet with no process behind it."""


class Duty(NamedTuple):
    """A worker's place in a sprint."""

    sprint: str
    role: str
    repository: str
    ended: bool
    failed_at: datetime | None = None


@dataclass(frozen=True)
class WorkerSeen(Fact):
    """The session is a sprint's worker, or with no duty, is so no longer. Its duty says whether it runs."""

    duty: Duty | None


class Approval(NamedTuple):
    asked_at: datetime
    need: Need
    # The subagent that asks, where the vendor says.
    agent: str | None = None


@dataclass(frozen=True)
class ApprovalsOpen(Fact):
    """What a root session's hooks have asked for, with no sign of an answer. It replaces the last."""

    approvals: tuple[Approval, ...]


@dataclass(frozen=True)
class Denials:
    """How often one guard has refused a call, or sent a subagent back."""

    guard: str
    count: int
    last_at: datetime


@dataclass(frozen=True)
class DenialsCounted(Fact):
    """Those of a root session and its subagents, the latest first. It replaces the last."""

    denials: tuple[Denials, ...]


class StoredEdits(NamedTuple):
    """A root session's rows of the lease table."""

    made: tuple[FileEdited, ...] = ()
    # About to be made, unless the person or the tool refuses.
    claimed: tuple[FileEdited, ...] = ()
    # With the time at which each was given up.
    released: tuple[FileEdited, ...] = ()


@dataclass(frozen=True)
class LeasesRead(Fact):
    """It replaces the last."""

    edits: StoredEdits


@dataclass(frozen=True)
class ConnectorSeen:
    """An MCP server, by the name that its user gave it: never its command or address."""

    id: str
    at: datetime
    name: str
    vendor: str
    state: ConnectorState
    evidence: Evidence | None = None
    # None if it is configured for the user, not for a project.
    worktree: str | None = None
    sessions: tuple[str, ...] = ()
    process: Process | None = None


@dataclass(frozen=True)
class ConnectorGone:
    """It is no longer configured."""

    id: str


@dataclass(frozen=True)
class ProcessSeen:
    """A process that a session started. `program` is its executable's name, never its arguments."""

    process: Process
    program: str
    started_at: datetime
    session: str | None = None
    vendor: str | None = None
    worktree: str | None = None
    # Outliving a session is not enough, since a shared daemon does that too: the sensor decides.
    orphaned_at: datetime | None = None
    cpu_percent: float | None = None
    memory_bytes: int | None = None
    ports: tuple[int, ...] = ()


@dataclass(frozen=True)
class ProcessGone:
    process: Process


class Usage(NamedTuple):
    """100% is one core."""

    cpu_percent: float | None
    memory_bytes: int | None


@dataclass(frozen=True)
class TreesMeasured:
    """What each running root session's process and its descendants use. It replaces the last."""

    trees: Mapping[str, Usage]


@dataclass(frozen=True)
class QuotasRead:
    """The latest reading of every plan's quota. It replaces the last."""

    quotas: tuple[Quota, ...]


@dataclass(frozen=True)
class BatchSeen:
    """How far a classification batch has got. `name` is its rubric's; its items never come here."""

    id: str
    at: datetime
    name: str
    state: BatchState
    started_at: datetime
    done: int
    total: int | None = None
    needs_review: int = 0
    worktree: str | None = None
    repository: str | None = None


@dataclass(frozen=True)
class BatchGone:
    id: str


@dataclass(frozen=True)
class WavesRead:
    """It replaces the last."""

    waves: tuple[Wave, ...]


@dataclass(frozen=True)
class SensorRead:
    """How one sensor is doing. `read_at` is its last good reading."""

    name: str
    looked_in: str
    health: Health
    read_at: datetime | None
    problem: str | None = None
    bad_lines: int = 0


@dataclass(frozen=True)
class Milestone:
    """A step of the relay, kept across restarts: a handoff written to `path`, or with no path, rot."""

    session: str
    at: datetime
    path: str | None = None
    clean: bool = False
    # The one that holds `path`.
    worktree: str | None = None


@dataclass(frozen=True)
class Silenced:
    alert_id: str
    silence: Silence
    at: datetime
    until: datetime | None = None


@dataclass(frozen=True)
class Named:
    """A name that a session keeps in place of its generated one. `at` is when it was last known to be in use."""

    session: str
    name: str
    at: datetime


@dataclass(frozen=True)
class LedgerRead:
    """What is stored. Milestones add to those known; silences and names replace them."""

    milestones: tuple[Milestone, ...]
    silences: tuple[Silenced, ...]
    names: tuple[Named, ...] = ()


BackgroundFact = ConnectorSeen | ConnectorGone | ProcessSeen | ProcessGone | BatchSeen | BatchGone
Observation = Fact | BackgroundFact | SensorRead | LedgerRead | TreesMeasured | Load | QuotasRead | WavesRead
