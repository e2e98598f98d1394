"""The machine's load. What cannot be read is None, and a history holds the last ten samples, oldest first."""

from dataclasses import dataclass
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


@dataclass(frozen=True, kw_only=True)
class Pool:
    """Some memory. Its history is of the percentage in use."""

    used_bytes: int | None = None
    total_bytes: int | None = None
    history: History = ()


@dataclass(frozen=True, kw_only=True)
class Gpu:
    name: str | None = None
    percent: float | None = None
    temperature_c: float | None = None
    history: History = ()
    vram: Pool | None = None
    # The system memory that the GPU has mapped.
    gtt: Pool | None = None


@dataclass(frozen=True, kw_only=True)
class Load:
    at: datetime
    cpu: Cpu
    ram: Pool
    # The modules, such as "2x16G".
    ram_geometry: str | None = None
    gpus: tuple[Gpu, ...] = ()
