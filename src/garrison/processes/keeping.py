"""Run a command so that nothing that it starts outlives it, or us. `keeper` is the other side."""

import marshal
import os
import signal
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from garrison.processes import keeper, stopping
from garrison.processes.keeper_launch import module_command
from garrison.processes.keeping_family import Family
from garrison.processes.keeping_record import Ending, Straggler, Trail, load, save, trail_path
from garrison.processes.tree import system

__all__ = ["Ending", "Kept", "Straggler", "ending_of"]

_UNKNOWN = Ending(exit_code=None, confirmed=False)


class Kept:
    """A command under a keeper of its own. Dropping this object stops the command too."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        cwd: Path,
        environ: Mapping[str, str],
        stdin: Path | None,
        stdout: Path,
        stderr: Path,
        record: Path,
        grace_s: float = 3,
    ) -> None:
        """`stdout` and `stderr`, which may be one file, are emptied first. Their folders and `record`'s must exist."""
        if not command:
            raise ValueError("There is no command to keep.")
        self._record = record.absolute()
        self._ending: Ending | None = None
        self._sweep: _Sweep | None = None
        orders = keeper.Orders(
            [os.fsencode(word) for word in command],
            os.fsencode(cwd.absolute()),
            {os.fsencode(name): os.fsencode(value) for name, value in environ.items()},
            os.fsencode(self._record),
            float(grace_s),
            os.getpid(),
        )
        self._record.unlink(missing_ok=True)
        # Unlike a pipe, a socket can be ended for every process that holds a copy of it.
        self._lifeline, theirs = socket.socketpair()
        with theirs, ExitStack() as files:
            self._keeper = subprocess.Popen(
                [*module_command(keeper.__name__), str(theirs.fileno())],
                stdin=files.enter_context(stdin.open("rb")) if stdin else subprocess.DEVNULL,
                stdout=files.enter_context(_emptied(stdout)),
                stderr=files.enter_context(_emptied(stderr)),
                cwd="/",
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self.pid = self._keeper.pid
        # Before the orders, so that no command ever runs under a keeper that `ending_of` could not find.
        self._first_trail = keeper.first_trail(self.pid)
        save(trail_path(self._record), self._first_trail)
        with suppress(ConnectionError):
            self._lifeline.sendall(marshal.dumps(tuple(orders)))

    def poll(self) -> Ending | None:
        """The ending, once everything is down. Never blocks."""
        if self._ending or self._keeper.poll() is None:
            return self._ending
        if self._sweep is None:
            self._lifeline.close()
            self._ending = load(self._record, Ending)
            if self._ending:
                return self._ending
            family = Family(load(trail_path(self._record), Trail) or self._first_trail)
            family.adopt_session()
            self._sweep = _Sweep(family, self._record)
        self._ending = self._sweep.step()
        return self._ending

    def stop(self) -> None:
        """Ask for the end. Never blocks, and may be repeated."""
        with suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_WR)
        # The command may have suspended it. This does nothing once the keeper is collected.
        if self._keeper.returncode is None:
            stopping.send(self._first_trail.keeper, signal.SIGCONT)

    def wait(self) -> Ending:
        self._keeper.wait()
        while (ending := self.poll()) is None:
            time.sleep(keeper.POLL_S)
        return ending


def ending_of(record: Path, timeout_s: float = 10) -> Ending:
    """How a command ended whose supervisor has died. Waits while its keeper lives."""
    trail = load(trail_path(record), Trail)
    if trail is None or trail.boot != system.boot() or stopping.wait([trail.keeper], timeout_s):
        return load(record, Ending) or _UNKNOWN
    ending = load(record, Ending)
    sweep = _Sweep(Family(load(trail_path(record), Trail) or trail), record)
    while (ending := ending or sweep.step()) is None:
        time.sleep(keeper.POLL_S)
    return ending


class _Sweep:
    """Ends what is known to have been below a keeper that was killed. Others may have got away unseen."""

    def __init__(self, family: Family, record: Path) -> None:
        self._family, self._record = family, record
        self._deadline = time.monotonic() + keeper.AFTER_KILL_S

    def step(self) -> Ending | None:
        if self._family.signal(signal.SIGKILL) and time.monotonic() < self._deadline:
            return None
        ending = self._family.ending(None)
        with suppress(OSError):
            save(self._record, ending)
            trail_path(self._record).unlink()
        return ending


def _emptied(path: Path) -> BinaryIO:
    # Appending lets two descriptors share one file.
    return open(path, "ab", opener=lambda name, flags: os.open(name, flags | os.O_TRUNC, 0o600))
