"""The machine's load. What cannot be read is None, and a history holds the last ten samples, oldest first."""

from dataclasses import dataclass, replace
from datetime import datetime

SAMPLES = 10

History = tuple[float | None, ...]


@dataclass(frozen=True, kw_only=True)
class Cpu:
    name: str | None = None
    cores: int | None = None
    threads: int | None = None
    percent: float | None = None
    temperature_c: float | None = None
    history: History = ()
    # A container's quota. If there is one, `percent` is the share of it in use.
    limit_cores: float | None = None


@dataclass(frozen=True, kw_only=True)
class Pool:
    """Some memory. Its history is of the percentage in use."""

    used_bytes: int | None = None
    total_bytes: int | None = None
    history: History = ()

    @property
    def percent(self) -> float | None:
        return share(self.used_bytes, self.total_bytes)

    def after(self, before: "Pool | None") -> "Pool":
        """This reading, added to the history of the one before."""
        return replace(self, history=extended(before.history if before else (), self.percent))


@dataclass(frozen=True, kw_only=True)
class Gpu:
    name: str | None = None
    percent: float | None = None
    temperature_c: float | None = None
    history: History = ()
    vram: Pool | None = None
    # The system memory that the GPU has mapped.
    gtt: Pool | None = None
    # Powered down, and not asked for figures, since that would wake it.
    asleep: bool = False
    # Idle, and left alone for a while so that it can power down.
    resting: bool = False
    # True if `percent` is the time spent out of the idle state, which is more than the time spent working.
    percent_estimated: bool = False


@dataclass(frozen=True, kw_only=True)
class Load:
    at: datetime
    cpu: Cpu
    ram: Pool
    # The modules, such as "2x16G".
    ram_geometry: str | None = None
    gpus: tuple[Gpu, ...] = ()
    # True if `ram` is a container's allowance, and not the machine's memory.
    ram_limited: bool = False


def share(part: float | None, whole: float | None) -> float | None:
    """As a percentage. Counters that are read a moment apart can disagree, so it is held between 0 and 100."""
    if part is None or whole is None or whole <= 0:
        return None
    return round(min(100.0, max(0.0, 100 * part / whole)), 1)


def extended(history: History, sample: float | None) -> History:
    return (*history, sample)[-SAMPLES:]
