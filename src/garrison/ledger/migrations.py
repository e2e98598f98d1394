"""The formats of the two stores, as numbered steps. A released step never changes; a new one is appended."""

from collections.abc import Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

Steps = Sequence[Sequence[str]]

# The machine store.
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
    (
        # What hooks write. Their times are seconds since the epoch. `claim` is the call whose edit is not yet made.
        """CREATE TABLE lease (
            worktree TEXT NOT NULL,
            file TEXT NOT NULL,
            session TEXT NOT NULL,
            vendor TEXT NOT NULL,
            edited_at REAL NOT NULL,
            claim TEXT,
            PRIMARY KEY (worktree, file, session)
        )""",
        # `boot` is as in `descendant`. A `shared` process is a daemon. `at` is the time of the session's last hook.
        """CREATE TABLE hooked (
            session TEXT PRIMARY KEY,
            vendor TEXT NOT NULL,
            pid INTEGER,
            start TEXT,
            transcript TEXT,
            cwd TEXT,
            at REAL NOT NULL,
            boot TEXT,
            shared INTEGER NOT NULL DEFAULT 0,
            ended INTEGER NOT NULL DEFAULT 0
        )""",
        # Readers follow it by `id`, so an id is never used again. `body` is JSON.
        """CREATE TABLE event (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            at REAL NOT NULL,
            vendor TEXT NOT NULL,
            session TEXT NOT NULL,
            kind TEXT NOT NULL,
            body TEXT NOT NULL
        )""",
        "CREATE INDEX event_by_session ON event (session, kind, at)",
        # Apart from `event`, so that a guard that seldom acts is not forgotten with the old events.
        """CREATE TABLE firing (
            vendor TEXT NOT NULL,
            guard TEXT NOT NULL,
            ran_at REAL NOT NULL,
            acted_at REAL,
            PRIMARY KEY (vendor, guard)
        ) WITHOUT ROWID""",
        """CREATE TABLE memo (
            session TEXT NOT NULL,
            key TEXT NOT NULL,
            value TEXT NOT NULL,
            at REAL NOT NULL,
            PRIMARY KEY (session, key)
        )""",
        """CREATE TABLE note (
            session TEXT NOT NULL,
            reader TEXT NOT NULL,
            text TEXT NOT NULL,
            at REAL NOT NULL
        )""",
        # Hooks write at every tool call. This counts the changes to the tables that the monitor reads whole.
        "CREATE TABLE revision (number INTEGER NOT NULL)",
        "INSERT INTO revision VALUES (0)",
        *(
            f"CREATE TRIGGER {table}_{change.lower()} AFTER {change} ON {table} "
            "BEGIN UPDATE revision SET number = number + 1; END"
            for table in ("milestone", "silence", "name", "descendant", "kept", "passed_on")
            for change in ("INSERT", "UPDATE", "DELETE")
        ),
    ),
)

# The work store, in SQL that PostgreSQL runs too. `number` is the order of arrival within a repository, which no
# clock can upset; `body` is JSON.
WORK_MIGRATIONS = (
    (
        """CREATE TABLE wave (
            repository TEXT NOT NULL,
            id TEXT NOT NULL,
            number INTEGER NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (repository, id),
            UNIQUE (repository, number)
        )""",
        """CREATE TABLE assignment (
            repository TEXT NOT NULL,
            id TEXT NOT NULL,
            number INTEGER NOT NULL,
            wave TEXT NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (repository, id),
            UNIQUE (repository, number)
        )""",
        "CREATE INDEX assignment_by_wave ON assignment (repository, wave, number)",
        """CREATE TABLE report (
            repository TEXT NOT NULL,
            id TEXT NOT NULL,
            number INTEGER NOT NULL,
            assignment TEXT NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (repository, id),
            UNIQUE (repository, number)
        )""",
        "CREATE INDEX report_by_assignment ON report (repository, assignment, number)",
        """CREATE TABLE artifact (
            repository TEXT NOT NULL,
            id TEXT NOT NULL,
            number INTEGER NOT NULL,
            assignment TEXT,
            body TEXT NOT NULL,
            PRIMARY KEY (repository, id),
            UNIQUE (repository, number)
        )""",
        "CREATE INDEX artifact_by_assignment ON artifact (repository, assignment, number)",
        # Apart from `artifact`, so that a listing reads none of it. Here `body` is the text itself.
        """CREATE TABLE artifact_text (
            repository TEXT NOT NULL,
            id TEXT NOT NULL,
            number INTEGER NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (repository, id),
            UNIQUE (repository, number)
        )""",
        """CREATE TABLE receipt (
            repository TEXT NOT NULL,
            id TEXT NOT NULL,
            number INTEGER NOT NULL,
            tree TEXT NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (repository, id),
            UNIQUE (repository, number)
        )""",
        "CREATE INDEX receipt_by_tree ON receipt (repository, tree, number)",
    ),
    (
        """CREATE TABLE sprint (
            repository TEXT NOT NULL,
            id TEXT NOT NULL,
            number INTEGER NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (repository, id),
            UNIQUE (repository, number)
        )""",
    ),
    (
        # Classification, which belongs to no repository. `batches.py` explains these tables.
        """CREATE TABLE rubric (
            name TEXT NOT NULL,
            version TEXT NOT NULL,
            hash TEXT NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (name, version)
        )""",
        "CREATE TABLE validation (classifier TEXT PRIMARY KEY, body TEXT NOT NULL)",
        # `number` is the order of last use.
        """CREATE TABLE batch (
            id TEXT PRIMARY KEY,
            number INTEGER NOT NULL,
            billed_tokens BIGINT NOT NULL DEFAULT 0,
            open_tokens BIGINT NOT NULL DEFAULT 0,
            excess_tokens BIGINT NOT NULL DEFAULT 0,
            body TEXT NOT NULL
        )""",
        """CREATE TABLE item (
            batch TEXT NOT NULL,
            position INTEGER NOT NULL,
            answer TEXT NOT NULL,
            cells TEXT NOT NULL,
            PRIMARY KEY (batch, position)
        )""",
        "CREATE INDEX item_by_answer ON item (answer)",
        # `decided` is the order in which people made their decisions.
        """CREATE TABLE answer (
            id TEXT PRIMARY KEY,
            state TEXT NOT NULL,
            worker TEXT,
            problem TEXT,
            prediction TEXT,
            confidence DOUBLE PRECISION,
            probabilities TEXT,
            familiar INTEGER,
            model TEXT,
            request TEXT,
            decision TEXT,
            decided INTEGER
        )""",
        "CREATE INDEX answer_by_worker ON answer (worker) WHERE worker IS NOT NULL",
        "CREATE INDEX answer_by_decision ON answer (decided) WHERE decided IS NOT NULL",
    ),
    (
        # What sharing needs. `naming.py`, `registers.py`, `attendance.py` and `merging.py` explain one table each.
        "CREATE TABLE repository (name TEXT PRIMARY KEY, remote TEXT NOT NULL)",
        """CREATE TABLE ticket (
            repository TEXT NOT NULL,
            id TEXT NOT NULL,
            number INTEGER NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (repository, id),
            UNIQUE (repository, number)
        )""",
        "CREATE TABLE worker (id TEXT PRIMARY KEY, batch TEXT NOT NULL, machine TEXT NOT NULL, step BIGINT NOT NULL)",
        "CREATE TABLE received (hash TEXT PRIMARY KEY)",
        # A hook knows an assignment by its id alone.
        "CREATE INDEX assignment_by_id ON assignment (id)",
    ),
)


def format_version(connection: "sqlite3.Connection") -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    return version


def migrate(connection: "sqlite3.Connection", steps: Steps = MIGRATIONS) -> None:
    with connection:
        # The version is read under the write lock, so that two Garrisons starting at once take turns.
        connection.execute("BEGIN IMMEDIATE")
        for number in range(format_version(connection), len(steps)):
            for statement in steps[number]:
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {number + 1}")
