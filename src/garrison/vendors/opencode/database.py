"""Open OpenCode's database without changing anything beside it, and with its credential tables shut."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from garrison.base.files import stamp
from garrison.vendors.contract import UnknownFormatError
from garrison.vendors.opencode.wal import has_commit

_READABLE = ("session", "message", "part", "sqlite_master")
_BUSY_TIMEOUT_S = 0.5
_MAIN_FILE_ONLY = "immutable=1"
_INDEX_IN_MEMORY = "mode=ro&vfs=unix-none"


class Database:
    def __init__(self, path: Path, *, live: bool) -> None:
        self.path = path
        self._live = live
        self._wal = Path(f"{path.resolve()}-wal")
        self._index = Path(f"{path.resolve()}-shm")

    def stamp(self) -> object:
        """Changes with every write; most go to the write-ahead log alone."""
        return stamp(self.path), stamp(self._wal)

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        try:
            options = self._options()
            uri = f"{self.path.absolute().as_uri()}?{options}"
            with closing(sqlite3.connect(uri, uri=True, timeout=_BUSY_TIMEOUT_S)) as connection:
                if options == _INDEX_IN_MEMORY:
                    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
                connection.text_factory = lambda data: data.decode("utf-8", "replace")
                connection.set_authorizer(_only_transcripts)
                yield connection
        except sqlite3.Error as error:
            if str(error).startswith("no such"):
                raise UnknownFormatError("its tables are not the ones that Garrison knows") from error
            raise OSError(None, f"SQLite reports {getattr(error, 'sqlite_errorname', 'an error')}") from error

    def _options(self) -> str:
        """Even a read-only connection creates a missing log and its index, and can delete a log."""
        # SQLite deletes the log of an empty database.
        if not self._wal.exists() or not self.path.stat().st_size:
            return _MAIN_FILE_ONLY
        if self._live:
            return "mode=ro"
        # Without locks, SQLite deletes a log in which it finds nothing to keep.
        if not has_commit(self._wal):
            return _MAIN_FILE_ONLY
        return "mode=ro&readonly_shm=1" if self._index.exists() else _INDEX_IN_MEMORY


def _only_transcripts(action: int, table: str | None, *details: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _READABLE else sqlite3.SQLITE_OK
