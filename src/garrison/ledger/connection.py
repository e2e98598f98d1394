"""Open a store's SQLite file: owner-only, in WAL mode and at the current format."""

import sqlite3
import time
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.paths import private_file
from garrison.ledger.migrations import Steps, format_version, migrate

_RETRY_S = 0.01


def connect(path: Path, steps: Steps, timeout_s: float) -> sqlite3.Connection:
    """The caller keeps its threads apart. A file that is newer than `steps`, or no database, is not written to."""
    connection = sqlite3.connect(private_file(path), timeout=timeout_s, check_same_thread=False)
    try:
        version = format_version(connection)
        if version > len(steps):
            raise UserError(f"{path} was written by a newer Garrison, and is left as it is.", hint="Upgrade Garrison.")
        if version < len(steps):
            _switch_to_wal(connection, timeout_s)
            migrate(connection, steps)
    except BaseException:
        connection.close()
        raise
    return connection


def unusable(path: Path, error: Exception, *, at_stake: str) -> UserError:
    """`at_stake` says what is lost with the file."""
    return UserError(
        f"{path} cannot be used: {getattr(error, 'strerror', None) or error}.",
        hint=f"Check its disk and permissions. If it is damaged, move it away: {at_stake}.",
    )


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
