"""Which of this machine's batch workers live. Each holds a lock on a file, which the kernel drops however it dies."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from garrison.base.paths import state_dir
from garrison.base.saving import locked, try_lock, writing


@contextmanager
def present(batch: str) -> Iterator[str]:
    """Gives the new worker's id."""
    # Not `secrets`, whose import every `status` would pay for.
    worker = f"{batch}.{os.urandom(6).hex()}"
    with _holding(f"{worker}.worker") as path:
        try:
            yield worker
        finally:
            path.unlink(missing_ok=True)


@contextmanager
def exporting() -> Iterator[None]:
    """One export at a time, so that an older view of a batch never replaces a newer one."""
    with _holding("export.lock"):
        yield


def is_alive(worker: str) -> bool:
    path = _folder() / f"{worker}.worker"
    with suppress(FileNotFoundError), path.open("rb") as file:
        if not try_lock(file.fileno(), fcntl.LOCK_SH):
            return True
        with suppress(OSError):
            path.unlink()
    return False


def is_worked_on(batch: str) -> bool:
    return any(is_alive(path.stem) for path in _folder().glob(f"{batch}.*.worker"))


@contextmanager
def _holding(name: str) -> Iterator[Path]:
    with ExitStack() as stack:
        with writing():
            _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(locked(_folder() / name))
        yield _folder() / name


def _folder() -> Path:
    return state_dir() / "batches"
