"""Start a module of Garrison as a process, and turn such a process into another program."""

import ctypes
import os
import signal
import sys
import warnings  # noqa: F401  `os.execvpe` imports it, by which time a confinement may have hidden it.
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import NoReturn

# The name that the processes of our own confinement give themselves.
WRAPPER = b"garrison-walls"
CANNOT_START = 126
_NOT_FOUND = 127
_PR_SET_CHILD_SUBREAPER = 36


def module_command(module: str) -> list[str]:
    """Runs its `main()` with this process's imports, whatever the folder and the variables there."""
    # An editable install may be found by an import hook, which -S leaves out.
    installed_in = os.path.abspath(os.path.join(__file__, "../../.."))
    path = [*filter(os.path.isabs, sys.path), installed_in]
    return [sys.executable, "-I", "-S", "-c", f"import sys; sys.path[:] = {path!a}; from {module} import main; main()"]


def become(command: Sequence[str] | Sequence[bytes], environ: Mapping[bytes, bytes]) -> NoReturn:
    """Replace this process, or exit as a shell would."""
    reset_signals()
    try:
        os.execvpe(command[0], tuple(map(os.fsencode, command)), environ)
    except (OSError, ValueError) as error:
        code = _NOT_FOUND if isinstance(error, FileNotFoundError) else CANNOT_START
        give_up(f"cannot run {os.fsdecode(command[0])}", error, code)


def give_up(what: str, error: Exception, code: int = CANNOT_START) -> NoReturn:
    with suppress(OSError):
        os.write(2, os.fsencode(f"garrison: {what}: {getattr(error, 'strerror', None) or error}\n"))
    os._exit(code)


def reset_signals() -> None:
    """Ignored and blocked signals outlive an exec, and both Python and `nohup` leave some."""
    for number in signal.valid_signals():
        with suppress(OSError, ValueError):
            signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())


def shell_code(status: int) -> int:
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


def libc(function: str, *arguments: int | bytes | None, doing: str | None = None) -> int:
    """Call a C function that fails with -1 and `errno`."""
    # A bare int would fill only half of a variadic argument.
    widened = (ctypes.c_ulong(argument) if isinstance(argument, int) else argument for argument in arguments)
    result: int = getattr(_library(), function)(*widened)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{doing or function}: {os.strerror(ctypes.get_errno())}")
    return result


def prctl(option: int, value: int | bytes) -> None:
    libc("prctl", option, value, 0, 0, 0)


def adopt_orphans(*, on: bool) -> None:
    """On Linux, even a double fork then stays this process's descendant."""
    if sys.platform == "linux":
        prctl(_PR_SET_CHILD_SUBREAPER, int(on))


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)
