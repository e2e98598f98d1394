"""Glances at files that another program may be writing or removing."""

import os

# A hook imports this, and cannot afford these two.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime
    from pathlib import Path

_MAX_FIRST_LINE_BYTES = 1 << 20


def first_line(path: "Path | str") -> bytes:
    """Without its line end; empty if there is no such file."""
    try:
        # Opening a pipe would wait for ever.
        if not os.path.isfile(path):
            return b""
        with open(path, "rb") as file:
            return file.readline(_MAX_FIRST_LINE_BYTES).rstrip(b"\r\n")
    except OSError:
        return b""


def stamp(path: "Path | str") -> tuple[int, int, int] | None:
    """Changes when the file does. None if there is no file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def changed_at(path: "Path | str") -> "datetime":
    """When the file was last written; for a missing one, long ago."""
    from datetime import UTC, datetime

    return datetime.fromtimestamp((stamp(path) or (0, 0, 0))[2] / 1e9, UTC)


def sha256_of(path: "Path | str") -> str:
    """In hex. It raises what opening the file raises."""
    import hashlib

    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
