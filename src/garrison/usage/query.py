"""Which part of the history a report is about."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from garrison.base.errors import UserError

GROUPINGS = ("day", "vendor", "model", "project", "session")
_DAYS_AGO = {"today": 0, "yesterday": 1}
_EARLIEST, _LATEST = date(1971, 1, 1), date(9000, 1, 1)


class Query(NamedTuple):
    """Days are local, and both ends are included."""

    by: str = "day"
    since: date | None = None
    until: date | None = None
    vendors: tuple[str, ...] = ()
    # Parts of a name, and of a path.
    model: str | None = None
    project: str | None = None

    def span(self) -> tuple[float, float]:
        """In seconds since the epoch, with the end left out."""
        if self.since and self.until and self.since > self.until:
            raise UserError(f"The first day, {self.since}, is after the last, {self.until}.", hint="Swap them.")
        first, last = max(self.since or _EARLIEST, _EARLIEST), min(self.until or _LATEST, _LATEST)
        return _midnight(min(first, _LATEST)), _midnight(max(last, _EARLIEST) + timedelta(days=1))


def parse_day(text: str, today: date) -> date:
    """`7d` is the day on which the last seven began, today being one of them."""
    words = text.strip().lower()
    if words in _DAYS_AGO:
        return today - timedelta(days=_DAYS_AGO[words])
    if found := re.fullmatch(r"([1-9][0-9]{0,3})d", words):
        return today - timedelta(days=int(found[1]) - 1)
    with suppress(ValueError):
        return date.fromisoformat(words.upper())
    raise UserError(f"{text[:50]!r} is not a day.", hint="Write it as 2026-03-31, today, yesterday or 7d.")


def local(milliseconds: int) -> datetime:
    return datetime.fromtimestamp(milliseconds // 1000).astimezone()


def _midnight(day: date) -> float:
    return datetime.combine(day, time()).timestamp()
