"""The monitor of this machine: each poll folds what is new into the state."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from garrison.base.config import Settings
from garrison.ledger.machine import MachineStore
from garrison.processes.table import ProcessTable
from garrison.sensors.batches import BatchSensor
from garrison.sensors.connectors import ConnectorSensor
from garrison.sensors.contract import Watcher
from garrison.sensors.descendants import DescendantSensor
from garrison.sensors.hooks import HookSensor
from garrison.sensors.leases import LeaseSensor
from garrison.sensors.quota import QuotaSensor
from garrison.sensors.sites import sites
from garrison.sensors.stored import LedgerSensor
from garrison.sensors.transcripts import TranscriptSensor
from garrison.sensors.waves import WaveSensor
from garrison.sensors.workers import WorkerSensor
from garrison.sensors.worktrees import WorktreeSensor
from garrison.world import observations as o
from garrison.world.model import World
from garrison.world.reducer import reduce
from garrison.world.renaming import renamed
from garrison.world.silencing import silenced
from garrison.world.state import State
from garrison.world.terms import SNOOZE_MINUTES, Silence
from garrison.world.view import describe

if TYPE_CHECKING:
    from garrison.monitor.cleanup import Cleanup
    from garrison.monitor.jump import Arrival


class Monitor:
    """Safe to share between threads. `world` never waits for a poll, so a stuck one shows as fog."""

    def __init__(
        self,
        settings: Settings,
        user_home: Path | None = None,
        environ: Mapping[str, str] = os.environ,
        *,
        with_load: bool = True,
        adds_edits: bool = True,
    ) -> None:
        """With `adds_edits`, the edits of unguarded sessions go into the lease table, where hooks find them."""
        found = list(sites(user_home or Path.home(), environ, settings.homes, live=True))
        self._state = State(settings)
        self._processes = ProcessTable(settings.root_pid)
        self._worktrees = WorktreeSensor(settings, [site.path for _, site in found], live=True)
        self._store = MachineStore()
        self._ledger = LedgerSensor(self._store)
        self._hooks = HookSensor(self._store, self._processes)
        self._workers = WorkerSensor(self._store, self._processes, self._worktrees)
        self._leases = LeaseSensor(
            self._store, self._worktrees, adds_edits=adds_edits and settings.guard_leases != "off"
        )
        self._transcripts = [
            TranscriptSensor(vendor, site, self._processes, self._hooks.sessions_of) for vendor, site in found
        ]
        self._watchers: list[Watcher] = [
            self._hooks,
            self._workers,
            self._leases,
            BatchSensor(self._store),
            WaveSensor(self._store),
            DescendantSensor(settings, self._store),
            ConnectorSensor(found, self._processes),
            QuotaSensor(found, lambda site: [key for sensor in self._transcripts for key in sensor.following(site)]),
        ]
        if with_load:
            from garrison.sensors.load.sensor import LoadSensor

            self._watchers.append(LoadSensor())
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for sensor in self._transcripts:
            sensor.close()
        for watcher in self._watchers:
            watcher.close()
        self._store.close()

    def poll(self, now: datetime | None = None) -> bool:
        """Read what is new, and say whether there was anything."""
        with self._lock:
            now, before = now or datetime.now(UTC), self._state
            state = self._fold(before, self._observations(now), now)
            if state.milestones != before.milestones:
                self._ledger.hurry()
            more = [
                *(observation for watcher in self._watchers for observation in watcher.poll(state, now)),
                *self._ledger.poll(now, state.milestones, self._hooks.problem or self._leases.problem),
            ]
            if more:
                state = self._fold(state, more, now)
            self._state = state
            return news(state) != news(before)

    def world(self, now: datetime | None = None) -> World:
        return describe(self._state, now or datetime.now(UTC))

    def silence(self, alert_id: str, silence: Silence | None, minutes: int = SNOOZE_MINUTES) -> None:
        """Mark an alert as seen, snooze it or mute it; with None, bring it back."""
        now = datetime.now(UTC)
        wish = silenced(self._state, alert_id, silence, minutes, now)
        with self._lock:
            if wish:
                self._store.silence(wish)
            else:
                self._store.restore(alert_id)
            self._state = self._fold(self._state, [self._store.read()], now)

    def rename(self, session_id: str, name: str | None) -> None:
        """Give a session a name; with None, its generated one."""
        now = datetime.now(UTC)
        with self._lock:
            self._store.change_names(lambda stored: renamed(self._state, stored, session_id, name, now), now)
            self._state = self._fold(self._state, [self._store.read()], now)

    def cleanup(self) -> "Cleanup":
        from garrison.monitor.cleanup import Cleanup

        return Cleanup(self._state.settings, self._fresh_state)

    def jump(self, session_id: str) -> str:
        return self.go_to(session_id).message

    def go_to(self, session_id: str) -> "Arrival":
        from garrison.monitor.jump import go_to

        return go_to(self.world(), session_id, self._state.settings.root_pid)

    def _fold(self, state: State, observations: Iterable[o.Observation], now: datetime) -> State:
        """Every observation passes here, under the lock."""
        return reduce(state, observations, now)

    def _fresh_state(self) -> State:
        self.poll()
        return self._state

    def _observations(self, now: datetime) -> Iterator[o.Observation]:
        self._processes.expire()
        if not self._state.sensors:
            # First, so that rot which is already stored is not counted again.
            yield from self._ledger.poll(now, ())
        self._hooks.catch_up(now)
        self._workers.catch_up(now)
        for sensor in self._transcripts:
            for observation in sensor.poll(now):
                yield from self._worktrees.enrich(observation)
                if type(observation) is o.SessionOpened:
                    # Before its records, or they would be judged against an assumed window, and rot stays on record.
                    yield from self._hooks.window_of(observation, now)
                    yield from self._workers.opening(observation)
        yield from self._worktrees.poll(now)


def news(state: State) -> object:
    """All but the load and the times of the readings, which always change and wait for the next heartbeat."""
    health = [(s.health, s.problem, s.bad_lines) for s in state.sensors.values()]
    return state.sessions, state.silences, state.milestones, state.background, state.quotas, state.waves, health


def onlooker(settings: Settings) -> Monitor:
    """For a command that looks once: it samples no load, and adds no leases."""
    return Monitor(settings, with_load=False, adds_edits=False)


def status(settings: Settings) -> World:
    """The World now. It has no load, since a rate takes two readings."""
    with onlooker(settings) as monitor:
        monitor.poll()
        return monitor.world()
