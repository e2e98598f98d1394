"""End all that a probe started. The SDK ends a server's process group, but only if the server itself lingers."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psutil

from garrison.processes.keeper_launch import adopt_orphans

_GRACE_S = 1
_MAX_ROUNDS = 10
_ENDINGS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)


@contextmanager
def leaving_nothing() -> Iterator[Callable[[], None]]:
    """Gives a function to call while the server still runs, for systems that hand its orphans to init."""
    me = psutil.Process()
    before, started = set(me.children(recursive=True)), set[psutil.Process]()

    def note() -> None:
        started.update(set(me.children(recursive=True)) - before)

    def leave(number: int, frame: object) -> None:
        end()
        raise SystemExit(128 + number)

    def end() -> None:
        for number in _ENDINGS:
            signal.signal(number, signal.SIG_IGN)
        for round_ in range(_MAX_ROUNDS):
            note()
            if not started:
                break
            for process in started:
                # psutil checks that the pid is still that process's.
                with suppress(psutil.Error):
                    process.send_signal(signal.SIGKILL if round_ else signal.SIGTERM)
            started.difference_update(psutil.wait_procs(started, _GRACE_S)[0])

    with suppress(OSError):
        adopt_orphans(on=True)
    handlers = {number: signal.signal(number, leave) for number in _ENDINGS}
    try:
        yield note
    finally:
        end()
        with suppress(OSError):
            adopt_orphans(on=False)
        for number, handler in handlers.items():
            signal.signal(number, handler)
