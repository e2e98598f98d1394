"""Open OpenCode's database without changing anything beside it, and with its credential tables shut."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from garrison.base.files import stamp
from garrison.vendors.contract import UnknownFormatError

_READABLE = ("session", "message", "part", "sqlite_master")
_BUSY_TIMEOUT_S = 0.5


class Database:
    def __init__(self, path: Path, *, live: bool) -> None:
        self.path = path
        self._live = live
        self._wal = Path(f"{path.resolve()}-wal")

    def stamp(self) -> object:
        """Changes with every write; most go to the write-ahead log alone."""
        return stamp(self.path), stamp(self._wal)

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        # A plain read-only connection would create -wal and -shm files. Without a log, the main file is
        # all there is. With one, a running OpenCode has both already, and a copy is indexed in memory.
        has_log = self._wal.exists()
        options = "immutable=1" if not has_log else "mode=ro" if self._live else "mode=ro&vfs=unix-none"
        try:
            uri = f"{self.path.absolute().as_uri()}?{options}"
            with closing(sqlite3.connect(uri, uri=True, timeout=_BUSY_TIMEOUT_S)) as connection:
                if has_log and not self._live:
                    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
                connection.text_factory = lambda data: data.decode("utf-8", "replace")
                connection.set_authorizer(_only_transcripts)
                yield connection
        except sqlite3.Error as error:
            if str(error).startswith("no such"):
                raise UnknownFormatError("its tables are not the ones that Garrison knows") from error
            raise OSError(None, f"SQLite reports {getattr(error, 'sqlite_errorname', 'an error')}") from error


def _only_transcripts(action: int, table: str | None, *details: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_READ and table not in _READABLE else sqlite3.SQLITE_OK
