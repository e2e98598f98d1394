"""TERM, a grace period, KILL: each sent to a process that is proven to be the one that was meant."""

import os
import signal
import sys
import time
from collections.abc import Collection
from contextlib import suppress

from garrison.processes.tree import is_running
from garrison.processes.vitals import Identity

_POLL_S = 0.02
# Freeing many gigabytes takes a moment, and a process that waits for a dead disk never goes.
_AFTER_KILL_S = 3


def stop(identities: Collection[Identity], grace_s: float) -> dict[Identity, str]:
    """The last signal that reached each. Whether it is gone is for the caller to see."""
    sent = {identity: "TERM" for identity in identities if send(identity, signal.SIGTERM)}
    for identity in sent:
        # A suspended process would not hear of it.
        send(identity, signal.SIGCONT)
    killed = [identity for identity in wait(sent, grace_s) if send(identity, signal.SIGKILL)]
    wait(killed, _AFTER_KILL_S)
    return sent | dict.fromkeys(killed, "KILL")


def wait(identities: Collection[Identity], timeout_s: float) -> list[Identity]:
    """Those that still run when the time is up."""
    deadline, running = time.monotonic() + timeout_s, list(identities)
    while (running := list(filter(is_running, running))) and time.monotonic() < deadline:
        time.sleep(_POLL_S)
    return running


def send(identity: Identity, number: signal.Signals) -> bool:
    # The descriptor comes first: if the start time still fits after that, it is this process's for good.
    descriptor = _pidfd(identity.pid)
    try:
        if not is_running(identity):
            return False
        if sys.platform == "linux" and descriptor is not None:
            signal.pidfd_send_signal(descriptor, number)
        else:
            os.kill(identity.pid, number)
    except (ProcessLookupError, PermissionError):
        return False
    finally:
        if descriptor is not None:
            os.close(descriptor)
    return True


def _pidfd(pid: int) -> int | None:
    """None before Linux 5.3, on other systems, and in a Python that was built without it."""
    if sys.platform == "linux" and hasattr(os, "pidfd_open") and hasattr(signal, "pidfd_send_signal"):
        with suppress(OSError):
            return os.pidfd_open(pid)
    return None
