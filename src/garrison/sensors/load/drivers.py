"""Ask the kernel's GPU drivers for their figures. Any of these readings can wake a card, or wait for it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from garrison.sensors.load import kernel
from garrison.sensors.load.cards import INTEL, Card
from garrison.world.load import Gpu, Pool, share

# Where Intel's processors have their own graphics, which have no memory of their own.
_INTEGRATED = "0000:00:02.0"
# The idle counter moves in steps, which would swamp a shorter time.
_LEAST_INTERVAL_S = 0.1


class Driver(Protocol):
    def read(self) -> list[Gpu]: ...
    def release(self) -> None:
        """Let go of the cards, until the next reading."""


def unread(card: Card, name: str) -> Gpu:
    """The card with all its figures unknown."""
    integrated = card.vendor == INTEL and card.path.name == _INTEGRATED
    return Gpu(name=name, vram=None if integrated else Pool(), gtt=Pool() if card.driver == "amdgpu" else None)


def driver_for(card: Card, blank: Gpu, clock: Callable[[], float]) -> Driver:
    if card.driver in ("i915", "xe"):
        return _Intel(card, blank, clock)
    return _Amd(card, blank) if card.driver == "amdgpu" else _Other(card, blank)


class _Other:
    """radeon and nouveau tell only the temperature."""

    def __init__(self, card: Card, blank: Gpu) -> None:
        self._card, self._blank = card, blank

    def read(self) -> list[Gpu]:
        return [replace(self._blank, temperature_c=kernel.hottest(self._card.thermometers(1)))]

    def release(self) -> None:
        """A reading leaves nothing open."""


class _Amd(_Other):
    def read(self) -> list[Gpu]:
        busy = kernel.number(self._card.path / "gpu_busy_percent")
        gpu = Gpu(
            # Only server cards have a name on board.
            name=kernel.text(self._card.path / "product_name") or self._blank.name,
            percent=float(busy) if busy is not None and busy <= 100 else None,
            # The edge, or on cards without that sensor the junction.
            temperature_c=kernel.hottest(self._card.thermometers(1)) or kernel.hottest(self._card.thermometers(2)),
            vram=self._pool("vram"),
            gtt=self._pool("gtt"),
        )
        return [gpu]

    def _pool(self, kind: str) -> Pool:
        used, total = (kernel.number(self._card.path / f"mem_info_{kind}_{part}") for part in ("used", "total"))
        return Pool(used_bytes=used, total_bytes=total)


class _Intel:
    """Neither driver puts its use or its memory in /sys. Each counts the time spent in the idle state, RC6."""

    def __init__(self, card: Card, blank: Gpu, clock: Callable[[], float]) -> None:
        self._card, self._blank, self._clock = card, blank, clock
        self._before: tuple[float, dict[Path, int]] | None = None

    def read(self) -> list[Gpu]:
        idle_ms = {path: count for path in self._counters() if (count := kernel.number(path)) is not None}
        now = self._clock()
        (then, before), self._before = self._before or (now, {}), (now, idle_ms)
        idled_ms = [count - before[path] for path, count in idle_ms.items() if count >= before.get(path, count + 1)]
        percent = None
        if idled_ms and now - then >= _LEAST_INTERVAL_S:
            # Rendering and video can be units of their own; the busier one speaks for the card.
            percent = share(now - then - min(idled_ms) / 1000, now - then)
        heat = kernel.hottest(self._card.thermometers(2 if self._card.driver == "xe" else 1))
        return [replace(self._blank, percent=percent, percent_estimated=percent is not None, temperature_c=heat)]

    def release(self) -> None:
        self._before = None

    def _counters(self) -> list[Path]:
        if self._card.driver == "xe":
            units = [unit for tile in kernel.entries(self._card.path, "tile") for unit in kernel.entries(tile, "gt")]
            return [unit / "gtidle/idle_residency_ms" for unit in units]
        units = [unit for node in self._card.nodes() for unit in kernel.entries(node / "gt", "gt") or [node / "power"]]
        # With RC6 turned off the counter stands still, which would look like full use.
        return [unit / "rc6_residency_ms" for unit in units if kernel.number(unit / "rc6_enable") != 0]
