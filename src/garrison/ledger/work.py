"""The work store: waves, assignments, reports, artifacts, receipts and sprints, each belonging to one repository.

The tables share one shape, so one set of queries serves them all. What a body means is its owner's business.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.paths import state_dir
from garrison.base.text import encodable
from garrison.ledger.connection import connect, unusable
from garrison.ledger.migrations import WORK_MIGRATIONS

# Long, since a report that gives up waiting is work lost.
BUSY_TIMEOUT_S = 60
# Holds the path of the store that a sprint's worker must leave to its supervisor.
SUPERVISED = "GARRISON_SUPERVISED"
_PARENTS = {"assignment": "wave", "report": "assignment", "artifact": "assignment", "receipt": "tree"}
_ALL = 2**31 - 1


class Rows:
    """One repository's rows, within a transaction. Table names come from code, never from input."""

    def __init__(self, connection: sqlite3.Connection, repository: str) -> None:
        self._connection, self._repository = connection, repository

    def add(self, table: str, id: str, body: str, parent: str | None = None) -> None:
        last = f"SELECT coalesce(max(number), 0) FROM {table} WHERE repository = ?"
        number = self._connection.execute(last, (self._repository,)).fetchone()[0] + 1
        row = {"repository": self._repository, "id": id, "number": number, "body": body}
        if table in _PARENTS:
            row[_PARENTS[table]] = parent
        insert = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        self._connection.execute(insert, tuple(row.values()))

    def replace(self, table: str, id: str, body: str) -> None:
        update = f"UPDATE {table} SET body = ? WHERE repository = ? AND id = ?"
        self._connection.execute(update, (body, self._repository, id))

    def get(self, table: str, id: str) -> str | None:
        select = f"SELECT body FROM {table} WHERE repository = ? AND id = ?"
        row = self._connection.execute(select, (self._repository, encodable(id))).fetchone()
        return str(row[0]) if row else None

    def newest(self, table: str, parent: str | None = None, limit: int | None = None, offset: int = 0) -> list[str]:
        """Bodies, newest first: all of them, or those of one wave, assignment or tree."""
        where = {"repository": self._repository} | ({} if parent is None else {_PARENTS[table]: parent})
        matching = " AND ".join(f"{column} = ?" for column in where)
        select = f"SELECT body FROM {table} WHERE {matching} ORDER BY number DESC LIMIT ? OFFSET ?"
        page = min(_ALL if limit is None else limit, _ALL), min(offset, _ALL)
        return [body for (body,) in self._connection.execute(select, (*where.values(), *page))]


class WorkStore:
    """Holds nothing open between transactions, so threads can share it. Every failure is a UserError that names it."""

    def __init__(self, path: Path | None = None, *, timeout_s: float = BUSY_TIMEOUT_S) -> None:
        self.path = path or state_dir() / "work.db"
        self._timeout_s = timeout_s

    @contextmanager
    def transaction(self, common_dir: Path, *, write: bool = False) -> Iterator[Rows]:
        """The rows of the repository with this git common directory. An exception undoes every write."""
        if write:
            self.refuse_if_supervised()
        with self.connected() as connection, connection:
            # A writer takes the lock before it reads, so that what it read still holds when it writes.
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield Rows(connection, encodable(str(common_dir)))

    @contextmanager
    def connected(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = connect(self.path, WORK_MIGRATIONS, self._timeout_s)
        except (sqlite3.Error, OSError) as error:
            raise self.unusable(error) from error
        try:
            with closing(connection):
                yield connection
        except sqlite3.Error as error:
            raise self.unusable(error) from error

    def refuse_if_supervised(self) -> None:
        if os.environ.get(SUPERVISED) == str(self.path):
            raise UserError(
                "A sprint's worker does not write to the ledger, and starts no work of its own.",
                hint="End with your report as JSON; the supervisor checks and stores it.",
            )

    def repository_of(self, table: str, id: str) -> Path | None:
        """The git common directory of the repository that has a row with this random id. It makes no store."""
        if not self.path.exists():
            return None
        with self.connected() as connection:
            row = connection.execute(f"SELECT repository FROM {table} WHERE id = ?", (id,)).fetchone()
        return Path(row[0]) if row else None

    def unusable(self, error: Exception) -> UserError:
        at_stake = "assignments, reports, artifacts, receipts, sprints and batches go with it"
        return unusable(self.path, error, at_stake=at_stake)
