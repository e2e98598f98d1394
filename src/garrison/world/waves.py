"""A wave of assignments as the World has it, and for how long."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from garrison.world.terms import LOCAL_HOST, WaveState

MAX_WAVES = 50
# From its last change. Nobody need ever merge a wave, so an open one has to go too. Most urgent first.
STAYS = {
    WaveState.STOPPED: timedelta(hours=24),
    WaveState.READY: timedelta(hours=2),
    WaveState.WAITING: timedelta(hours=2),
    WaveState.MERGED: timedelta(minutes=5),
    WaveState.SUPERSEDED: timedelta(minutes=5),
}


@dataclass(frozen=True, kw_only=True)
class Wave:
    """No goal, brief, report or evidence has a field here. It is stored as it is, so it gains only defaults."""

    # Two repositories may use one name.
    id: str
    name: str
    # Where it was last changed from.
    worktree: str
    state: WaveState
    # Those that are neither cancelled nor superseded, and how many of them have their report.
    assignments: int
    reported: int
    # The kinds of those that are open.
    signals: tuple[str, ...]
    updated_at: datetime
    host: str = LOCAL_HOST


def shown_waves(waves: Iterable[Wave], now: datetime) -> tuple[Wave, ...]:
    return tuple(sorted((w for w in waves if now - w.updated_at <= STAYS[w.state]), key=wave_order)[:MAX_WAVES])


def wave_order(wave: Wave) -> tuple[int, str, str]:
    return list(STAYS).index(wave.state), wave.name, wave.id
