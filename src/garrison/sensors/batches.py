"""Classification batches: how far each has got by its own word, and whether a worker is still alive."""

from collections.abc import Iterator
from datetime import UTC, datetime
from sqlite3 import Connection

from garrison.ledger.machine import MachineStore
from garrison.ledger.presence import is_worked_on
from garrison.ledger.progress import Progress, progress_since
from garrison.sensors.stored import Reader
from garrison.world import observations as o
from garrison.world.background import SILENT_BATCH_STAYS
from garrison.world.state import State
from garrison.world.terms import BatchState


class BatchSensor(Reader):
    def __init__(self, store: MachineStore) -> None:
        super().__init__(store)
        self._heard: dict[str, Progress] = {}
        self._told: dict[str, o.BatchSeen] = {}

    def poll(self, state: State, now: datetime) -> Iterator[o.Observation]:
        def read(connection: Connection) -> None:
            self._heard = progress_since(connection, (now - SILENT_BATCH_STAYS).timestamp())

        if self.has_news(now):
            self.use(read, now)
        before = self._told
        self._told = {key: self._seen(heard) for key, heard in self._heard.items() if not heard.forgotten}
        yield from map(o.BatchGone, sorted(before.keys() - self._told.keys()))
        yield from (seen for key, seen in self._told.items() if seen != before.get(key))

    def _seen(self, heard: Progress) -> o.BatchSeen:
        at, told = datetime.fromtimestamp(heard.heard_at, UTC), self._told.get(heard.batch)
        if told and told.at == at and told.state is not BatchState.RUNNING:
            # A worker that starts says so.
            return told
        unfinished = BatchState.RUNNING if is_worked_on(heard.batch) else BatchState.PAUSED
        return o.BatchSeen(
            heard.batch,
            at,
            heard.name,
            BatchState.FINISHED if heard.finished else unfinished,
            datetime.fromtimestamp(heard.started_at, UTC),
            heard.done,
            heard.total,
            heard.needs_review,
            heard.worktree,
            heard.repository,
        )
