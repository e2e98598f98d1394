"""The machine store's format, as numbered steps. A released step never changes; a new one is appended."""

import sqlite3

MIGRATIONS = (
    (
        """CREATE TABLE milestone (
            session TEXT NOT NULL,
            at TEXT NOT NULL,
            path TEXT,
            clean INTEGER NOT NULL,
            PRIMARY KEY (session, at)
        )""",
        """CREATE TABLE silence (
            alert_id TEXT PRIMARY KEY,
            silence TEXT NOT NULL,
            at TEXT NOT NULL,
            until TEXT
        )""",
    ),
    (
        "ALTER TABLE milestone ADD COLUMN worktree TEXT",
        """CREATE TABLE name (
            session TEXT PRIMARY KEY,
            name TEXT NOT NULL,
            at TEXT NOT NULL
        )""",
    ),
    (
        # `boot` names the process table in which a pid and its start mean something.
        """CREATE TABLE descendant (
            boot TEXT NOT NULL,
            pid INTEGER NOT NULL,
            start TEXT NOT NULL,
            vendor TEXT NOT NULL,
            session TEXT,
            worktree TEXT,
            agent_pid INTEGER,
            agent_start TEXT,
            shared INTEGER NOT NULL,
            orphaned_at TEXT,
            at TEXT NOT NULL,
            PRIMARY KEY (boot, pid, start)
        )""",
        """CREATE TABLE kept (
            boot TEXT NOT NULL,
            pid INTEGER NOT NULL,
            start TEXT NOT NULL,
            at TEXT NOT NULL,
            PRIMARY KEY (boot, pid, start)
        )""",
        """CREATE TABLE passed_on (
            boot TEXT NOT NULL,
            mark TEXT NOT NULL,
            start TEXT NOT NULL,
            at TEXT NOT NULL,
            PRIMARY KEY (boot, mark)
        )""",
        """CREATE TABLE token (
            hash TEXT PRIMARY KEY,
            at TEXT NOT NULL,
            used INTEGER NOT NULL,
            plan TEXT NOT NULL
        )""",
        """CREATE TABLE stop (
            id INTEGER PRIMARY KEY,
            at TEXT NOT NULL,
            inspected TEXT NOT NULL,
            report TEXT
        )""",
    ),
)


def format_version(connection: sqlite3.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    return version


def migrate(connection: sqlite3.Connection) -> None:
    with connection:
        # The version is read under the write lock, so that two Garrisons starting at once take turns.
        connection.execute("BEGIN IMMEDIATE")
        for number in range(format_version(connection), len(MIGRATIONS)):
            for statement in MIGRATIONS[number]:
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {number + 1}")
