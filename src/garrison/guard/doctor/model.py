"""The doctor's report, which is also its JSON."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct


class Guard(StrEnum):
    LEASES = "leases"
    DISTILL = "distill"
    CONTEXT = "context"
    SUBAGENTS = "subagents"
    TELEMETRY = "telemetry"


class State(StrEnum):
    ON = "on"
    OFF = "off"
    NOT_INSTALLED = "not_installed"
    NOT_POSSIBLE = "not_possible"
    UNTRUSTED = "untrusted"
    BROKEN = "broken"


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_POSSIBLE = "not_possible"
    # The CLI did not come as far.
    NOT_RUN = "not_run"


class Finding(Struct, frozen=True):
    # None for what concerns them all.
    vendor: str | None
    cause: str
    fix: str


class GuardReport(Struct, frozen=True):
    guard: Guard
    state: State
    detail: str | None = None
    # When a hook last consulted it, and when it last did something.
    last_ran_at: datetime | None = None
    last_fired_at: datetime | None = None


class QuotaReport(Struct, frozen=True):
    state: State
    detail: str | None = None
    # Of the latest reading.
    read_at: datetime | None = None


class Competitor(Struct, frozen=True):
    path: str
    event: str
    program: str


class Check(Struct, frozen=True):
    name: str
    guard: Guard
    outcome: Outcome
    detail: str


class VendorReport(Struct, frozen=True):
    vendor: str
    title: str
    # Its folder is there, or its program is on PATH.
    found: bool
    installed: bool
    guards: tuple[GuardReport, ...]
    # Of `user` and `project`.
    scopes: tuple[str, ...] = ()
    # None for a vendor that does not ask.
    trusted: bool | None = None
    last_seen_at: datetime | None = None
    competitors: tuple[Competitor, ...] = ()
    # None unless its CLI was run.
    live: tuple[Check, ...] | None = None
    # None for a vendor that has nothing to install for it.
    quota: QuotaReport | None = None


class SharedLedger(Struct, frozen=True):
    # Without its password.
    server: str
    set_by: str
    # 0 until it is first used. None if it does not answer.
    format: int | None


class Report(Struct, frozen=True):
    ok: bool
    now: datetime
    vendors: tuple[VendorReport, ...]
    # What does not work, and what is only worth knowing.
    problems: tuple[Finding, ...]
    warnings: tuple[Finding, ...]
    next_step: str | None
    shared_ledger: SharedLedger | None = None
