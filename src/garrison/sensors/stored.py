"""What the ledger holds, read again whenever anyone has changed it. What hooks write has sensors of its own."""

from collections.abc import Callable, Collection, Iterator
from datetime import datetime, timedelta
from sqlite3 import Connection

from garrison.base.errors import UserError
from garrison.ledger.machine import MachineStore
from garrison.sensors.health import reading
from garrison.world import observations as o

_NAME = "ledger"
_LOOK_EVERY = timedelta(seconds=1)
_RETRY_AFTER = timedelta(seconds=5)


class LedgerSensor:
    """Without a working ledger, sessions still show; only the streak, silences and names stop being kept."""

    def __init__(self, store: MachineStore) -> None:
        self._store = store
        self._version: object = None
        self._stored: set[o.Milestone] = set()
        self._looked_at: datetime | None = None
        self._problem: str | None = None

    def poll(
        self, now: datetime, milestones: Collection[o.Milestone], trouble: str | None = None
    ) -> Iterator[o.Observation]:
        """Store the milestones that are new, and report what has changed. `trouble` is a `Reader`'s."""
        if self._looked_at and abs(now - self._looked_at) < _LOOK_EVERY:
            return
        self._looked_at, problem = now, trouble
        try:
            if new := set(milestones) - self._stored:
                self._store.add_milestones(new, now)
                self._stored |= new
            if (version := self._store.version()) != self._version:
                self._version, stored = version, self._store.read()
                self._stored.update(stored.milestones)
                yield stored
        except UserError as error:
            problem = str(error)
        if problem or self._problem:
            yield reading(_NAME, self._store.path, now, [problem] if problem else [])
        self._problem = problem

    def hurry(self) -> None:
        """Have the next poll look, however recently the last one did."""
        self._looked_at = None


class Reader:
    """A sensor of the tables that hooks write. After a failure it rests, and `LedgerSensor` tells of its `problem`."""

    def __init__(self, store: MachineStore) -> None:
        self.problem: str | None = None
        self._store = store
        self._last_write: object = None
        self._failed_at: datetime | None = None

    def has_news(self, now: datetime) -> bool:
        if self._is_resting(now):
            return False
        try:
            before, self._last_write = self._last_write, self._store.last_write()
        except UserError as error:
            self._failed(error, now)
            return False
        self.problem = None
        return self._last_write != before and self._last_write is not None

    def use(self, work: Callable[[Connection], None], now: datetime) -> bool:
        """Says whether it was done."""
        if self._is_resting(now):
            return False
        try:
            with self._store.open() as connection:
                work(connection)
        except UserError as error:
            self._failed(error, now)
            return False
        return True

    def close(self) -> None:
        pass

    def _is_resting(self, now: datetime) -> bool:
        return self._failed_at is not None and abs(now - self._failed_at) < _RETRY_AFTER

    def _failed(self, error: UserError, now: datetime) -> None:
        self.problem, self._failed_at, self._last_write = str(error), now, None
