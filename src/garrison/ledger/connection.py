"""Open a store's SQLite file: owner-only, in WAL mode and at the current format."""

import errno
import sqlite3
import time
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.paths import private_file
from garrison.ledger.migrations import Steps, format_version, migrate

_RETRY_S = 0.01
_DAMAGE = "SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"


def connect(path: Path, steps: Steps, timeout_s: float) -> sqlite3.Connection:
    """The caller keeps its threads apart. A file that is newer than `steps`, or no database, is not written to."""
    connection = sqlite3.connect(private_file(path), timeout=timeout_s, check_same_thread=False)
    try:
        version = format_version(connection)
        refuse_if_newer(path, version, steps)
        if version < len(steps):
            _switch_to_wal(connection, timeout_s)
            migrate(connection, steps)
    except BaseException:
        connection.close()
        raise
    return connection


def refuse_if_newer(path: Path, version: int, steps: Steps) -> None:
    if version > len(steps):
        raise UserError(f"{path} was written by a newer Garrison, and is left as it is.", hint="Upgrade Garrison.")


def unusable(path: Path, error: Exception, *, at_stake: str) -> UserError:
    """`at_stake` says what is lost with the file. Only a file that shows damage is ever advised to be given up."""
    code = getattr(error, "sqlite_errorname", "")
    if code == "SQLITE_FULL" or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        hint = "Free some space, then try again. What it holds is safe."
    elif code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        hint = "Another process is writing to it. Try again, and if this lasts, look for one that is suspended."
    elif code.startswith(_DAMAGE) or not isinstance(error, OSError | sqlite3.Error):
        hint = f"It seems to be damaged. To start afresh, move it away: {at_stake}."
    else:
        # A disk that is too full for the files beside it shows as an I/O error, or as a file that cannot be opened.
        hint = "Check the free space on its disk, and its permissions, then try again."
    return UserError(f"{path} cannot be used: {getattr(error, 'strerror', None) or error}.", hint=hint)


def _switch_to_wal(connection: sqlite3.Connection, timeout_s: float) -> None:
    """Of two that switch at once, SQLite refuses one straight away, whatever the timeout, to avoid a deadlock."""
    deadline = time.monotonic() + timeout_s
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
        time.sleep(_RETRY_S)
