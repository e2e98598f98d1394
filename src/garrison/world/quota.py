"""A subscription's quota, as its vendor last reported it. Nothing here is computed from token counts."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

# How long a window that has reset is still listed, counted from its reading.
LISTED_FOR = timedelta(days=7)


@dataclass(frozen=True, kw_only=True)
class Quota:
    """One window of one limit."""

    vendor: str
    # The vendor's id for a limit beside the plan's main one, which has None.
    limit: str | None = None
    window_minutes: int | None
    # None once the window has reset: what was used since then has not been reported.
    used_percent: float | None
    resets_at: datetime | None
    # When the vendor said so, not when Garrison looked.
    read_at: datetime
    # A home other than the vendor's usual one, which may be another account's.
    home: str | None = None


def quotas_at(quotas: Iterable[Quota], now: datetime) -> tuple[Quota, ...]:
    """What the readings still say, by vendor, home, limit and length of window."""
    current = (replace(quota, used_percent=None) if _has_reset(quota, now) else quota for quota in quotas)
    listed = (quota for quota in current if quota.used_percent is not None or now - quota.read_at <= LISTED_FOR)
    return tuple(sorted(listed, key=lambda q: (q.vendor, q.home or "", q.limit or "", q.window_minutes or 0)))


def _has_reset(quota: Quota, now: datetime) -> bool:
    if quota.resets_at:
        return now >= quota.resets_at
    # With no time given, it has reset once a whole window has gone by.
    return now - quota.read_at >= (timedelta(minutes=quota.window_minutes) if quota.window_minutes else LISTED_FOR)
