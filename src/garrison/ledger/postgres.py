"""A connection to PostgreSQL that behaves as `sqlite3`'s does, so that the stores need one set of queries.

Where SQLite has one write lock, the server has advisory locks, which are named here by strings. Every failure leaves
as a UserError. psycopg's own exceptions are not chained to it, since they can quote a URL or a row.
"""

import hashlib
import os
import socket
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Self

from garrison.base.errors import UserError
from garrison.base.extras import needing
from garrison.base.text import encodable
from garrison.ledger.address import Address
from garrison.ledger.migrations import Steps
from garrison.ledger.outages import OutageError
from garrison.ledger.watchdog import Watchdog, by

with needing("postgres"):
    import psycopg
    from psycopg.conninfo import conninfo_to_dict

_CONNECT_S = 10
# Only a server that is frozen says nothing for this long. Keepalives notice a dead link sooner.
_SILENCE_S = 300
_DEFAULTS = {
    "application_name": "garrison",
    "connect_timeout": _CONNECT_S,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
# The server's keepalives free the locks of a machine that has vanished. A commit must be on the disk when it returns.
_SET_UP = """SELECT current_setting('server_encoding'),
    set_config('lock_timeout', ?, false),
    set_config('tcp_keepalives_idle', '15', false),
    set_config('tcp_keepalives_interval', '5', false),
    set_config('tcp_keepalives_count', '3', false),
    set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)"""
# After the crash of one back end, the server drops every connection and its statistics, but keeps its start time.
_STARTED = "greatest(pg_postmaster_start_time(), (SELECT stats_reset FROM pg_stat_bgwriter))"
_IS_HELD = f"""SELECT now() - {_STARTED} < make_interval(secs => ?) OR EXISTS (
    SELECT FROM pg_locks JOIN pg_database ON pg_database.oid = database
    WHERE datname = current_database() AND locktype = 'advisory' AND (classid::bigint << 32 | objid::bigint) = ?)"""

_CHECK_LOGIN = "Check the user and the password in {origin}."
_CHECK_CERTIFICATES = "Check `sslmode` and the certificates that {origin} names."
_GRANT = "Ask its administrator for the right to create tables there, and to read and change Garrison's."
_OWN_DATABASE = "Give Garrison an empty database, or restore this one with `garrison ledger copy`."
# By words of the message, since libpq gives no code for a refused connection. The first that match count.
_REFUSALS = {
    "authentication failed": _CHECK_LOGIN,
    "no password supplied": "Add the password to {origin}, or to ~/.pgpass.",
    "FATAL: role": _CHECK_LOGIN,
    "certificate file": _CHECK_CERTIFICATES,
    "does not exist": "Create it with `createdb`, or correct {origin}. Garrison makes its own tables.",
    "pg_hba.conf": "Ask its administrator to let this user in from this machine.",
    "permission denied for": "Ask its administrator to let this user connect to that database.",
    "certificate": _CHECK_CERTIFICATES,
    "does not support SSL": "Check `sslmode` in {origin}.",
    "invalid ": "Correct that in {origin}.",
}
# By the start of the SQLSTATE.
_FAULTS = {
    "42501": _GRANT,
    "3F000": _GRANT,
    "25006": "Name the primary server in {origin}, and a user who may write.",
    "42": _OWN_DATABASE,
    "53": "Ask its administrator for more room, then run this again.",
}
# A lost connection, a shutdown, a deadlock, and a lock that was not given up in time.
_PASSING = ("08", "57P", "40", "55P03")


class ServerConnection:
    """For one thread. `timeout_s` is for a lock; after `deadline`, on the monotonic clock, nothing is waited for."""

    def __init__(self, address: Address, timeout_s: float, deadline: float | None = None) -> None:
        self._address, self._timeout_s, self._deadline = address, timeout_s, deadline
        self._present_as: set[str] = set()
        self.in_transaction = False
        self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """Ends the transaction that `begin` began."""
        began, self.in_transaction = self.in_transaction, False
        if began and kind is None:
            self.execute("COMMIT")
        elif began:
            with suppress(UserError):
                self.execute("ROLLBACK")

    def close(self) -> None:
        self._watchdog.close()
        self._raw.close()

    def revive(self) -> None:
        """Connect again if the connection was lost."""
        if self._raw.closed:
            self.close()
            self._open()

    def execute(self, query: str, values: Sequence[object] = (), /) -> psycopg.Cursor[Any]:
        with self._talking():
            return self._raw.execute(_translated(query), _storable(values) or None)

    def executemany(self, query: str, rows: Iterable[Sequence[object]], /) -> None:
        with self._talking():
            self._raw.cursor().executemany(_translated(query), map(_storable, rows))

    def begin(self, locks: Sequence[str], *, shared: bool = False) -> None:
        """A reader sees one moment. A writer sees all that was committed before it got its locks."""
        take = f"pg_advisory_xact_lock{'_shared' if shared else ''}"
        level = "READ COMMITTED" if locks else "REPEATABLE READ READ ONLY"
        taking = (f"SELECT {take}({_lock_id(lock)})" for lock in sorted(locks))
        self.in_transaction = True
        self.execute("; ".join([f"BEGIN ISOLATION LEVEL {level}", *taking]))

    @contextmanager
    def locked(self, lock: str) -> Iterator[None]:
        """Exclusive, and across transactions. It goes with the connection, so nothing can be written without it."""
        self.execute("SELECT pg_advisory_lock(?)", (_lock_id(lock),))
        try:
            yield
        finally:
            with suppress(UserError):
                self.execute("SELECT pg_advisory_unlock(?)", (_lock_id(lock),))

    def appear(self, name: str) -> None:
        """Hold a lock that shows others that we live, now and after each `revive`."""
        # Shared, since the server may not yet have noticed that our last connection is dead.
        self.execute("SELECT pg_advisory_lock_shared(?)", (_lock_id(name),))
        self._present_as.add(name)

    def is_present(self, name: str, grace_s: float) -> bool:
        """A restart drops all locks, so for `grace_s` after one, everybody is taken to be on their way back."""
        return bool(self._one(_IS_HELD, float(grace_s), _lock_id(name)))

    def format_version(self, steps: Steps) -> int:
        """0 for a database without our tables. One that is newer than `steps` is refused."""
        if self._one("SELECT to_regclass('garrison_format')") is None:
            return 0
        version = int(self._one("SELECT coalesce(max(version), 0) FROM garrison_format"))
        if version > len(steps):
            problem = f"The shared ledger at {self._address} was written by a newer Garrison, and is left as it is."
            raise UserError(problem, hint="Upgrade Garrison.")
        return version

    def migrate(self, steps: Steps) -> None:
        if self.format_version(steps) == len(steps):
            return
        # Before the transaction, which would not notice tables that were made while it waited.
        with self.locked("migrations"), self:
            self.begin(["migrations"])
            if not (version := self.format_version(steps)):
                self.execute("CREATE TABLE garrison_format (version INTEGER PRIMARY KEY)")
            for number, step in enumerate(steps[version:], version + 1):
                self.execute("; ".join([*step, f"INSERT INTO garrison_format VALUES ({number})"]))

    def _one(self, query: str, *values: object) -> Any:
        return next(self.execute(query, values))[0]

    def _open(self) -> None:
        self._raw = self._connect()
        self._watchdog = Watchdog(self._hang_up, _SILENCE_S, self._deadline)
        try:
            if (encoding := self._one(_SET_UP, f"{self._timeout_s * 1000:.0f}")) not in ("UTF8", "SQL_ASCII"):
                problem = f"The database at {self._address} is encoded in {encoding}, which cannot hold all text."
                raise UserError(problem, hint="Make one with `createdb --encoding UTF8 --template template0`.")
            for name in self._present_as:
                self.appear(name)
        except BaseException:
            self.close()
            raise

    def _connect(self) -> psycopg.Connection[Any]:
        try:
            options: dict[str, Any] = _DEFAULTS | conninfo_to_dict(self._address.url) | {"client_encoding": "UTF8"}
        except (psycopg.Error, UnicodeError):
            raise self._address.malformed() from None
        # A prepared plan would outlive the sizes of the tables that it was made for.
        connect = partial(psycopg.connect, autocommit=True, prepare_threshold=None, **options)
        try:
            # libpq's own timeout is 2 s at the least, and does not cover looking up the host.
            return by(self._deadline, connect)
        except TimeoutError:
            raise self._outage("it did not answer in time") from None
        except (psycopg.Error, UnicodeError) as error:
            reason = _reason(error)
            if hint := next((hint for words, hint in _REFUSALS.items() if words in reason), None):
                raise self._fault(reason, hint) from None
            raise self._outage(reason) from None

    @contextmanager
    def _talking(self) -> Iterator[None]:
        with self._watchdog.watching():
            try:
                yield
            except psycopg.Error as error:
                if self._watchdog.is_overdue:
                    raise self._outage("it did not answer in time") from None
                code = error.sqlstate or ""
                if self._raw.closed or code.startswith(_PASSING):
                    raise self._outage(_reason(error)) from None
                hints = (hint for start, hint in _FAULTS.items() if code.startswith(start))
                raise self._fault(_reason(error), next(hints, "See the server's log.")) from None

    def _hang_up(self) -> None:
        with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(self._raw.fileno())) as line:
            line.shutdown(socket.SHUT_RDWR)

    def _outage(self, reason: str) -> OutageError:
        return OutageError(
            f"The shared ledger at {self._address} is not available: {reason}.",
            hint=f"No other copy is used in its place. Check the server and {self._address.origin}, then try again.",
        )

    def _fault(self, reason: str, hint: str) -> UserError:
        problem = f"The shared ledger at {self._address} cannot be used: {reason.removeprefix('FATAL: ')}."
        return UserError(problem, hint=hint.format(origin=self._address.origin))


def _reason(error: Exception) -> str:
    """The first line, without libpq's lead-in. Later lines can quote a row."""
    line = str(error).partition("\n")[0].rpartition(" failed: ")[2]
    line = line.removeprefix("connection is bad: ").removeprefix("fe_sendauth: ")
    return " ".join(line.split()).rstrip(".")


def _translated(query: str) -> str:
    return query.replace("?", "%s")


def _storable(values: Sequence[object]) -> list[object]:
    """PostgreSQL's text holds no NUL. Bodies are JSON, which escapes it, so this meets only names and ids."""
    return [encodable(value).replace("\0", "\ufffd") if isinstance(value, str) else value for value in values]


def _lock_id(name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"garrison {name}".encode()).digest()[:8]) >> 1
