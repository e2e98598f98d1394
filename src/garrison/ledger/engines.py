"""What differs between SQLite and PostgreSQL in the work store's queries: how a writer keeps others out."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from garrison.ledger.postgres import ServerConnection

Connection: TypeAlias = "sqlite3.Connection | ServerConnection"


@contextmanager
def transaction(connection: Connection, *locks: str, shared: bool = False) -> Iterator[None]:
    """A writer takes its locks before it reads, so that what it read still holds when it writes. A reader names none.

    SQLite has one lock for all names, and never shares it. An exception undoes every write.
    """
    with connection:
        if isinstance(connection, sqlite3.Connection):
            connection.execute("BEGIN IMMEDIATE" if locks else "BEGIN")
        else:
            connection.begin(locks, shared=shared)
        yield


def exclusively(connection: Connection, lock: str) -> AbstractContextManager[None]:
    """A lock under which a server commits each statement by itself. SQLite has no lock but a transaction's."""
    return transaction(connection, lock) if isinstance(connection, sqlite3.Connection) else connection.locked(lock)


def for_update(connection: Connection, how: str = "") -> str:
    """The end of a SELECT that locks its rows. On SQLite, a writer has all rows locked already."""
    return "" if isinstance(connection, sqlite3.Connection) else f"FOR UPDATE {how}"


def marks(count: int) -> str:
    return ", ".join("?" * count)
