"""Follow one host on a thread of its own: connect, fold what it sends into its own state, and try again if lost."""

import random
import threading
import time
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any, NamedTuple

from garrison.base import log
from garrison.base.config import Settings
from garrison.base.errors import UserError
from garrison.monitor.live import news
from garrison.monitor.remote.asking import ask_once, result_of, unanswered
from garrison.monitor.remote.wishes import Wish
from garrison.sensors.remote import wire
from garrison.sensors.remote.connection import FIRST_READING_WITHIN_S, LOST_AFTER, Connection
from garrison.sensors.remote.ssh import LinkError, Target
from garrison.world.hosts import describe_host
from garrison.world.model import Host, World
from garrison.world.observations import Observation
from garrison.world.reducer import reduce
from garrison.world.state import State
from garrison.world.terms import Link, Mode

MAX_SESSIONS = 5_000
# The first wait and the longest. A refused login that is tried too often gets an address banned.
_BACKOFF_S = (1, 60)
_LASTING_BACKOFF_S = (15, 300)
# A connection that held for this long makes its loss a first failure.
_STEADY_S = 30
# A batch waits this long for its rates, which take two samples.
_RATES_WITHIN_S = 3
# With no news, only ages and the load move.
_DESCRIBE_EVERY = timedelta(seconds=2)


class _Reading(NamedTuple):
    host: Host
    state: State
    # Goes up when there is news.
    edition: int = 0


def backoff_s(failures: int, *, lasting: bool) -> float:
    """A little shorter at random, so that hosts which were lost together do not come back in step."""
    first, longest = _LASTING_BACKOFF_S if lasting else _BACKOFF_S
    return min(first * 2.0 ** min(failures, 10), longest) * random.uniform(0.8, 1)


class Follower:
    """Safe to share between threads. With `once`, it takes one batch and stops."""

    def __init__(self, target: Target, settings: Settings, *, once: bool = False) -> None:
        self.name, self._target, self._settings, self._once = target.name, target, settings, once
        self._mode = Mode.BATCH if once or target.every_s else Mode.STREAMING
        self._reading = _Reading(Host(name=target.name, mode=self._mode), State(settings))
        self._described: tuple[int, datetime, World] | None = None
        self._connection: Connection | None = None
        self._asked: dict[int, Future[wire.Answer]] = {}
        self._ids, self._lock = count(), threading.Lock()
        self._closed, self._wake = False, threading.Event()
        # Set once the first attempt is over.
        self.settled = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"host {target.name}", daemon=True)
        self._thread.start()

    @property
    def edition(self) -> int:
        return self._reading.edition

    def part(self, now: datetime) -> World:
        """Its part of the World. This too goes by the clock, so that not even a stuck thread keeps a host alive."""
        host, state, edition = self._reading
        described = self._described
        if described and described[0] == edition and abs(now - described[1]) < _DESCRIBE_EVERY:
            return described[2]
        if host.link is Link.CONNECTED and host.read_at and now - host.read_at > self._patience():
            problem = f"{self.name} has fallen silent."
            host = replace(host, link=Link.LOST, problem=problem, advice="Check the network and the host.")
        try:
            part = describe_host(host, state, now)
        except Exception as error:  # noqa: BLE001 - one host's odd values must not take the others off the map
            bug = self._bug(error)
            host = replace(host, link=Link.LOST, problem=bug.message, advice=bug.hint)
            part = describe_host(host, State(self._settings), now)
        self._described = edition, now, part
        return part

    def ask(self, wish: Wish) -> Any:
        if self._mode is Mode.BATCH:
            result = ask_once(self._target, wish)
            self._wake.set()
            return result
        with self._lock:
            host, connection = self._reading.host, self._connection
            if connection is None or host.link is not Link.CONNECTED:
                hint = host.advice or "Try again in a moment."
                raise UserError(f"{self.name} is not connected, so nothing was done.", hint=hint)
            ask = wire.Ask(next(self._ids), wish)
            future = self._asked[ask.id] = Future()
        connection.ask(ask)
        try:
            answer = future.result()
        except LinkError as error:
            raise unanswered(wish, self.name, error) from error
        return result_of(answer, wish, self.name, connection.skew)

    def give_up(self, problem: str, advice: str) -> None:
        self.stop()
        self.join()
        self._publish(link=Link.LOST, problem=problem, advice=advice, retry_at=None)

    def stop(self) -> None:
        with self._lock:
            self._closed = True
            if self._connection:
                self._connection.interrupt()
        self._wake.set()

    def join(self) -> None:
        self._thread.join(timeout=3)

    def _patience(self) -> timedelta:
        if self._mode is Mode.STREAMING:
            return LOST_AFTER
        return timedelta(seconds=(self._target.every_s or 0) + FIRST_READING_WITHIN_S)

    def _run(self) -> None:
        failures = 0
        while not self._closed:
            began = time.monotonic()
            self._wake.clear()
            if error := self._attempt():
                failures = 0 if time.monotonic() - began > _STEADY_S and not error.lasting else failures
                wait_s, failures = backoff_s(failures, lasting=error.lasting), failures + 1
                retry_at = None if self._once else datetime.now(UTC) + timedelta(seconds=wait_s)
                self._publish(link=Link.LOST, problem=error.message, advice=error.hint, retry_at=retry_at)
                log.debug(f"{error.message} Next attempt in {wait_s:.0f} s.")
            else:
                wait_s, failures = self._target.every_s or 0, 0
            self.settled.set()
            if self._once or self._closed:
                return
            self._wake.wait(wait_s)

    def _attempt(self) -> LinkError | None:
        failure = None
        try:
            with closing(Connection(self._target)) as connection:
                with self._lock:
                    self._connection = connection
                self._listen(connection)
        except LinkError as error:
            failure = error
        except Exception as error:  # noqa: BLE001 - what one host sends must not end the watch on it, or on the others
            failure = self._bug(error)
        with self._lock:
            self._connection, asked, self._asked = None, self._asked, {}
        for future in asked.values():
            future.set_exception(failure or LinkError("Garrison is stopping.", hint="Start it again."))
        return failure

    def _listen(self, connection: Connection) -> None:
        """Each connection starts from nothing, and what it builds is shown only at a tick."""
        state, answers, rates_by = State(self._settings), [], None
        for messages in connection.messages():
            if self._closed:
                return
            observations: list[Observation] = []
            for message in messages:
                if isinstance(message, wire.Answer):
                    answers.append(message)
                elif isinstance(message, wire.Tick):
                    state, observations = self._fold(state, observations), []
                    rates_by = rates_by or time.monotonic() + _RATES_WITHIN_S
                    if self._mode is Mode.STREAMING or _has_rates(state) or time.monotonic() > rates_by:
                        self._show(connection, state, message.now)
                        if self._mode is Mode.BATCH:
                            return
                    # After the tick, so that whoever asked finds the World changed.
                    while answers:
                        self._deliver(answers.pop())
                elif not isinstance(message, wire.Ask):
                    observations.append(message)
            state = self._fold(state, observations)

    def _fold(self, state: State, observations: list[Observation]) -> State:
        state = reduce(state, observations, datetime.now(UTC)) if observations else state
        if len(state.sessions) > MAX_SESSIONS:
            hint = "Set processes.root_pid there, or move old homes out of its settings."
            raise LinkError(f"{self.name} has over {MAX_SESSIONS:,} live sessions.", hint=hint, lasting=True)
        return state

    def _show(self, connection: Connection, state: State, at: datetime) -> None:
        before, now = self._reading, datetime.now(UTC)
        host = Host(
            name=self.name,
            mode=self._mode,
            link=Link.CONNECTED,
            read_at=min(at, now),
            version=connection.version,
            skew_s=int(connection.skew.total_seconds()),
            notes=connection.notes(),
        )
        is_news = (
            self._mode is Mode.BATCH
            or replace(before.host, read_at=host.read_at) != host
            or news(state) != news(before.state)
            or _has_rates(state) != _has_rates(before.state)
        )
        self._reading = _Reading(host, state, before.edition + is_news)

    def _bug(self, error: Exception) -> LinkError:
        log.bug(f"following {self.name}", error)
        problem = f"What {self.name} sent met a bug in Garrison ({type(error).__name__})."
        return LinkError(problem, hint=f"Please report it with {log.log_file()}.", lasting=True)

    def _publish(self, **changes: Any) -> None:
        host, state, edition = self._reading
        self._reading = _Reading(replace(host, **changes), state, edition + 1)

    def _deliver(self, answer: wire.Answer) -> None:
        with self._lock:
            future = self._asked.pop(answer.id, None)
        if future:
            future.set_result(answer)


def _has_rates(state: State) -> bool:
    trees_are_measured = all(tree.cpu_percent is not None or not tree.memory_bytes for tree in state.trees.values())
    return state.load is not None and state.load.cpu.percent is not None and trees_are_measured
