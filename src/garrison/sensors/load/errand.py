"""Ask a driver on another thread, since it may answer late or never."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from garrison.base import log

T = TypeVar("T")


class Errand(Generic[T]):
    """A job that is never run twice at once, so a driver that hangs holds one thread and is waited for once."""

    def __init__(self, job: Callable[[], T]) -> None:
        self._job = job
        self._thread: threading.Thread | None = None
        self._awaited = False
        self._answers: deque[T] = deque(maxlen=1)
        self._logged = False

    def start(self) -> None:
        if not self.running():
            # A daemon, or a hung driver would keep Garrison from exiting.
            self._thread = threading.Thread(target=self._run, name="load", daemon=True)
            # A machine that is out of threads is one whose load matters.
            with suppress(RuntimeError):
                self._thread.start()
            self._awaited = False

    def running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def answer(self, deadline: float) -> T | None:
        """The latest to arrive since the last call, if any. The deadline is on the monotonic clock."""
        if self._thread and self.running() and not self._awaited:
            self._thread.join(max(0, deadline - time.monotonic()))
        self._awaited = True
        return self._answers.pop() if self._answers else None

    def _run(self) -> None:
        try:
            self._answers.append(self._job())
        except Exception as error:  # noqa: BLE001 - the figure is unknown; a traceback would spoil the terminal
            if not self._logged:
                self._logged = True
                log.bug("load", error)
