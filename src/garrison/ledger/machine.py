"""The machine store: one SQLite file for what belongs to this computer."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from garrison.base.paths import state_dir
from garrison.ledger.connection import connect, unusable
from garrison.ledger.migrations import MIGRATIONS
from garrison.ledger.retention import RETENTION_S, SETTLING_S
from garrison.world.observations import LedgerRead, Milestone, Named, Silenced
from garrison.world.terms import Silence

# For everything but mutes, the milestones of the current streak and the rot before it.
RETENTION = timedelta(seconds=RETENTION_S)
_BUSY_TIMEOUT_S = 2


class MachineStore:
    """The file is made by the first write. Every failure is a UserError that names it."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or state_dir() / "machine.db"
        self._connection: sqlite3.Connection | None = None
        # Counted, since the next may be to another file in the same place.
        self._connections = 0

    def version(self) -> object:
        """Changes when anyone has written milestones, silences, names or what is known of descendants."""
        if not self.exists():
            return None
        with self.open() as connection:
            return self._connections, connection.execute("SELECT number FROM revision").fetchone()

    def last_write(self) -> object:
        """Changes when anyone has written anything. It reads no table."""
        if not self.exists():
            return None
        with self.open() as connection:
            return self._connections, connection.execute("PRAGMA data_version").fetchone(), connection.total_changes

    def read(self) -> LedgerRead:
        if not self.exists():
            return LedgerRead((), ())
        with self.open() as connection:
            milestones = connection.execute("SELECT session, at, path, clean, worktree FROM milestone")
            silences = connection.execute("SELECT alert_id, silence, at, until FROM silence")
            return LedgerRead(
                tuple(
                    Milestone(s, datetime.fromisoformat(at), path, bool(clean), worktree)
                    for s, at, path, clean, worktree in milestones
                ),
                tuple(
                    Silenced(alert, Silence(how), datetime.fromisoformat(at), until and datetime.fromisoformat(until))
                    for alert, how, at, until in silences
                ),
                _names(connection),
            )

    def add_milestones(self, milestones: Iterable[Milestone], now: datetime) -> None:
        rows = [(m.session, as_text(m.at), m.path, m.clean, m.worktree) for m in milestones]
        with self.open() as connection, connection:
            connection.executemany(
                "INSERT INTO milestone VALUES (?, ?, ?, ?, ?) "
                # A row from version 1 has no worktree until its transcript is read again.
                "ON CONFLICT (session, at) DO UPDATE SET worktree = coalesce(worktree, excluded.worktree)",
                rows,
            )
            last_rot = "(SELECT coalesce(max(at), '') FROM milestone WHERE path IS NULL)"
            unneeded = f"at < {last_rot} OR (path IS NOT NULL AND NOT clean)"
            cutoff = expired_before(connection, "milestone", now)
            connection.execute(f"DELETE FROM milestone WHERE at < ? AND ({unneeded})", (cutoff,))

    def silence(self, silenced: Silenced) -> None:
        row = silenced.alert_id, silenced.silence, as_text(silenced.at), silenced.until and as_text(silenced.until)
        with self.open() as connection, connection:
            connection.execute("INSERT OR REPLACE INTO silence VALUES (?, ?, ?, ?)", row)
            expired = (Silence.MUTED, expired_before(connection, "silence", silenced.at))
            connection.execute("DELETE FROM silence WHERE silence != ? AND coalesce(until, at) < ?", expired)

    def restore(self, alert_id: str) -> None:
        with self.open() as connection, connection:
            connection.execute("DELETE FROM silence WHERE alert_id = ?", (alert_id,))

    def change_names(self, change: Callable[[Sequence[Named]], Iterable[Named]], now: datetime) -> None:
        """Replace the names by what `change` makes of them, under the write lock, so that no two take one name."""
        with self.open() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            cutoff = expired_before(connection, "name", now)
            rows = [(n.session, n.name, at) for n in change(_names(connection)) if (at := as_text(n.at)) >= cutoff]
            connection.execute("DELETE FROM name")
            connection.executemany("INSERT INTO name VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def exists(self) -> bool:
        return self._connection is not None or os.path.exists(self.path)

    @contextmanager
    def open(self) -> Iterator[sqlite3.Connection]:
        try:
            yield self._connection or self._connect()
        except (sqlite3.Error, OSError, ValueError) as error:
            self.close()
            at_stake = "only the streak, mutes, names and what is known of orphans go"
            raise unusable(self.path, error, at_stake=at_stake) from error

    def _connect(self) -> sqlite3.Connection:
        # The monitor's lock keeps its threads apart.
        self._connection = connect(self.path, MIGRATIONS, _BUSY_TIMEOUT_S)
        self._connections += 1
        return self._connection


def _names(connection: sqlite3.Connection) -> tuple[Named, ...]:
    rows = connection.execute("SELECT session, name, at FROM name ORDER BY session")
    return tuple(Named(session, name, datetime.fromisoformat(at)) for session, name, at in rows)


def expired_before(connection: sqlite3.Connection, table: str, now: datetime) -> str:
    """The rule of `retention`, for a table whose `at` is text. Empty, and so before any time, if nothing is settled."""
    settled_by = as_text(now - timedelta(seconds=SETTLING_S))
    (settled,) = connection.execute(f"SELECT max(at) FROM {table} WHERE at <= ?", (settled_by,)).fetchone()
    return as_text(datetime.fromisoformat(settled) - RETENTION) if settled else ""


def as_text(moment: datetime) -> str:
    """In one zone and of one length, so that text order is time order."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")
