"""`exec` and `distill` themselves. They take over the process's signals, so they are for a command line only.

Each returns an exit code, which is negative for death by that signal.
"""

import errno
import os
import signal
import time

from garrison.distill.child import pass_signals, ready_among, start, write_out
from garrison.distill.distiller import DEFAULT_MAX_BYTES, Distiller
from garrison.distill.relay import RELAYED, STOPPING, Inbox, Witness, name_of

_READ_BYTES = 1 << 20
# Whoever sends TERM may send KILL soon after, so a command gets only this long before what it wrote is printed.
_GRACE_S = 0.1
# For what a `tee` behind a process substitution still has to write when the command is gone.
_LINGER_S = 0.05
_CANNOT_RUN, _NOT_FOUND = 126, 127


def distill_stdin(*, exit_code: int | None = None, max_bytes: int = DEFAULT_MAX_BYTES, tool: str | None = None) -> int:
    _fill_standard_descriptors()
    distiller = Distiller(max_bytes=max_bytes, command=[tool] if tool else [])
    inbox = Inbox(*STOPPING)
    while inbox.fd not in ready_among([0, inbox.fd]):
        if not _pass_on(0, distiller):
            write_out(distiller.finish(exit_code))
            # The system keeps one byte of an exit code, and 256 must not come out as success.
            return (exit_code or 0) if exit_code in (None, *range(256)) else 1
    number = inbox.take()[0]
    _drain(0, distiller)
    write_out(distiller.finish(128 + number, cause=f"interrupted by {name_of(number)}"))
    return -number


def shell_command(script: str) -> list[str]:
    """The user's shell if it speaks the language that agents write, else bash, else sh."""
    own = os.environ.get("SHELL", "")
    shells = [own] if os.path.basename(own) in ("bash", "zsh") else []
    shells += [os.path.join(folder, "bash") for folder in os.get_exec_path() if os.path.isabs(folder)]
    return [next((shell for shell in shells if os.access(shell, os.X_OK)), "/bin/sh"), "-c", "--", script]


def execute(command: list[str], *, max_bytes: int = DEFAULT_MAX_BYTES) -> int:
    _fill_standard_descriptors()
    distiller = Distiller(max_bytes=max_bytes, command=command)
    inbox = Inbox(signal.SIGCHLD, *RELAYED)
    witness = Witness()
    output, writable = os.pipe()
    try:
        try:
            pid = start(command, writable)
        except OSError as error:
            return _cannot_run(command[0], error)
        finally:
            os.close(writable)
        exit_code, stopped_by = _follow(pid, output, distiller, inbox, witness)
    finally:
        witness.dismiss()
    if not _drain(output, distiller):
        _leave_a_reader(output)
    if exit_code < 0:
        write_out(distiller.finish(128 - exit_code, cause=f"killed by {name_of(-exit_code)}"))
    else:
        write_out(distiller.finish(exit_code, cause=f"after {name_of(stopped_by)}" if stopped_by else ""))
    return exit_code


def _follow(pid: int, output: int, distiller: Distiller, inbox: Inbox, witness: Witness) -> tuple[int, int | None]:
    """Until the command exits: its exit code, and the last signal that asked it to."""
    watched = [output, inbox.fd]
    stopped_by: int | None = None
    deadline: float | None = None
    while True:
        timeout = None if deadline is None else max(0, deadline - time.monotonic())
        ready = ready_among(watched, timeout)
        if output in ready and not _pass_on(output, distiller):
            watched.remove(output)
        if inbox.fd in ready:
            received = [number for number in inbox.take() if number != signal.SIGCHLD]
            if received and not witness.was_signalled():
                pass_signals(pid, received)
            if stopping := [number for number in received if number in STOPPING]:
                stopped_by, deadline = stopping[-1], deadline or time.monotonic() + _GRACE_S
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                return os.waitstatus_to_exitcode(status), stopped_by
        if stopped_by and deadline is not None and time.monotonic() >= deadline:
            write_out(distiller.interim(f"INTERRUPTED by {name_of(stopped_by)}, and still running"))
            deadline = None


def _fill_standard_descriptors() -> None:
    """If one is closed, a pipe of ours would take its number. These stand-ins are not passed on to the command."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(descriptor)


def _pass_on(source: int, distiller: Distiller) -> bool:
    """False at the end of the output."""
    data = os.read(source, _READ_BYTES)
    distiller.feed(data)
    return bool(data)


def _drain(source: int, distiller: Distiller) -> bool:
    """Read on for a moment. False if something still holds the other end."""
    deadline = time.monotonic() + _LINGER_S
    while ready_among([source], max(0, deadline - time.monotonic())):
        if not _pass_on(source, distiller):
            return True
        if time.monotonic() > deadline:
            break
    return False


def _leave_a_reader(output: int) -> None:
    """A background child would die of SIGPIPE at its next line. This reader ends when the last such child does."""
    ends = [
        (os.POSIX_SPAWN_DUP2, output, 0),
        (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
        (os.POSIX_SPAWN_DUP2, 1, 2),
    ]
    try:
        os.posix_spawn("/bin/sh", ["sh", "-c", "cd /; exec cat"], {}, file_actions=ends, setpgroup=0)
    except OSError:
        return


def _cannot_run(program: str, error: OSError) -> int:
    missing = error.errno == errno.ENOENT
    reason = "command not found" if missing else error.strerror
    hint = "Check its name and PATH; for pipes or && use --shell." if missing else "Check that it is a program."
    write_out(f"garrison: {program!r}: {reason}. {hint}\n".encode(), 2)
    return _NOT_FOUND if missing else _CANNOT_RUN
