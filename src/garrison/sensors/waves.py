"""Waves, as the commands that changed them have announced them. The work store itself is never opened."""

from collections.abc import Iterator
from datetime import datetime
from sqlite3 import Connection

from garrison.ledger.machine import MachineStore
from garrison.ledger.waves import waves_since
from garrison.sensors.stored import Reader
from garrison.world import observations as o
from garrison.world.state import State
from garrison.world.waves import STAYS, Wave, shown_waves


class WaveSensor(Reader):
    def __init__(self, store: MachineStore) -> None:
        super().__init__(store)
        self._heard: tuple[Wave, ...] = ()

    def poll(self, state: State, now: datetime) -> Iterator[o.Observation]:
        def read(connection: Connection) -> None:
            self._heard = waves_since(connection, (now - max(STAYS.values())).timestamp())

        if self.has_news(now):
            self.use(read, now)
        if (shown := shown_waves(self._heard, now)) != state.waves:
            yield o.WavesRead(shown)
