"""Fold what one connection brings into a state. Each starts from nothing, and is whole only at a tick."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from garrison.base.config import Settings
from garrison.sensors.remote import wire
from garrison.sensors.remote.connection import Connection
from garrison.sensors.remote.ssh import LinkError
from garrison.world.observations import Observation
from garrison.world.reducer import reduce
from garrison.world.state import State

MAX_SESSIONS = 5_000


class Reading(NamedTuple):
    state: State
    at: datetime
    # Those that came since the last reading. What they did is already in the state.
    answers: list[wire.Answer]


def readings(connection: Connection, settings: Settings) -> Iterator[Reading]:
    """It ends only with a LinkError."""
    state = State(settings)
    answers: list[wire.Answer] = []
    for messages in connection.messages():
        observations: list[Observation] = []
        for message in messages:
            if isinstance(message, wire.Tick):
                state = _folded(state, observations, connection.name)
                yield Reading(state, message.now, answers)
                observations, answers = [], []
            elif isinstance(message, wire.Answer):
                answers.append(message)
            elif not isinstance(message, wire.Ask):
                observations.append(message)
        # Now and not at the tick, so that a long reading is never held in memory.
        state = _folded(state, observations, connection.name)


def has_rates(state: State) -> bool:
    """They take two samples, so a first reading has none."""
    trees_are_measured = all(tree.cpu_percent is not None or not tree.memory_bytes for tree in state.trees.values())
    return state.load is not None and state.load.cpu.percent is not None and trees_are_measured


def _folded(state: State, observations: list[Observation], host: str) -> State:
    state = reduce(state, observations, datetime.now(UTC)) if observations else state
    if len(state.sessions) > MAX_SESSIONS:
        hint = "Set processes.root_pid there, or move old homes out of its settings."
        raise LinkError(f"{host} has over {MAX_SESSIONS:,} live sessions.", hint=hint, lasting=True)
    return state
