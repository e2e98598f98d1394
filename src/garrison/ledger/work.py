"""The work store: waves, assignments, reports, artifacts, receipts and sprints, each belonging to one repository.

The tables share one shape, so one set of queries serves them all. What a body means is its owner's business.
A repository's key is the path of its git folder in `work.db`, and its name (see `naming.py`) on a server.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.paths import state_dir
from garrison.base.text import encodable
from garrison.ledger.address import SUPERVISED as SUPERVISED
from garrison.ledger.address import Address, shared_address
from garrison.ledger.connection import connect, unusable
from garrison.ledger.engines import Connection, marks, transaction
from garrison.ledger.membership import Membership
from garrison.ledger.migrations import WORK_MIGRATIONS
from garrison.ledger.outages import Patience

# Long, since a report that gives up waiting is work lost.
BUSY_TIMEOUT_S = 60
PARENTS = {"assignment": "wave", "report": "assignment", "artifact": "assignment", "receipt": "tree"}
_ALL = 2**31 - 1


class Rows:
    """One repository's rows, within a transaction. Table names come from code, never from input."""

    def __init__(self, connection: Connection, repository: str) -> None:
        self._connection, self._repository = connection, repository

    def add(self, table: str, id: str, body: str, parent: str | None = None) -> None:
        last = f"SELECT coalesce(max(number), 0) FROM {table} WHERE repository = ?"
        number = next(self._connection.execute(last, (self._repository,)))[0] + 1
        row = {"repository": self._repository, "id": id, "number": number, "body": body}
        if table in PARENTS:
            row[PARENTS[table]] = parent
        insert = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks(len(row))})"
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
        where = {"repository": self._repository} | ({} if parent is None else {PARENTS[table]: parent})
        matching = " AND ".join(f"{column} = ?" for column in where)
        select = f"SELECT body FROM {table} WHERE {matching} ORDER BY number DESC LIMIT ? OFFSET ?"
        page = min(_ALL if limit is None else limit, _ALL), min(offset, _ALL)
        return [body for (body,) in self._connection.execute(select, (*map(encodable, where.values()), *page))]

    def by_id(self, table: str) -> dict[str, str]:
        select = f"SELECT id, body FROM {table} WHERE repository = ?"
        return dict(self._connection.execute(select, (self._repository,)).fetchall())


class WorkStore:
    """Holds nothing open between transactions, so threads can share it. Every failure is a UserError that names it.

    It is the file or the server that is given, or else wherever the user keeps it. `timeout_s` is the wait for a lock;
    `budget_s` bounds all waiting for a server, from the first connection on.
    """

    def __init__(
        self,
        path: Path | None = None,
        *,
        timeout_s: float = BUSY_TIMEOUT_S,
        address: Address | None = None,
        budget_s: float | None = None,
    ) -> None:
        self.path = path or state_dir() / "work.db"
        # For making a connection. Long work sets its own.
        self.patience = Patience(0)
        self._timeout_s, self._address, self._is_given = timeout_s, address, bool(path or address)
        self._budget_s = budget_s
        self._names: dict[tuple[Path, bool], str] = {}

    @cached_property
    def address(self) -> Address | None:
        """Of its server. None if it is the file at `path`."""
        return self._address if self._is_given else shared_address()

    def __str__(self) -> str:
        return str(self.address or self.path)

    @contextmanager
    def transaction(self, common_dir: Path | str, *, write: bool = False) -> Iterator[Rows]:
        """The rows of the repository with this git common directory, or this key. An exception undoes every write."""
        if write:
            self.refuse_if_supervised()
        if not (self.address or self._is_given):
            Membership.of_clone(Path(common_dir)).refuse_second_copy()
        with self.connected() as connection:
            key = self.key(connection, common_dir, write=write) if isinstance(common_dir, Path) else common_dir
            with transaction(connection, *([key] if write else [])):
                yield Rows(connection, key)

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        try:
            connection = self.patience.retrying(self._connect)
        except (sqlite3.Error, OSError) as error:
            raise self.unusable(error) from error
        try:
            with closing(connection):
                yield connection
        except sqlite3.Error as error:
            raise self.unusable(error) from error

    def key(self, connection: Connection, common_dir: Path, *, write: bool = False) -> str:
        """Outside a transaction. A clone that is about to write to a server is noted as belonging there."""
        if self.address is None:
            return encodable(str(common_dir))
        if (common_dir, write) not in self._names:
            from garrison.ledger.naming import shared_name

            self._names[common_dir, write] = shared_name(connection, common_dir, settle=write)
            if write:
                Membership.of_clone(common_dir).join(self.address)
        return self._names[common_dir, write]

    def refuse_if_supervised(self) -> None:
        if os.environ.get(SUPERVISED) == str(self.path):
            raise UserError(
                "A sprint's worker does not write to the ledger, and starts no work of its own.",
                hint="End with your report as JSON; the supervisor checks and stores it.",
            )

    def key_of(self, table: str, id: str) -> str | None:
        """Of the repository that has a row with this random id. It runs no git, and makes no file."""
        if not (self.address or self.path.exists()):
            return None
        with self.connected() as connection:
            row = connection.execute(f"SELECT repository FROM {table} WHERE id = ?", (id,)).fetchone()
        return str(row[0]) if row else None

    def repository_of(self, table: str, id: str) -> Path | None:
        """As `key_of`, for a file, where the key is a git common directory."""
        return Path(key) if not self.address and (key := self.key_of(table, id)) else None

    def unusable(self, error: Exception) -> UserError:
        if self.address:
            problem = f"The shared ledger at {self.address} holds a record that cannot be read: {error}."
            return UserError(problem, hint="Upgrade Garrison, or restore a backup with `garrison ledger copy`.")
        at_stake = "assignments, reports, artifacts, receipts, sprints and batches go with it"
        return unusable(self.path, error, at_stake=at_stake)

    @cached_property
    def _deadline(self) -> float | None:
        return None if self._budget_s is None else time.monotonic() + self._budget_s

    def _connect(self) -> Connection:
        if self.address is None:
            return connect(self.path, WORK_MIGRATIONS, self._timeout_s)
        from garrison.ledger.postgres import ServerConnection

        connection = ServerConnection(self.address, self._timeout_s, self._deadline)
        try:
            connection.migrate(WORK_MIGRATIONS)
        except BaseException:
            connection.close()
            raise
        return connection
