"""Poll a monitor on a thread of its own, so that a slow disk never holds up the server."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from garrison.base import log
from garrison.monitor.source import Source

POLL_S = 0.25
# When nothing has happened for this many polls, they come less often.
_QUIET_AFTER = 40
_QUIET_POLL_S = 0.4
_PAUSE_AFTER_BUG_S = 5


@contextmanager
def polling(monitor: Source, on_change: Callable[[], object]) -> Iterator[None]:
    stop = threading.Event()

    def run() -> None:
        quiet = 0
        while not stop.wait(POLL_S if quiet < _QUIET_AFTER else _QUIET_POLL_S):
            try:
                quiet += 1
                if monitor.poll():
                    quiet = 0
                    on_change()
            except Exception as error:  # noqa: BLE001 - the readings age into fog; a dead thread could never recover
                log.bug("polling", error)
                stop.wait(_PAUSE_AFTER_BUG_S)

    thread = threading.Thread(target=run, name="monitor", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(timeout=2)
