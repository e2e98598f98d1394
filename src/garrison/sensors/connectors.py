"""The state of each configured MCP server, from passive evidence."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from garrison.processes.table import ProcessTable
from garrison.vendors.contract import Site, Vendor
from garrison.world.observations import Observation
from garrison.world.state import State


class ConnectorSensor:
    def __init__(self, sites: Sequence[tuple[Vendor, Site]], processes: ProcessTable) -> None:
        pass

    def poll(self, state: State, now: datetime) -> Iterable[Observation]:
        return ()

    def close(self) -> None:
        pass
