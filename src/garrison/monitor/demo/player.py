"""Play the story in a loop. The World depends only on the time that has passed, and on the viewer's wishes."""

import threading
import time
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from garrison.monitor.demo.cleanup import DemoCleanup
from garrison.monitor.demo.machine import with_load
from garrison.monitor.demo.plan import with_quotas
from garrison.monitor.demo.script import Beat
from garrison.monitor.demo.story import LENGTH_S, story
from garrison.world import observations as o
from garrison.world.model import World
from garrison.world.reducer import reduce
from garrison.world.renaming import renamed
from garrison.world.silencing import silenced
from garrison.world.state import State
from garrison.world.terms import SNOOZE_MINUTES, Silence
from garrison.world.view import describe


class Demo:
    """`clock` gives the seconds since `start`, and may stand still or jump either way. Both default to real time."""

    def __init__(self, clock: Callable[[], float] | None = None, start: datetime | None = None) -> None:
        began = time.monotonic()
        self._clock = clock or (lambda: time.monotonic() - began)
        self._start = start or datetime.now(UTC)
        self._lock = threading.Lock()
        self._lap: int | None = None
        self._beats: list[Beat] = []
        self._played = 0
        self._state = State()
        self._polled: object = None
        self._silences: dict[str, o.Silenced] = {}
        self._names: tuple[o.Named, ...] = ()

    def poll(self) -> bool:
        with self._lock:
            self._play()
            before, self._polled = self._polled, (self._lap, self._played)
            return self._polled != before

    def world(self) -> World:
        with self._lock:
            state, now = self._with_wishes()
            second = (now - self._start).total_seconds() % LENGTH_S
            return with_quotas(with_load(replace(describe(state, now), demo=True), second), second)

    def silence(self, alert_id: str, silence: Silence | None, minutes: int = SNOOZE_MINUTES) -> None:
        with self._lock:
            state, now = self._with_wishes()
            if wish := silenced(state, alert_id, silence, minutes, now):
                self._silences[alert_id] = wish
            else:
                self._silences.pop(alert_id, None)

    def rename(self, session_id: str, name: str | None) -> None:
        with self._lock:
            state, now = self._with_wishes()
            self._names = tuple(renamed(state, self._names, session_id, name, now))

    def cleanup(self) -> DemoCleanup:
        return DemoCleanup(self.world())

    def jump(self, session_id: str) -> str:
        return "This is a demo, so there is no pane to go to."

    def _with_wishes(self) -> tuple[State, datetime]:
        now = self._play()
        return reduce(self._state, [o.LedgerRead((), tuple(self._silences.values()), self._names)], now), now

    def _play(self) -> datetime:
        """Bring the state up to the clock, and say what time it is."""
        elapsed = self._clock()
        lap, second = int(elapsed // LENGTH_S), elapsed % LENGTH_S
        origin = self._start + timedelta(seconds=lap * LENGTH_S)
        if lap != self._lap:
            self._beats = story(origin)
        due = bisect_right(self._beats, second, key=lambda beat: beat.second)
        if lap != self._lap or due < self._played:
            self._lap, self._played, self._state = lap, 0, State()
        # Each at its own time, so that it makes no difference how often anyone looks.
        for beat in self._beats[self._played : due]:
            self._state = reduce(self._state, beat.observations, origin + timedelta(seconds=beat.second))
        self._played = due
        return self._start + timedelta(seconds=elapsed)


def world_at(second: float, start: datetime | None = None) -> World:
    return Demo(lambda: second, start).world()
