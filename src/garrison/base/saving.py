"""Change files so that a crash or a second writer loses nothing."""

import fcntl
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from garrison.base.errors import UserError
from garrison.base.files import stamp
from garrison.base.git import real

# What a writer that was killed can leave behind.
DRAFT_PATTERN = ".garrison-*.tmp"


def replace_file(path: Path, data: bytes, *, mode: int | None = None) -> None:
    """Write `path` whole or not at all, through any symlink. Its folder must exist.

    A file keeps its mode. A new one gets `mode`, or else what the umask allows.
    """
    with replacing(path, mode=mode) as file:
        file.write(data)


@contextmanager
def replacing(path: Path, *, mode: int | None = None) -> Iterator[BinaryIO]:
    """As `replace_file`, for what is too long to hold in memory. An exception leaves `path` as it was."""
    target = real(path)
    with suppress(FileNotFoundError):
        mode = stat.S_IMODE(target.stat().st_mode)
    # Not named after the target, whose name may already be as long as a name can be.
    draft = target.with_name(DRAFT_PATTERN.replace("*", os.urandom(8).hex()))
    try:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666 if mode is None else mode)
        with open(descriptor, "wb") as file:
            if mode is not None:
                os.fchmod(descriptor, mode)
            yield file
            file.flush()
            os.fsync(descriptor)
        draft.replace(target)
    except OSError as error:
        # The draft's name would mean nothing to the user.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def locked(path: Path, *, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Wait for an exclusive lock on `path`, which is created if need be and must not be a symlink.

    The kernel drops the lock when its owner dies. Threads exclude each other too, so it is not re-entrant.
    """
    while True:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        try:
            if not try_lock(descriptor, fcntl.LOCK_EX):
                on_wait()
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            # Some programs remove their lock file as they leave. A lock on a removed file would exclude nobody.
            if (now := stamp(path)) and now[0] == os.fstat(descriptor).st_ino:
                yield
                return
        finally:
            os.close(descriptor)


def try_lock(descriptor: int, kind: int) -> bool:
    """Says whether it got the lock, and never waits."""
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def writing() -> Iterator[None]:
    """Turn a failure to change a file into a message for the user."""
    try:
        yield
    except OSError as error:
        problem = f"{error.filename or 'A file'} cannot be changed: {error.strerror or error}."
        raise UserError(problem, hint="Check its permissions and the free space, then run this again.") from error
