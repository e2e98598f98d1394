"""The World: what `garrison status --json` prints and the page shows. Unknown is None."""

from dataclasses import dataclass
from datetime import datetime

from garrison.world.observations import SensorRead
from garrison.world.state import Reading
from garrison.world.terms import Activity, AlertKind, Need, Severity, Silence, Stage, ToolKind, Weather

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


@dataclass(frozen=True, kw_only=True)
class HeldLease:
    session: str
    worktree: str
    files: tuple[str, ...]
    expires_at: datetime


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
