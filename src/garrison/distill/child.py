"""Starting a command as its caller would have, and writing on its behalf."""

import errno
import os
import select
import signal


def start(command: list[str], output: int) -> int:
    def spawn(arguments: list[str]) -> int:
        return os.posix_spawnp(
            arguments[0],
            arguments,
            given_environment(),
            file_actions=[(os.POSIX_SPAWN_DUP2, output, 1), (os.POSIX_SPAWN_DUP2, output, 2)],
            # Python ignores these for itself, and a child would inherit that.
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
            setsigmask=blocked,
        )

    blocked = signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
    if not command[0]:
        raise FileNotFoundError(errno.ENOENT, "")
    try:
        return spawn(command)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
    # A script with no #! line, which a shell would run itself.
    return spawn(["/bin/sh", "-c", 'exec "$0" "$@"', *command])


def given_environment() -> dict[bytes, bytes]:
    """As it was given to us: in the C locale, Python sets LC_CTYPE as it starts."""
    environment = dict(os.environb)
    try:
        with open("/proc/self/environ", "rb") as file:
            given = [entry for entry in file.read().split(b"\0") if entry.startswith(b"LC_CTYPE=")]
    except OSError:
        return environment
    environment.pop(b"LC_CTYPE", None)
    if given:
        environment[b"LC_CTYPE"] = given[0].partition(b"=")[2]
    return environment


def pass_signals(pid: int, numbers: list[int]) -> None:
    for number in numbers:
        try:
            os.kill(pid, number)
        except PermissionError:
            # It changed its user, as sudo does. The sender could not have reached it either.
            return


def ready_among(descriptors: list[int], timeout_s: float | None = None, event: int = select.POLLIN) -> list[int]:
    # Not select(), which refuses a descriptor above 1023.
    poller = select.poll()
    for descriptor in descriptors:
        poller.register(descriptor, event)
    return [descriptor for descriptor, _ in poller.poll(None if timeout_s is None else timeout_s * 1000)]


def write_out(data: bytes, target: int = 1) -> None:
    try:
        while data:
            ready_among([target], event=select.POLLOUT)
            data = data[os.write(target, data) :]
    except OSError:
        # The reader has left, as `head` does. The exit code still counts.
        return
