"""The World: what `garrison status --json` prints and the page shows. Unknown is None."""

from dataclasses import dataclass
from datetime import datetime

from garrison.world.load import Load
from garrison.world.observations import Denials, SensorRead
from garrison.world.quota import Quota
from garrison.world.state import Reading
from garrison.world.terms import (
    LOCAL_HOST,
    Activity,
    AlertKind,
    BatchState,
    ConnectorState,
    Evidence,
    Link,
    Mode,
    Need,
    Outfit,
    Severity,
    Silence,
    Stage,
    ToolKind,
    Weather,
)
from garrison.world.waves import Wave

SCHEMA = 1


@dataclass(frozen=True, kw_only=True)
class Session:
    vendor: str
    id: str
    name: str
    parent_id: str | None
    role: str | None
    host: str
    pid: int | None
    process_shared: bool
    tmux_pane: str | None
    cwd: str | None
    worktree: str | None
    repository: str | None
    branch: str | None
    model: str | None
    activity: Activity
    # "vendor" if the CLI itself says so, "process" if the process table shows it, else "transcript".
    activity_source: str
    tool: ToolKind | None
    waiting_for: Need | None
    waiting_since: datetime | None
    context_tokens: int | None
    context_window: int | None
    context_window_assumed: bool
    context_goal: int
    context_stage: Stage
    context_history: tuple[Reading, ...]
    compactions: int
    # Oldest first.
    edited_files: tuple[str, ...]
    # False if `edited_files` and `compactions` leave out the middle of a long transcript.
    history_complete: bool
    handoff_from: str | None
    started_at: datetime
    last_record_at: datetime
    # None for a root session that is no worker.
    outfit: Outfit | None = None
    # The controlling terminal of its process, such as "pts/3".
    terminal: str | None = None
    # Of its process and all that process's descendants; 100% is one core. None for a subagent.
    cpu_percent: float | None = None
    memory_bytes: int | None = None
    # The id of the sprint whose worker it is. Its `role` is then researcher, writer or reviewer.
    sprint: str | None = None
    # By guard, the latest first. A subagent's count as its root's.
    denials: tuple[Denials, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Alert:
    # The same for as long as the alert is of one kind and about one thing.
    id: str
    kind: AlertKind
    severity: Severity
    sessions: tuple[str, ...]
    since: datetime
    age_s: int
    summary: str
    advice: str
    worktree: str | None = None
    files: tuple[str, ...] = ()
    # What is waited for, or what failed.
    reason: str | None = None
    subagent: str | None = None
    silence: Silence | None = None
    snoozed_until: datetime | None = None
    # The id of the connector or process that it is about. Such an alert may have no sessions.
    subject: str | None = None
    host: str = LOCAL_HOST


@dataclass(frozen=True, kw_only=True)
class HeldLease:
    session: str
    worktree: str
    files: tuple[str, ...]
    expires_at: datetime
    # Of the leased worktree, which need not be the session's own.
    repository: str | None = None
    host: str = LOCAL_HOST


@dataclass(frozen=True, kw_only=True)
class Handoff:
    # The writer, which may have left the World.
    session: str
    path: str
    worktree: str | None
    at: datetime
    clean: bool
    host: str = LOCAL_HOST


@dataclass(frozen=True, kw_only=True)
class Connector:
    id: str
    name: str
    vendor: str
    # None if it is configured for the user, not for a project.
    worktree: str | None
    state: ConnectorState
    evidence: Evidence | None
    since: datetime
    sessions: tuple[str, ...]
    pid: int | None
    host: str = LOCAL_HOST


@dataclass(frozen=True, kw_only=True)
class BackgroundProcess:
    id: str
    pid: int
    program: str
    # The one that started it, which may have left the World.
    session: str | None
    vendor: str | None
    worktree: str | None
    started_at: datetime
    orphaned_at: datetime | None
    cpu_percent: float | None
    memory_bytes: int | None
    ports: tuple[int, ...]
    host: str = LOCAL_HOST


@dataclass(frozen=True, kw_only=True)
class Batch:
    id: str
    name: str
    worktree: str | None
    repository: str | None
    state: BatchState
    done: int
    total: int | None
    needs_review: int
    started_at: datetime
    updated_at: datetime
    host: str = LOCAL_HOST


@dataclass(frozen=True, kw_only=True)
class Host:
    """Another machine. What is on it is in the World's lists, with this `host` and with ids that end in `@name`."""

    name: str
    mode: Mode
    link: Link = Link.CONNECTING
    # Fog unless it is connected.
    weather: Weather = Weather.FOG
    # When it was last heard, by our clock, as all times in the World are.
    read_at: datetime | None = None
    # Of the Garrison there.
    version: str | None = None
    # How far its clock is ahead of ours.
    skew_s: int | None = None
    # Why it is lost, what to do about that, and when the next attempt is due.
    problem: str | None = None
    advice: str | None = None
    retry_at: datetime | None = None
    # Oddities that were worked around.
    notes: tuple[str, ...] = ()
    # Empty unless it is connected. Vendors that it does not have are left out.
    load: Load | None = None
    sensors: tuple[SensorRead, ...] = ()
    quotas: tuple[Quota, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Notification:
    """An alert that the user is to be told of, once."""

    id: str
    alert_id: str
    at: datetime
    title: str
    body: str


@dataclass(frozen=True, kw_only=True)
class World:
    schema: int = SCHEMA
    now: datetime
    # The oldest reading that the sessions rest on.
    read_at: datetime | None
    weather: Weather
    headline: str
    # Most urgent first, each followed by its subagents.
    sessions: tuple[Session, ...]
    alerts: tuple[Alert, ...]
    silenced_alerts: tuple[Alert, ...]
    leases: tuple[HeldLease, ...]
    handoff_streak: int
    sensors: tuple[SensorRead, ...]
    # True if all of it is made up.
    demo: bool = False
    # Oldest first.
    handoffs: tuple[Handoff, ...] = ()
    connectors: tuple[Connector, ...] = ()
    processes: tuple[BackgroundProcess, ...] = ()
    batches: tuple[Batch, ...] = ()
    load: Load | None = None
    # True if the server runs from login, at an address that lasts.
    service: bool = False
    # The latest, oldest first. Only a running server has any.
    notifications: tuple[Notification, ...] = ()
    quotas: tuple[Quota, ...] = ()
    # The remote ones. `read_at`, `sensors`, `load`, `quotas` and `handoff_streak` above are this machine's alone.
    hosts: tuple[Host, ...] = ()
    # Most urgent first.
    waves: tuple[Wave, ...] = ()
