"""Sample the machine's load. /proc is read in place; whatever needs a driver is read on an errand."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from garrison.sensors.load import cpu, heat, kernel, memory
from garrison.sensors.load.container import Container
from garrison.sensors.load.errand import Errand
from garrison.sensors.load.geometry import geometry
from garrison.sensors.load.gpus import Gpus
from garrison.world.load import Cpu, Load, Pool, extended
from garrison.world.observations import Observation
from garrison.world.state import State

EVERY_S = 3.0
# The first sample has no rates, so the second comes early.
SECOND_AFTER_S = 0.5
SURVEY_EVERY_S = 60


class LoadSensor:
    def __init__(
        self, root: Path = Path("/"), *, patience_s: float = 0.05, clock: Callable[[], float] = time.monotonic
    ) -> None:
        """A sample waits `patience_s` for the drivers, in all. An answer that comes later goes into the next."""
        self._root, self._patience_s, self._clock = root, patience_s, clock
        self._identify: Callable[[], Cpu] = partial(cpu.identity, root)
        self._machine_effort: Callable[[], cpu.Effort | None] = partial(cpu.effort, root)
        self._machine_ram: Callable[[], Pool] = partial(memory.ram, root)
        if not kernel.data(root / "proc/stat", 1):
            from garrison.sensors.load import portable

            self._identify, self._machine_effort, self._machine_ram = portable.identity, portable.effort, portable.ram
        self._container = Container(root)
        self._gpus = Gpus(root, clock)
        self._thermometers: list[Path] = []
        self._heat = Errand(lambda: kernel.hottest(self._thermometers))
        self._cpu = Cpu()
        self._geometry: str | None = None
        self._limited = False
        self._effort: cpu.Effort | None = None
        self._latest: Load | None = None
        self._survey_at = clock()
        self._wait_s = 0.0

    def poll(self, state: State, now: datetime) -> Iterable[Observation]:
        # A clock that was set back must not stop the samples.
        if self._latest and 0 <= (now - self._latest.at).total_seconds() < self._wait_s:
            return ()
        return (self.sample(now),)

    def sample(self, now: datetime) -> Load:
        if self._clock() >= self._survey_at:
            self._survey()
        if self._thermometers:
            self._heat.start()
        self._gpus.start()
        before, effort = self._latest, self._read_effort()
        percent, self._effort = cpu.percent_between(self._effort, effort), effort
        ram = self._machine_ram()
        allowance = self._container.ram(ram.total_bytes) if self._limited else None
        deadline = time.monotonic() + self._patience_s
        history = extended(before.cpu.history if before else (), percent)
        self._latest = Load(
            at=now,
            cpu=replace(self._cpu, percent=percent, temperature_c=self._heat.answer(deadline), history=history),
            ram=(allowance or ram).after(before.ram if before else None),
            ram_geometry=None if allowance else self._geometry,
            ram_limited=allowance is not None,
            gpus=self._gpus.collect(deadline),
        )
        self._wait_s = EVERY_S if before else SECOND_AFTER_S
        return self._latest

    def close(self) -> None:
        self._gpus.close()

    def _survey(self) -> None:
        """Look at what seldom changes: a card is plugged in, a driver is loaded, a container is resized."""
        self._survey_at = self._clock() + SURVEY_EVERY_S
        total_bytes = self._machine_ram().total_bytes
        if self._latest is None:
            self._cpu, self._geometry = self._identify(), geometry(self._root, total_bytes)
        limit_cores = self._container.limit_cores(self._cpu.threads)
        if limit_cores != self._cpu.limit_cores:
            self._cpu, self._effort = replace(self._cpu, limit_cores=limit_cores), None
        self._limited = self._container.ram(total_bytes) is not None
        self._thermometers = self._thermometers or heat.thermometers(self._root)
        self._gpus.survey()

    def _read_effort(self) -> cpu.Effort | None:
        if self._cpu.limit_cores is None:
            return self._machine_effort()
        busy_s = self._container.busy_s()
        return None if busy_s is None else cpu.Effort(busy_s, self._clock() * self._cpu.limit_cores)
