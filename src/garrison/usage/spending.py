"""The tokens that were ever spent, for a caller that asks often and must never wait."""

import threading
import time
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from garrison.base import log
from garrison.base.errors import UserError
from garrison.usage.background import History
from garrison.usage.query import Query

if TYPE_CHECKING:
    from garrison.usage.reports import Row

# A scan is a process of its own, and too dear for every scrape.
RESCAN_AFTER_S = 60
_LOOK_EVERY_S = 0.2


class Spent(NamedTuple):
    by_vendor: Mapping[str, "Row"] = {}
    # None until a scan has got to its end. Any sooner, the whole of the past would look like new spending.
    scanned_at: datetime | None = None
    # Sources that the last scan left out, and its own failure. None until one has been tried.
    problems: int | None = None


class Spending:
    """Being asked is what keeps it up to date, so it costs nothing while nobody asks. Called from several threads."""

    def __init__(self, history: History, clock: Callable[[], float] = time.monotonic) -> None:
        self._history, self._clock = history, clock
        self._spent, self._due_at = Spent(), float("-inf")
        self._refreshing = threading.Lock()

    def latest(self) -> Spent:
        if self._clock() >= self._due_at and self._refreshing.acquire(blocking=False):
            threading.Thread(target=self._refresh, name="spending", daemon=True).start()
        return self._spent

    def _refresh(self) -> None:
        try:
            spent = self._scanned()
        except Exception as error:  # noqa: BLE001 - the last totals stay true as of their own time
            if not isinstance(error, UserError):
                log.bug("totalling the tokens for /metrics", error)
            spent = self._spent._replace(problems=1)
        self._spent, self._due_at = spent, self._clock() + RESCAN_AFTER_S
        self._refreshing.release()

    def _scanned(self) -> Spent:
        self._history.start_scan()
        while (scan := self._history.scan_state()).running:
            time.sleep(_LOOK_EVERY_S)
        problems = len(scan.problems) + bool(scan.failure)
        if scan.finished_at is None:
            return Spent(problems=problems)
        with self._history.open() as usage:
            rows = usage.report(Query(by="vendor")).rows
        return Spent({row.key: row for row in rows}, scan.finished_at, problems)
