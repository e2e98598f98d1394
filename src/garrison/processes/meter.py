"""CPU use, as the difference between two readings."""

import time
from collections.abc import Collection, Iterable

from garrison.processes.tree import Node
from garrison.processes.vitals import Identity, Vitals
from garrison.world.observations import Usage

# Start times are rounded down to a clock tick, and a reading is taken a moment after the processes were listed.
# So one that the reading missed for being too new can seem to have begun this long before it.
_START_SLACK_S = 0.1


class Meter:
    """100% is one core. Until there are two readings, CPU use is unknown."""

    def __init__(self) -> None:
        self._before: dict[Identity, Vitals] = {}
        self._latest: dict[Identity, Vitals] = {}
        self._read_at: float | None = None
        self._born_since = 0.0
        self._elapsed_s = 0.0

    def read(self, nodes: Iterable[Node]) -> None:
        """Take the vitals that these have now."""
        # Setting the clock does not move this one, and it stands still while the machine sleeps, as processes do.
        now = time.monotonic()
        self._elapsed_s, self._read_at = now - (self._read_at or now), now
        self._born_since = time.time() - self._elapsed_s - _START_SLACK_S
        self._before, self._latest = self._latest, {node.identity: node.vitals for node in nodes}

    def cpu_percent(self, node: Node) -> float | None:
        before, latest = self._before.get(node.identity), self._latest.get(node.identity)
        return self._percent(latest.cpu_s - before.cpu_s) if before and latest else None

    def total(self, nodes: Collection[Node]) -> Usage:
        """Also counts the commands that began and ended between the two readings."""
        own_s = collected_s = 0.0
        known = set()
        for node in nodes:
            if before := self._before.get(node.identity):
                known.add(node.pid)
                own_s += node.vitals.cpu_s - before.cpu_s
                collected_s += node.vitals.collected_cpu_s - before.collected_cpu_s
            elif node.started_at.timestamp() >= self._born_since:
                own_s += node.vitals.cpu_s + node.vitals.collected_cpu_s
        # A parent is credited with the whole life of a child that it collects, part of which was counted before.
        ended = {identity.pid: self._before[identity] for identity in self._before.keys() - self._latest.keys()}
        counted_s = sum(v.cpu_s + v.collected_cpu_s for v in ended.values() if v.parent in known or v.parent in ended)
        cpu_percent = self._percent(own_s + max(0, collected_s - counted_s)) if known else None
        return Usage(cpu_percent, sum(node.vitals.memory_bytes for node in nodes) or None)

    def _percent(self, cpu_s: float) -> float | None:
        return round(100 * cpu_s / self._elapsed_s, 1) if self._elapsed_s > 0 else None
