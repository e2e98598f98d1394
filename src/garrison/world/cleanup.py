"""What the two steps of stopping an orphan say: an inspection, which stops nothing, and the report of a stop."""

from dataclasses import dataclass
from datetime import datetime

# A Unix socket has no port, so among the ports that are refused or allowed this one stands for them all.
UNIX_SOCKETS = 0


@dataclass(frozen=True, kw_only=True)
class Member:
    pid: int
    program: str
    ports: tuple[int, ...] = ()
    memory_bytes: int | None = None
    # The paths of the Unix sockets that it listens on.
    sockets: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Refusal:
    pid: int | None
    reason: str
    advice: str
    # Naming these would lift the refusal.
    ports: tuple[int, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Candidate(Member):
    children: tuple[Member, ...] = ()
    # Shared daemons below it, and what is below those. A stop sends them no signal.
    spared: tuple[Member, ...] = ()
    session: str | None = None
    vendor: str | None = None
    worktree: str | None = None


@dataclass(frozen=True, kw_only=True)
class Inspection:
    processes: tuple[Candidate, ...] = ()
    refusals: tuple[Refusal, ...] = ()
    # None if anything is refused.
    token: str | None = None
    expires_at: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class Stopped(Member):
    # The last that it was sent: TERM or KILL. None if it went without one.
    signal: str | None = None


@dataclass(frozen=True, kw_only=True)
class StopReport:
    # Only those that were seen to be gone.
    stopped: tuple[Stopped, ...] = ()
    survivors: tuple[Member, ...] = ()
    refusals: tuple[Refusal, ...] = ()


@dataclass(frozen=True, kw_only=True)
class RecordedStop:
    at: datetime
    inspected: tuple[Candidate, ...]
    # None if Garrison was itself ended part-way.
    report: StopReport | None


@dataclass(frozen=True, kw_only=True)
class Leftover(Member):
    """A row of `garrison orphans`."""

    # None unless its parent is in the same list.
    parent_pid: int | None
    session: str | None
    session_name: str | None
    vendor: str
    worktree: str | None
    started_at: datetime
    orphaned_at: datetime | None
    cpu_percent: float | None


@dataclass(frozen=True, kw_only=True)
class Leftovers:
    now: datetime
    # Each is followed by those below it.
    orphans: tuple[Leftover, ...]
    kept: tuple[Leftover, ...]
