"""Garrison's own log file.

An exception's message can quote the record that caused it, so only its type and frames are written.
"""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from garrison.base.paths import private_file, state_dir

MAX_BYTES = 1_000_000


def log_file() -> Path:
    return state_dir() / "garrison.log"


def debug(message: str) -> None:
    if os.environ.get("GARRISON_DEBUG", "") not in ("", "0"):
        _append(message)


def bug(where: str, error: BaseException) -> None:
    import traceback

    _append(f"{where}: {type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}")


def _append(message: str) -> None:
    # A full or read-only disk must not turn logging into a second failure.
    with suppress(OSError):
        path = private_file(log_file())
        if path.stat().st_size > MAX_BYTES:
            path.replace(path.with_suffix(".log.1"))
        with private_file(path).open("a", encoding="utf-8", errors="replace") as log:
            log.write(f"{datetime.now(UTC).isoformat(timespec='milliseconds')} {message}\n")
