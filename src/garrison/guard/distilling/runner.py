"""`garrison shim ask|run`, which only the shims start.

A shim asks first, and hands a command over only on a yes. So a Garrison that is gone, broken or too old says nothing,
and the shim runs the command itself. Once it has the command, the runner runs it exactly once whatever goes wrong.
"""

import os
import signal
import stat
import time
from contextlib import suppress
from itertools import islice

from garrison.base.folders import state_folder
from garrison.distill.child import given_environment, pass_signals, ready_among, start, write_out
from garrison.distill.relay import RELAYED, STOPPING, Inbox, Witness, end_as, name_of
from garrison.guard.distilling.capture import Capture
from garrison.guard.distilling.narrator import Narrator
from garrison.guard.distilling.recogniser import is_noisy
from garrison.vendors.shelling import shell_of

_POLL_S = 0.01
# However fast the output comes, signals are attended to after this many pieces of it.
_PIECES_AT_ONCE = 2


def serve_shim(mode: str, vendor: str, script: str, given_home: str = "", *program: str) -> int:
    """`script` is what the shim was given, and `program` is what it would have run.

    `given_home` is GARRISON_HOME as the shim had it, since the launcher may set that.
    """
    if mode == "run":
        return end_as(_run(vendor, script, given_home, list(program)))
    try:
        if _wants(vendor, script):
            print("distill")
    except Exception as error:  # noqa: BLE001 - guards fail open
        _note(vendor, error)
    return 0


def _wants(vendor: str, script: str) -> bool:
    from garrison.base.config import guard_section

    settings, command = guard_section(), shell_of(vendor).command_in(script) or ""
    return settings.guard_distill and is_noisy(command, settings.guard_distill_commands, settings.guard_distill_except)


def _run(vendor: str, script: str, given_home: str, program: list[str]) -> int:
    own_home = os.environ.get("GARRISON_HOME", "")
    _set_home(given_home)
    environment = given_environment()
    try:
        shell = shell_of(vendor)
        scratch = os.environ.get(shell.scratch_variable) or os.environ.get("TMPDIR") or "/tmp"
        capture = Capture(scratch)
        child = _Child(program, capture.fd)
    except Exception as error:  # noqa: BLE001 - it has not started, so it can still run without us
        _note(vendor, error)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execvpe(program[0], program, environment)
    try:
        _set_home(own_home)
        command = ["sh", "-c", shell.command_in(script) or ""]
        return _follow(child, capture, Narrator(command, shell, _move_logs_if_need_be(scratch)))
    except Exception as error:  # noqa: BLE001 - it has started, so its output is passed on as it is
        _note(vendor, error)
        capture.rewind()
        while True:
            exit_code = child.wait(_POLL_S)
            for data in capture.news():
                write_out(data)
            if exit_code is not None:
                return exit_code


class _Child:
    """The command, in our process group. Signals reach it once, as they do under `exec`."""

    def __init__(self, program: list[str], output: int) -> None:
        self._inbox = Inbox(signal.SIGCHLD, *RELAYED)
        self._witness = Witness()
        self._pid = start(program, output)
        self._exit_code: int | None = None
        self.stopped_by: int | None = None

    def wait(self, seconds: float) -> int | None:
        """Its exit code, negative for death by a signal. None while it runs."""
        if self._exit_code is None and ready_among([self._inbox.fd], seconds):
            received = [number for number in self._inbox.take() if number != signal.SIGCHLD]
            if received and not self._witness.was_signalled():
                pass_signals(self._pid, received)
            self.stopped_by = self.stopped_by or next((number for number in received if number in STOPPING), None)
            ended, status = os.waitpid(self._pid, os.WNOHANG)
            if ended:
                self._exit_code = os.waitstatus_to_exitcode(status)
                self._witness.dismiss()
        return self._exit_code


def _follow(child: _Child, capture: Capture, narrator: Narrator) -> int:
    started, is_behind, was_stopped = time.monotonic(), False, False
    while (exit_code := child.wait(0 if is_behind else _POLL_S)) is None:
        pieces = list(islice(capture.news(), _PIECES_AT_ONCE))
        for data in pieces:
            narrator.feed(data)
        # Whoever sends TERM may send KILL soon after.
        write_out(narrator.update(time.monotonic() - started, urgent=bool(child.stopped_by) and not was_stopped))
        is_behind, was_stopped = len(pieces) == _PIECES_AT_ONCE, bool(child.stopped_by)
    for data in capture.news():
        narrator.feed(data)
    if exit_code < 0:
        write_out(narrator.finish(128 - exit_code, f"killed by {name_of(-exit_code)}"))
    else:
        write_out(narrator.finish(exit_code, f"after {name_of(child.stopped_by)}" if child.stopped_by else ""))
    return exit_code


def _move_logs_if_need_be(scratch: str) -> str | None:
    """A sandbox may close the user's home and leave a temporary folder open. Returns the GARRISON_HOME there."""
    folder = state_folder()
    while not os.path.exists(folder):
        folder = os.path.dirname(folder) or "/"
    if os.access(folder, os.W_OK):
        return None
    home = os.path.join(os.path.abspath(scratch), f"garrison-{os.getuid()}")
    with suppress(OSError):
        with suppress(FileExistsError):
            os.mkdir(home, 0o700)
        # Anyone could have made it first.
        status = os.lstat(home)
        if (status.st_uid, status.st_mode) == (os.getuid(), stat.S_IFDIR | 0o700):
            _set_home(home)
            return home
    return None


def _set_home(home: str) -> None:
    if home:
        os.environ["GARRISON_HOME"] = home
    else:
        os.environ.pop("GARRISON_HOME", None)


def _note(vendor: str, error: Exception) -> None:
    with suppress(Exception):
        from garrison.guard.trouble import note

        note(vendor, "distill", error)
