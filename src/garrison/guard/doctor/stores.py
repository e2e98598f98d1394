"""Try the ledger as a hook would use it, without making, migrating or changing it."""

import os
import sqlite3
import stat
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from garrison.guard.doctor.model import Finding
from garrison.ledger.events import Firing, last_firings
from garrison.ledger.migrations import MIGRATIONS, format_version

FILE = "machine.db"
# Longer than a hook waits, so that a burst of writers is not taken for a lock that stays.
_LOCK_WAIT_S = 2
_MOVE_IT = "Move it away, with its -wal and -shm files. A new one is made; leases, records, mutes and names are lost."


class Ledger(NamedTuple):
    problem: Finding | None = None
    # By vendor and guard.
    firings: Mapping[tuple[str, str], Firing] = {}


def probe_ledger(folder: Path) -> Ledger:
    path = folder / FILE

    def failed(state: str, fix: str) -> Ledger:
        return Ledger(Finding(None, f"The ledger, {path}, {state}.", fix))

    try:
        if obstacle := _unwritable(path):
            return failed(obstacle, "Make it yours and writable, or set GARRISON_HOME and run `garrison install`.")
        if not path.exists():
            return Ledger()
        if not path.is_file():
            return failed("is not a file", "Move it away.")
        # Not read-only: that could not try the lock, and would leave SQLite's side files behind.
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, timeout=_LOCK_WAIT_S)) as connection:
            if (version := format_version(connection)) > len(MIGRATIONS):
                return failed("was written by a newer Garrison", "Upgrade Garrison, then run `garrison install`.")
            if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                return failed("is corrupt", _MOVE_IT)
            # The next hook brings an older one up to date.
            firings = last_firings(connection) if version == len(MIGRATIONS) else {}
            connection.execute("BEGIN IMMEDIATE")
            connection.rollback()
            return Ledger(firings=firings)
    except OSError as error:
        return failed(f"cannot be reached: {error.strerror}", "Check its disk and permissions.")
    except sqlite3.Error as error:
        match error.sqlite_errorcode & 0xFF:
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                return failed("is locked by another process", "End the one that has it open: `lsof` on it says which.")
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_ERROR:
                return failed(f"is corrupt ({error})", _MOVE_IT)
        return failed(f"cannot be used: {error}", "Check its disk and permissions.")


def _unwritable(path: Path) -> str | None:
    """SQLite also writes two files beside it."""
    folder = next(parent for parent in path.parents if os.path.lexists(parent))
    if not folder.is_dir():
        return f"cannot be made, since {folder} is not a folder"
    for each in (path, Path(f"{path}-wal"), Path(f"{path}-shm"), folder):
        if each.exists() and not (os.access(each, os.R_OK | os.W_OK) and each.stat().st_mode & stat.S_IWUSR):
            return "is read-only" if each == path else f"cannot be written, since {each} is read-only"
    return None
