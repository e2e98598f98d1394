"""Sample the machine's load."""

from collections.abc import Iterable
from datetime import datetime

from garrison.world.observations import Observation
from garrison.world.state import State


class LoadSensor:
    def __init__(self) -> None:
        pass

    def poll(self, state: State, now: datetime) -> Iterable[Observation]:
        return ()

    def close(self) -> None:
        pass
