"""The usage index: every API call that was ever seen, and totals by the quarter of an hour. No text has a column.

It outlives the transcripts, so it is not a cache: a change of its format is a migration.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from garrison.base.paths import state_dir
from garrison.ledger.connection import connect, unusable

# Every time zone's days begin on a quarter of an hour.
SLOT_S = 900
_BUSY_TIMEOUT_S = 30

USAGE_MIGRATIONS = (
    (
        # The cursor of a source that is gone stays, in case it comes back.
        """CREATE TABLE source (
            name BLOB PRIMARY KEY,
            stamp TEXT NOT NULL,
            cursor BLOB NOT NULL,
            bad_lines INTEGER NOT NULL
        ) WITHOUT ROWID""",
        """CREATE TABLE thread (
            id INTEGER PRIMARY KEY,
            vendor TEXT NOT NULL,
            session TEXT NOT NULL,
            agent TEXT NOT NULL,
            project TEXT NOT NULL,
            stale INTEGER NOT NULL DEFAULT 1,
            UNIQUE (vendor, session, agent)
        )""",
        """CREATE TABLE model (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            provider TEXT NOT NULL,
            "window" INTEGER NOT NULL,
            speed TEXT NOT NULL,
            tariff BLOB,
            UNIQUE (name, provider, "window", speed)
        )""",
        # Times are milliseconds since the epoch.
        """CREATE TABLE call (
            key INTEGER PRIMARY KEY,
            at INTEGER NOT NULL,
            input INTEGER NOT NULL,
            output INTEGER NOT NULL,
            cache_read INTEGER NOT NULL,
            cache_write INTEGER NOT NULL,
            long_write INTEGER NOT NULL,
            context INTEGER NOT NULL,
            thread INTEGER NOT NULL,
            model INTEGER NOT NULL
        )""",
        "CREATE INDEX call_by_thread ON call (thread)",
        """CREATE TRIGGER call_changed AFTER UPDATE ON call BEGIN
            UPDATE thread SET stale = 1 WHERE id IN (old.thread, new.thread);
        END""",
        # Made from the calls of each thread that is stale. A cost is NULL where the model has no price.
        """CREATE TABLE total (
            thread INTEGER NOT NULL,
            slot INTEGER NOT NULL,
            model INTEGER NOT NULL,
            calls INTEGER NOT NULL,
            input INTEGER NOT NULL,
            output INTEGER NOT NULL,
            cache_read INTEGER NOT NULL,
            cache_write INTEGER NOT NULL,
            cost REAL,
            tax_tokens INTEGER NOT NULL,
            tax REAL,
            peak INTEGER NOT NULL,
            last_at INTEGER NOT NULL,
            PRIMARY KEY (thread, slot, model)
        ) WITHOUT ROWID""",
        # What the totals were made with: the prices and the handoff goals.
        "CREATE TABLE basis (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    ),
)


def index_path() -> Path:
    return state_dir() / "usage.db"


@contextmanager
def usage_index(path: Path | None = None) -> Iterator[sqlite3.Connection]:
    """Every failure of the file is a UserError that names it."""
    path, at_stake = path or index_path(), "the totals of transcripts that have been deleted go with it"
    try:
        connection = connect(path, USAGE_MIGRATIONS, _BUSY_TIMEOUT_S)
    except (sqlite3.Error, OSError) as error:
        raise unusable(path, error, at_stake=at_stake) from error
    try:
        with closing(connection):
            # A power cut may then lose the last commit, whose transcripts are read again.
            connection.execute("PRAGMA synchronous = NORMAL")
            # Keys are hashes, so a scan writes all over the file.
            connection.execute("PRAGMA cache_size = -20000")
            yield connection
    except sqlite3.Error as error:
        raise unusable(path, error, at_stake=at_stake) from error
