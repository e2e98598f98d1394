"""Follow what each session starts, and notice what outlives it."""

from collections.abc import Iterable
from datetime import datetime

from garrison.base.config import Settings
from garrison.ledger.machine import MachineStore
from garrison.processes.table import ProcessTable
from garrison.world.observations import Observation
from garrison.world.state import State


class DescendantSensor:
    def __init__(self, settings: Settings, processes: ProcessTable, store: MachineStore) -> None:
        pass

    def poll(self, state: State, now: datetime) -> Iterable[Observation]:
        return ()

    def close(self) -> None:
        pass
