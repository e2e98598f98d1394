"""The saved outputs: a file each, byte for byte, named `ID.TOOL.log`."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from garrison.base.errors import UserError
from garrison.base.paths import state_dir

MAX_AGE_DAYS = 7
MAX_LOGS = 1_000
MAX_LOG_BYTES = 256 << 20
MAX_TOTAL_BYTES = 512 << 20

_FILE_NAME = re.compile(r"(?P<id>[0-9a-f]{8})\.(?P<tool>.+)\.log")


class SavedLog(NamedTuple):
    id: str
    tool: str
    path: Path
    size: int
    written_at: float


def folder() -> Path:
    return state_dir() / "logs"


def make_folder() -> Path:
    # Parents are made with the default mode, so the state folder is made on its own.
    for path in (state_dir(), folder()):
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder()


class LogWriter:
    """Never raises: a command's run matters more than its log. `problem` says why there is none."""

    def __init__(self, tool: str) -> None:
        self.id = os.urandom(4).hex()
        self.size = 0
        self.problem = "it was removed meanwhile"
        self._file: BinaryIO | None = None
        try:
            self._path = make_folder() / f"{self.id}.{tool}.log"
            self._file = open(self._path, "xb", opener=lambda path, flags: os.open(path, flags, 0o600))  # noqa: SIM115
        except OSError as error:
            self.problem = str(error.strerror)

    def write(self, data: bytes) -> None:
        if self._file is None:
            return
        try:
            self.size += self._file.write(data[: MAX_LOG_BYTES - self.size])
            # So that a run that is killed leaves all that it wrote.
            self._file.flush()
        except OSError as error:
            self.problem = str(error.strerror)
            # The command needs the disk more than half a log does.
            with suppress(OSError):
                self._path.unlink()
            self._close_file()

    def is_stored(self) -> bool:
        return self._file is not None and os.path.exists(self._path)

    def close(self) -> None:
        self._close_file()
        prune(keep=self.id)

    def _close_file(self) -> None:
        with suppress(OSError):
            if self._file:
                self._file.close()
        self._file = None


def saved_logs() -> list[SavedLog]:
    """Newest first."""
    logs = []
    with suppress(OSError):
        for path in folder().iterdir():
            # Another run may be pruning.
            with suppress(OSError):
                if name := _FILE_NAME.fullmatch(path.name):
                    status = path.stat()
                    logs.append(SavedLog(name["id"], name["tool"], path, status.st_size, status.st_mtime))
    return sorted(logs, key=lambda log: -log.written_at)


def find_log(log_id: str) -> SavedLog:
    for log in saved_logs():
        if log.id == log_id.lower():
            return log
    raise UserError(
        f"There is no log {log_id!r} in {folder()}. Logs go after {MAX_AGE_DAYS} days, or sooner if they pile up.",
        hint="`garrison log` lists those that are left.",
    )


def prune(keep: str | None = None) -> None:
    oldest = time.time() - MAX_AGE_DAYS * 86_400
    total = 0
    for count, log in enumerate(sorted(saved_logs(), key=lambda log: log.id != keep), 1):
        total += log.size
        if log.id != keep and (log.written_at < oldest or count > MAX_LOGS or total > MAX_TOTAL_BYTES):
            with suppress(OSError):
                log.path.unlink()
