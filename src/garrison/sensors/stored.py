"""What the ledger holds, read again whenever anyone has written to it."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta

from garrison.base.errors import UserError
from garrison.ledger.machine import MachineStore
from garrison.sensors.health import reading
from garrison.world import observations as o

_NAME = "ledger"
_LOOK_EVERY = timedelta(seconds=1)


class LedgerSensor:
    """Without a working ledger, sessions still show; only the streak, silences and names stop being kept."""

    def __init__(self, store: MachineStore) -> None:
        self._store = store
        self._version: object = None
        self._stored: set[o.Milestone] = set()
        self._looked_at: datetime | None = None
        self._problem: str | None = None

    def poll(self, now: datetime, milestones: Collection[o.Milestone]) -> Iterator[o.Observation]:
        """Store the milestones that are new, and report what has changed."""
        if self._looked_at and abs(now - self._looked_at) < _LOOK_EVERY:
            return
        self._looked_at, problem = now, None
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
