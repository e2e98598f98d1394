"""What the two steps of stopping an orphan say: an inspection, which stops nothing, and the report of a stop."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class Member:
    pid: int
    program: str
    ports: tuple[int, ...] = ()
    memory_bytes: int | None = None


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
