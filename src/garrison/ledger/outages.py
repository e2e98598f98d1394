"""A server that is away, and waiting for it to come back."""

import time
from collections.abc import Callable
from typing import TypeVar

from garrison.base.errors import UserError

# Enough for a restart or a failover.
PATIENCE_S = 60
_RETRY_S = 0.25

T = TypeVar("T")


class OutageError(UserError):
    """The shared ledger did not answer. Unlike a wrong password, this may pass by itself."""


class Patience:
    """Counts from the start of an outage, so that many calls during one outage wait once between them."""

    def __init__(self, limit_s: float | None = None, on_wait: Callable[[str], None] = lambda note: None) -> None:
        self._limit_s, self._on_wait = PATIENCE_S if limit_s is None else limit_s, on_wait
        self._since: float | None = None
        self._is_retrying = False

    def retrying(self, attempt: Callable[[], T]) -> T:
        """`attempt` must be safe to repeat even if it took effect, since the answer to a COMMIT can be lost."""
        if self._is_retrying:
            # Only the outer call counts the time, which a success of a part of it must not set back.
            return attempt()
        self._is_retrying = True
        try:
            while True:
                try:
                    result, self._since = attempt(), None
                    return result
                except OutageError as error:
                    self._wait_or_raise(error)
        finally:
            self._is_retrying = False

    def _wait_or_raise(self, error: OutageError) -> None:
        if (since := self._since) is None:
            since = self._since = time.monotonic()
            self._on_wait(f"{error.message} Trying again for up to {self._limit_s:g} s.")
        if time.monotonic() - since >= self._limit_s:
            raise error
        time.sleep(_RETRY_S)
