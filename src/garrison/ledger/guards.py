"""The machine store as a hook uses it: opened with few imports, and never waited on for long."""

import os
import time

from garrison.base.errors import UserError
from garrison.base.folders import state_folder
from garrison.ledger.migrations import MIGRATIONS, format_version
from garrison.ledger.retention import expire

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Sequence
    from types import TracebackType
    from typing import Any, TypeVar

    T = TypeVar("T")
else:
    # All that `sqlite3` adds to it is adapters for dates, whose import costs a fifth of Python's start.
    import _sqlite3 as sqlite3

# A hook lets its tool run within a second, whatever state the ledger is in.
BUSY_TIMEOUT_S = 0.5


class GuardStore:
    """`with store as connection` is one transaction under the write lock; `store.read` takes none.

    Every failure is a UserError that names the file. After one, the store fails at once, so that six rules do not each
    wait for the same lock.
    """

    def __init__(self, path: str | None = None, timeout_s: float = BUSY_TIMEOUT_S) -> None:
        self.path = path or os.path.join(state_folder(), "machine.db")
        self._timeout_s = timeout_s
        self._connection: sqlite3.Connection | None = None
        self._failure: UserError | None = None

    def __enter__(self) -> sqlite3.Connection:
        self.read("BEGIN IMMEDIATE")
        return self._connect()

    def __exit__(self, kind: object, error: BaseException | None, traceback: "TracebackType | None") -> None:
        if isinstance(error, sqlite3.Error):
            raise self._failed(error) from error
        if self._connection:
            self.read("ROLLBACK" if error else "COMMIT")

    def read(self, query: str, *values: object) -> "list[tuple[Any, ...]]":
        try:
            return self._connect().execute(query, values).fetchall()
        except (sqlite3.Error, OSError) as error:
            raise self._failed(error) from error

    def query(self, reader: "Callable[[sqlite3.Connection, float], list[T]]", now: float) -> "list[T]":
        """As `read`, for a table that has a reader of its own."""
        try:
            return reader(self._connect(), now)
        except (sqlite3.Error, OSError) as error:
            raise self._failed(error) from error

    def recall(self, session: str, key: str) -> str | None:
        rows = self.read("SELECT value FROM memo WHERE session = ? AND key = ?", session, key)
        return rows[0][0] if rows else None

    def remember(self, session: str, key: str, value: str, now: float | None = None) -> None:
        with self as connection:
            connection.execute(
                "INSERT OR REPLACE INTO memo VALUES (?, ?, ?, ?)", (session, key, value, now or time.time())
            )

    def remember_once(self, session: str, key: str, now: float) -> bool:
        """False if it was already remembered."""
        if self.recall(session, key) is not None:
            return False
        with self as connection:
            expire(connection, "memo", now)
            return bool(
                connection.execute("INSERT OR IGNORE INTO memo VALUES (?, ?, '', ?)", (session, key, now)).rowcount
            )

    def forget(self, session: str, key: str) -> None:
        if self.recall(session, key) is not None:
            with self as connection:
                connection.execute("DELETE FROM memo WHERE session = ? AND key = ?", (session, key))

    def hold_notes(self, session: str, reader: str, notes: "Sequence[str]", now: float) -> None:
        with self as connection:
            expire(connection, "note", now)
            connection.executemany("INSERT INTO note VALUES (?, ?, ?, ?)", [(session, reader, n, now) for n in notes])

    def take_notes(self, session: str, reader: str) -> list[str]:
        theirs = "FROM note WHERE session = ? AND reader = ?"
        if not self.read(f"SELECT 1 {theirs} LIMIT 1", session, reader):
            return []
        with self as connection:
            notes = [text for (text,) in connection.execute(f"SELECT text {theirs} ORDER BY rowid", (session, reader))]
            connection.execute(f"DELETE {theirs}", (session, reader))
        return notes

    def close(self, *, checkpoint: bool = True) -> None:
        """The last to close a file copies its log into it and waits for the disk, which can be left to the next."""
        connection, self._connection = self._connection, None
        if connection is None:
            return
        reader = self._reader() if connection.total_changes and not checkpoint else None
        connection.close()
        if reader:
            reader.close()

    def _reader(self) -> sqlite3.Connection | None:
        """While it is open no other is the last, and being read-only it cannot checkpoint when it closes."""
        escaped = self.path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        try:
            reader = sqlite3.connect(f"file:{escaped}?mode=ro", timeout=0, uri=True)
            format_version(reader)
        except sqlite3.Error:
            return None
        return reader

    def _connect(self) -> sqlite3.Connection:
        if self._failure:
            raise self._failure
        if self._connection is None:
            if os.path.exists(self.path):
                self._connection = sqlite3.connect(self.path, timeout=self._timeout_s)
            if self._connection is None or format_version(self._connection) != len(MIGRATIONS):
                from pathlib import Path

                from garrison.ledger.connection import connect

                self.close()
                self._connection = connect(Path(self.path), MIGRATIONS, self._timeout_s)
            self._connection.isolation_level = None
            # In WAL mode this cannot corrupt the file. A power cut may lose the last leases, whose holders it ends too.
            self._connection.execute("PRAGMA synchronous = NORMAL")
        return self._connection

    def _failed(self, error: Exception) -> UserError:
        from pathlib import Path

        from garrison.ledger.connection import unusable

        self.close()
        self._failure = unusable(Path(self.path), error, at_stake="only leases, the streak, mutes and names go")
        return self._failure
