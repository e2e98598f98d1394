"""Stop orphans, in two steps."""

from collections.abc import Callable, Collection

from garrison.base.config import Settings
from garrison.world.cleanup import Inspection, StopReport
from garrison.world.state import State


class Cleanup:
    def __init__(self, settings: Settings, fresh_state: Callable[[], State]) -> None:
        """`fresh_state` polls the monitor, so that nothing is judged by an old reading."""

    def inspect(self, pids: Collection[int], allow_ports: Collection[int] = ()) -> Inspection:
        raise NotImplementedError

    def stop(self, token: str) -> StopReport:
        raise NotImplementedError

    def keep(self, pid: int) -> None:
        raise NotImplementedError
