"""Give up on a call that blocks. Neither psycopg nor libpq does so when a server stops answering."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from threading import Event, Thread
from typing import TypeVar

_LEAST_WAIT_S = 0.05

T = TypeVar("T")


class Watchdog:
    """Calls `interrupt` when a watched block has run for `limit_s`, or is still running at `deadline`.

    It has one thread for all blocks, since starting one takes longer than most queries.
    """

    def __init__(self, interrupt: Callable[[], None], limit_s: float, deadline: float | None) -> None:
        self._interrupt, self._limit_s, self._deadline = interrupt, limit_s, deadline
        self._due: float | None = None
        self._ended = Event()
        Thread(target=self._watch, daemon=True).start()

    @property
    def is_overdue(self) -> bool:
        return (due := self._due) is not None and time.monotonic() >= due

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._due = self._next_due()
        try:
            yield
        finally:
            self._due = None

    def close(self) -> None:
        self._ended.set()

    def _next_due(self) -> float:
        return time.monotonic() + self._limit_s if self._deadline is None else self._deadline

    def _watch(self) -> None:
        while not self._ended.wait(max(_LEAST_WAIT_S, (self._due or self._next_due()) - time.monotonic())):
            if self.is_overdue:
                self._interrupt()


def by(deadline: float | None, call: Callable[[], T]) -> T:
    """For a call that cannot be interrupted. At the deadline, it is left to its thread, with a TimeoutError."""
    if deadline is None:
        return call()
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:  # noqa: BLE001 - raised again by `result`
            outcome.set_exception(error)

    Thread(target=attempt, daemon=True).start()
    return outcome.result(max(0, deadline - time.monotonic()))
