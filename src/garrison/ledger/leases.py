"""The `lease` table, which hooks and the monitor both write. Each function runs in its caller's transaction.

A row's `claim` is one of:

    NULL            the edit was made
    "BEFORE CALL"   that call is about to make it. BEFORE is the time of the session's last finished edit of the file,
                    to go back to if the call fails, or 0
    "released"      the lease was given up. The row stays, so that an older edit in a transcript cannot bring it back
"""

from garrison.world.terms import LEASE_TERM_S

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from sqlite3 import Connection

_RELEASED = "released"
_INSERT = "INSERT INTO lease VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (worktree, file, session) DO UPDATE SET"
_KEY = "worktree = ? AND file = ? AND session = ?"


class StoredLease:
    """`session` is the root's id, `file` a real path, and `edited_at` in seconds since the epoch."""

    def __init__(
        self, worktree: str, file: str, session: str, vendor: str, edited_at: float, claim: str | None = None
    ) -> None:
        self.worktree, self.file, self.session, self.vendor = worktree, file, session, vendor
        self.edited_at, self.claim = edited_at, claim

    @property
    def released(self) -> bool:
        """If so, `edited_at` is when."""
        return self.claim == _RELEASED

    @property
    def confirmed_at(self) -> float | None:
        """The last edit that is known to have been made. A claim may yet be refused, by the user or by the tool."""
        if self.claim is None:
            return self.edited_at
        return None if self.released else float(self.claim.partition(" ")[0]) or None

    def key(self) -> tuple[str, str, str]:
        return self.worktree, self.file, self.session


def read_leases(connection: "Connection", now: float, *, released: bool = False) -> list[StoredLease]:
    """Those that have not run out, oldest first. With `released`, those that were given up too."""
    rows = connection.execute("SELECT * FROM lease WHERE edited_at > ? ORDER BY edited_at", (now - LEASE_TERM_S,))
    return [lease for lease in (StoredLease(*row) for row in rows) if released or not lease.released]


def add_edits(connection: "Connection", edits: "Iterable[StoredLease]", now: float) -> None:
    """Store edits that a transcript shows. One that is older than its row changes nothing."""
    _drop_old(connection, now)
    connection.executemany(
        f"{_INSERT} edited_at = excluded.edited_at, claim = NULL WHERE excluded.edited_at > edited_at",
        [(*edit.key(), edit.vendor, edit.edited_at, None) for edit in edits],
    )


def claim(connection: "Connection", edits: "Iterable[StoredLease]", call: str, now: float) -> None:
    _drop_old(connection, now)
    for edit in edits:
        row = connection.execute(f"SELECT * FROM lease WHERE {_KEY}", edit.key()).fetchone()
        before = (row and StoredLease(*row).confirmed_at) or 0
        _put(connection, edit, now, f"{before} {call}")


def confirm(connection: "Connection", edits: "Iterable[StoredLease]", now: float) -> None:
    for edit in edits:
        _put(connection, edit, now, None)


def withdraw(connection: "Connection", edits: "Iterable[StoredLease]", call: str) -> None:
    """Undo that call's claims, and no other's."""
    for edit in edits:
        row = connection.execute(f"SELECT * FROM lease WHERE {_KEY}", edit.key()).fetchone()
        stored = StoredLease(*row) if row else edit
        if stored.claim is None or stored.released or stored.claim.partition(" ")[2] != call:
            continue
        if stored.confirmed_at:
            _put(connection, edit, stored.confirmed_at, None)
        else:
            connection.execute(f"DELETE FROM lease WHERE {_KEY}", edit.key())


def release(connection: "Connection", leases: "Iterable[StoredLease]", now: float) -> None:
    for lease in leases:
        _put(connection, lease, now, _RELEASED)


def _put(connection: "Connection", lease: StoredLease, at: float, claim: str | None) -> None:
    connection.execute(
        f"{_INSERT} edited_at = excluded.edited_at, claim = excluded.claim", (*lease.key(), lease.vendor, at, claim)
    )


def _drop_old(connection: "Connection", now: float) -> None:
    connection.execute("DELETE FROM lease WHERE edited_at <= ?", (now - LEASE_TERM_S,))
