"""A container's allowance, where /proc would describe its host.

The host's top cgroup has no limits, so a limit at the top of /sys/fs/cgroup is a container's. Garrison's own cgroup
is not consulted: a limit on its service says nothing about the agents.
"""

from pathlib import Path

from garrison.sensors.load import kernel
from garrison.world.load import Pool

# The limit, the usage, the statistics and their entry for idle page cache; in version 2, then version 1.
_MEMORY = (
    ("memory.max", "memory.current", "memory.stat", "inactive_file"),
    ("memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes", "memory/memory.stat", "total_inactive_file"),
)


class Container:
    def __init__(self, root: Path) -> None:
        self._top = root / "sys/fs/cgroup"

    def ram(self, machine_bytes: int | None) -> Pool | None:
        """None unless it is allowed less than the machine has."""
        for limit_file, usage_file, statistics, cache in _MEMORY:
            limit = kernel.number(self._top / limit_file)
            if limit and machine_bytes and limit < machine_bytes:
                used = kernel.number(self._top / usage_file)
                if used is not None:
                    used = max(0, used - kernel.counters(self._top / statistics).get(cache, 0))
                return Pool(used_bytes=used, total_bytes=limit)
        return None

    def limit_cores(self, threads: int | None) -> float | None:
        """None unless it is allowed less than the machine has."""
        words = kernel.text(self._top / "cpu.max").split() or [
            kernel.text(self._top / f"cpu/cpu.cfs_{name}_us") for name in ("quota", "period")
        ]
        quota, period = kernel.parsed(words[0]), kernel.parsed(words[-1])
        return round(quota / period, 3) if quota and period and threads and quota / period < threads else None

    def busy_s(self) -> float | None:
        if (microseconds := kernel.counters(self._top / "cpu.stat").get("usage_usec")) is not None:
            return microseconds / 1e6
        nanoseconds = kernel.number(self._top / "cpuacct/cpuacct.usage")
        return None if nanoseconds is None else nanoseconds / 1e9
