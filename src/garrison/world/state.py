"""What the reducer remembers between batches. Every collection has a bound."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from garrison.base.config import Settings
from garrison.world.context import context_stage, handoff_goal, in_grace
from garrison.world.load import Load
from garrison.world.observations import (
    Approval,
    BatchSeen,
    ConnectorHeard,
    ConnectorSeen,
    Denials,
    Duty,
    FileEdited,
    HandoffRead,
    InputRequested,
    Located,
    Milestone,
    OwnerSeen,
    ProcessSeen,
    SensorRead,
    Silenced,
    StoredEdits,
    ToolStarted,
    Usage,
    WindowReported,
)
from garrison.world.quota import Quota
from garrison.world.terms import Outcome, Stage, ToolKind
from garrison.world.waves import Wave


class Turn(NamedTuple):
    started_at: datetime
    ended_at: datetime | None = None
    outcome: Outcome | None = None


class Reading(NamedTuple):
    at: datetime
    tokens: int


class SessionState(NamedTuple):
    """A tuple, because it is copied once for every fact."""

    id: str
    vendor: str
    name: str
    started_at: datetime
    last_record_at: datetime
    configured_goal_tokens: int
    cwd: str | None = None
    parent_id: str | None = None
    role: str | None = None
    recorded_branch: str | None = None
    location: Located | None = None
    history_complete: bool = True

    model: str | None = None
    window: WindowReported | None = None
    table_window_tokens: int | None = None
    context_tokens: int | None = None
    readings: tuple[Reading, ...] = ()
    # When the context last moved into another band.
    band_since: datetime | None = None
    compactions: int = 0
    compacted_at: datetime | None = None
    closeout_at: datetime | None = None
    # The grace was begun above the goal, so that closing out again does not renew it.
    closeout_spent: bool = False

    turns: tuple[Turn, ...] = ()
    calls: tuple[ToolStarted, ...] = ()
    last_tool: ToolKind | None = None
    requests: tuple[InputRequested, ...] = ()
    heard: tuple[ConnectorHeard, ...] = ()

    # Oldest first.
    edited_files: tuple[str, ...] = ()
    recent_edits: tuple[FileEdited, ...] = ()
    handoff_read: HandoffRead | None = None

    owner: OwnerSeen | None = None
    owner_gone: bool = False
    closed: bool = False
    # When it last exited or was cleared, which gave up the leases that it had then.
    left_at: datetime | None = None
    approvals: tuple[Approval, ...] = ()
    stored_edits: StoredEdits = StoredEdits()
    worker: Duty | None = None
    denials: tuple[Denials, ...] = ()

    @property
    def ended(self) -> bool:
        if self.worker:
            return self.worker.ended
        return self.owner is None and (self.owner_gone or self.closed)

    @property
    def mid_turn(self) -> bool:
        return bool(self.turns) and self.turns[-1].ended_at is None

    @property
    def window_tokens(self) -> int | None:
        return self.window.tokens if self.window else self.table_window_tokens

    @property
    def goal_tokens(self) -> int:
        return handoff_goal(self.configured_goal_tokens, self.window_tokens)

    @property
    def band(self) -> Stage:
        """The stage with no regard to closeout grace."""
        return context_stage(self.context_tokens, self.goal_tokens)

    def stage(self, now: datetime) -> Stage:
        closing_out = in_grace(self.closeout_at, now)
        return context_stage(self.context_tokens, self.goal_tokens, closing_out=closing_out)


class Background(NamedTuple):
    """What runs beside the sessions, each by its id. A connector's `at` is when it came into its state."""

    connectors: Mapping[str, ConnectorSeen] = {}
    processes: Mapping[str, ProcessSeen] = {}
    batches: Mapping[str, BatchSeen] = {}


@dataclass(frozen=True)
class State:
    settings: Settings = field(default_factory=Settings)
    sessions: Mapping[str, SessionState] = field(default_factory=dict)
    sensors: Mapping[tuple[str, str], SensorRead] = field(default_factory=dict)
    milestones: frozenset[Milestone] = frozenset()
    silences: Mapping[str, Silenced] = field(default_factory=dict)
    # Session id to its stored name, whether or not the session is here now.
    names: Mapping[str, str] = field(default_factory=dict)
    background: Background = field(default_factory=Background)
    trees: Mapping[str, Usage] = field(default_factory=dict)
    load: Load | None = None
    quotas: tuple[Quota, ...] = ()
    waves: tuple[Wave, ...] = ()
