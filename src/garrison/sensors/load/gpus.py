"""Follow the GPUs without disturbing them.

Asking a card for its figures wakes it, and asking every few seconds keeps it from ever powering down, which costs a
laptop hours of battery. So a sleeping card is not asked, and an idle one that could sleep is given rests.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from garrison.sensors.load import cards, nvidia
from garrison.sensors.load.cards import Card
from garrison.sensors.load.drivers import Driver, driver_for, unread
from garrison.sensors.load.errand import Errand
from garrison.world.load import Gpu, Pool, extended

# Longer than drivers wait before they power a card down.
REST_S = 30
# For a card that stayed awake through its rest, and so is probably held by something else.
BETWEEN_RESTS_S = 90
_IDLE_READINGS = 2
# An idle Intel card is awake for a moment, just to be read.
_IDLE_PERCENT = 2


class Gpus:
    def __init__(self, root: Path, clock: Callable[[], float]) -> None:
        self._root, self._clock = root, clock
        self._groups: dict[tuple[Card, ...], _Group] = {}

    def survey(self) -> None:
        """Notice the cards that came or went."""
        found = cards.cards(self._root)
        shared = tuple(card for card in found if card.driver == "nvidia")
        wanted: list[tuple[Card, ...]] = [(card,) for card in found if card not in shared]
        if shared or nvidia.offered(self._root):
            wanted.append(shared)
        before, self._groups = self._groups, {key: self._groups.get(key) or self._group(key) for key in wanted}
        for key in before.keys() - self._groups.keys():
            before[key].close()

    def start(self) -> None:
        for group in self._groups.values():
            group.errand.start()

    def collect(self, deadline: float) -> tuple[Gpu, ...]:
        return tuple(gpu for group in self._groups.values() for gpu in group.collect(deadline))

    def close(self) -> None:
        for group in self._groups.values():
            group.close()

    def _group(self, members: tuple[Card, ...]) -> "_Group":
        blanks = {card.path.name: unread(card, cards.name(self._root, card)) for card in members}
        if members and members[0].driver != "nvidia":
            driver = driver_for(members[0], blanks[members[0].path.name], self._clock)
        else:
            driver = nvidia.Nvidia(blanks, self._clock)
        return _Group(members, list(blanks.values()), driver, self._clock)


class _Group:
    """The cards that one reading disturbs. The driver gives them in the same order, before any others."""

    def __init__(
        self, members: tuple[Card, ...], blanks: list[Gpu], driver: Driver, clock: Callable[[], float]
    ) -> None:
        self._members, self._latest, self._driver, self._clock = members, blanks, driver, clock
        self._idle_readings = 0
        self._rested_at: float | None = None
        self.errand = Errand(self._visit)

    def collect(self, deadline: float) -> list[Gpu]:
        answer = self.errand.answer(deadline)
        gpus = [_unasked(gpu) for gpu in self._latest] if answer is None else answer
        earlier = self._latest[: len(gpus)]
        self._latest = [_continued(gpu, before) for gpu, before in zip_longest(gpus, earlier, fillvalue=Gpu())]
        return self._latest

    def close(self) -> None:
        if not self.errand.running():
            Errand(self._driver.release).start()

    def _visit(self) -> list[Gpu]:
        now, asleep = self._clock(), [card.asleep() for card in self._members]
        if any(asleep):
            self._idle_readings, self._rested_at = 0, None
            self._driver.release()
            return [replace(_unasked(gpu), asleep=it) for gpu, it in zip(self._latest, asleep, strict=False)]
        due = self._rested_at is None or now - self._rested_at >= REST_S + BETWEEN_RESTS_S
        if due and self._idle_readings >= _IDLE_READINGS and any(card.could_sleep() for card in self._members):
            self._rested_at = now
            self._driver.release()
        if self._rested_at is not None and now - self._rested_at < REST_S:
            return [replace(_unasked(gpu), resting=True) for gpu in self._latest]
        gpus = self._driver.read()
        idle = all(gpu.percent is None or gpu.percent < _IDLE_PERCENT for gpu in gpus)
        self._idle_readings = self._idle_readings + 1 if idle else 0
        return gpus


def _unasked(gpu: Gpu) -> Gpu:
    """Only what does not change."""
    vram, gtt = (pool and Pool(total_bytes=pool.total_bytes) for pool in (gpu.vram, gpu.gtt))
    return Gpu(name=gpu.name, vram=vram, gtt=gtt)


def _continued(gpu: Gpu, before: Gpu) -> Gpu:
    vram, gtt = gpu.vram and gpu.vram.after(before.vram), gpu.gtt and gpu.gtt.after(before.gtt)
    return replace(gpu, history=extended(before.history, gpu.percent), vram=vram, gtt=gtt)
