"""Follow one host on a thread of its own: connect, keep its latest reading, and try again if it is lost."""

import random
import threading
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from garrison.base import log
from garrison.base.config import Settings
from garrison.base.errors import UserError
from garrison.monitor.live import news
from garrison.monitor.remote.asking import Questions, ask_once
from garrison.monitor.remote.readings import Reading, has_rates, readings
from garrison.monitor.remote.wishes import Wish
from garrison.sensors.remote.connection import FIRST_READING_WITHIN_S, LOST_AFTER, Connection, fallen_silent
from garrison.sensors.remote.ssh import LinkError, Target
from garrison.world.hosts import describe_host
from garrison.world.model import Host, World
from garrison.world.state import State
from garrison.world.terms import Link, Mode

# The first wait and the longest. A refused login that is tried too often gets an address banned.
_BACKOFF_S = (1, 60)
_LASTING_BACKOFF_S = (15, 300)
# A host that was heard this long after the attempt began makes its loss a first failure.
_STEADY = timedelta(seconds=30)
_RATES_WITHIN = timedelta(seconds=3)
# With no news, only ages and the load move.
_DESCRIBE_EVERY = timedelta(seconds=2)


class _Latest(NamedTuple):
    host: Host
    state: State
    # Goes up when there is news.
    edition: int = 0


def backoff_s(failures: int, *, lasting: bool) -> float:
    """A little shorter at random, so that hosts which were lost together do not come back in step."""
    first, longest = _LASTING_BACKOFF_S if lasting else _BACKOFF_S
    return min(first * 2.0 ** min(failures, 10), longest) * random.uniform(0.8, 1)


class Follower:
    """Safe to share between threads, since only its own writes `_latest`. With `once`, it takes one batch and stops."""

    def __init__(self, target: Target, settings: Settings, *, once: bool = False) -> None:
        self.name, self._target, self._settings, self._once = target.name, target, settings, once
        self._mode = Mode.BATCH if once or target.every_s else Mode.STREAMING
        self._latest = _Latest(Host(name=target.name, mode=self._mode), State(settings))
        self._described: tuple[int, datetime, World] | None = None
        self._connection: Connection | None = None
        self._questions: Questions | None = None
        self._is_stopped, self._wake = False, threading.Event()
        self._began = time.monotonic()
        self._thread = threading.Thread(target=self._run, name=f"host {target.name}", daemon=True)
        self._thread.start()

    @property
    def edition(self) -> int:
        return self._latest.edition

    def part(self, now: datetime) -> World:
        """Its part of the World. This too goes by the clock, so that not even a stuck thread keeps a host alive."""
        host, state, edition = self._latest
        described = self._described
        if described and described[0] == edition and abs(now - described[1]) < _DESCRIBE_EVERY:
            return described[2]
        if host.link is Link.CONNECTED and host.read_at and now - host.read_at > self._patience():
            host = _lost(host, fallen_silent(self.name))
        try:
            part = describe_host(host, state, now)
        except Exception as error:  # noqa: BLE001 - one host's odd values must not take the others off the map
            part = describe_host(_lost(host, self._bug(error)), State(self._settings), now)
        self._described = edition, now, part
        return part

    def ask(self, wish: Wish) -> Any:
        if self._mode is Mode.BATCH:
            result = ask_once(self._target, wish)
            self._wake.set()
            return result
        questions, host = self._questions, self._latest.host
        if questions is None or host.link is not Link.CONNECTED:
            hint = host.advice or "Try again in a moment."
            raise UserError(f"{self.name} is not connected, so nothing was done.", hint=hint)
        return questions.ask(wish)

    def stop(self) -> None:
        # In this order, against the opposite one in `_attempt`: one of the two sees what the other did.
        self._is_stopped = True
        if connection := self._connection:
            connection.interrupt()
        self._wake.set()

    def join(self, timeout_s: float = 3) -> None:
        self._thread.join(timeout_s)

    def _patience(self) -> timedelta:
        if self._mode is Mode.STREAMING:
            return LOST_AFTER
        return timedelta(seconds=(self._target.every_s or 0) + FIRST_READING_WITHIN_S)

    def _run(self) -> None:
        failures = 0
        while True:
            self._wake.clear()
            began, error = datetime.now(UTC), self._attempt()
            if self._once or self._is_stopped:
                self._finish(error)
                return
            if error is None:
                wait_s, failures = float(self._target.every_s or 0), 0
            else:
                if not error.lasting and (self._latest.host.read_at or began) - began > _STEADY:
                    failures = 0
                wait_s, failures = backoff_s(failures, lasting=error.lasting), failures + 1
                self._show_loss(error, retry_at=datetime.now(UTC) + timedelta(seconds=wait_s))
                log.debug(f"{error.message} Next attempt in {wait_s:.0f} s.")
            self._wake.wait(wait_s)

    def _finish(self, error: LinkError | None) -> None:
        """A batch that was stopped while it waited for its rates has a reading, and that stands."""
        if self._is_stopped and self._latest.host.read_at is None:
            problem = f"{self.name} gave no reading within {time.monotonic() - self._began:.0f} s."
            self._show_loss(LinkError(problem, hint=f"Check that `ssh {self.name}` works, and how long it takes."))
        elif error and not self._is_stopped:
            self._show_loss(error)

    def _attempt(self) -> LinkError | None:
        if self._is_stopped:
            return None
        try:
            with closing(Connection(self._target)) as connection:
                self._connection = connection
                if self._is_stopped:
                    connection.interrupt()
                if self._mode is Mode.STREAMING:
                    self._stream(connection)
                else:
                    self._take_batch(connection)
        except LinkError as error:
            return error
        except Exception as error:  # noqa: BLE001 - what one host sends must not end the watch on it, or on the others
            return self._bug(error)
        return None

    def _stream(self, connection: Connection) -> None:
        with Questions(connection) as questions:
            self._questions = questions
            for reading in readings(connection, self._settings):
                self._show(connection, reading)
                # Only now, so that whoever asked finds the World changed.
                questions.deliver(reading.answers)

    def _take_batch(self, connection: Connection) -> None:
        first_at = None
        for reading in readings(connection, self._settings):
            first_at = first_at or reading.at
            is_last = has_rates(reading.state) or reading.at - first_at > _RATES_WITHIN
            # In a view that stays open, the rates would blink at each batch.
            if is_last or self._once:
                self._show(connection, reading)
            if is_last:
                return

    def _show(self, connection: Connection, reading: Reading) -> None:
        before = self._latest
        host = Host(
            name=self.name,
            mode=self._mode,
            link=Link.CONNECTED,
            read_at=min(reading.at, datetime.now(UTC)),
            version=connection.version,
            skew_s=int(connection.skew.total_seconds()),
            notes=connection.notes(),
        )
        is_news = (
            self._mode is Mode.BATCH
            or replace(before.host, read_at=host.read_at) != host
            or news(reading.state) != news(before.state)
            or has_rates(reading.state) != has_rates(before.state)
        )
        self._latest = _Latest(host, reading.state, before.edition + is_news)

    def _show_loss(self, error: LinkError, retry_at: datetime | None = None) -> None:
        host, state, edition = self._latest
        self._latest = _Latest(_lost(host, error, retry_at), state, edition + 1)

    def _bug(self, error: Exception) -> LinkError:
        log.bug(f"following {self.name}", error)
        problem = f"What {self.name} sent met a bug in Garrison ({type(error).__name__})."
        return LinkError(problem, hint=f"Please report it with {log.log_file()}.", lasting=True)


def _lost(host: Host, error: LinkError, retry_at: datetime | None = None) -> Host:
    return replace(host, link=Link.LOST, problem=error.message, advice=error.hint, retry_at=retry_at)
