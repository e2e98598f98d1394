"""Writes to the `event`, `hooked` and `firing` tables, with a hook's few imports. `events` reads them.

Each function runs in its caller's transaction. Hooks finish in any order, so none lets an older word replace a newer.
"""

import json

from garrison.ledger.retention import expire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping
    from sqlite3 import Connection

MAX_EVENTS = 100_000
_HOUR_S = 3600


def append_event(
    connection: "Connection", at: float, vendor: str, session: str, kind: str, details: "Mapping[str, object]"
) -> None:
    """`details` are fields of `events.Details`. Those that are unknown are left out."""
    known = {name: value for name, value in details.items() if value is not None}
    row = at, vendor, session, kind, json.dumps(known, separators=(",", ":"))
    previous = connection.execute("SELECT at FROM event ORDER BY id DESC LIMIT 1").fetchone()
    newest = connection.execute("INSERT INTO event VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0
    connection.execute("DELETE FROM event WHERE id <= ?", (newest - MAX_EVENTS,))
    # This reads the whole table, so only the first event of each hour pays for it.
    if previous and previous[0] // _HOUR_S != at // _HOUR_S:
        expire(connection, "event", at)


def note_session(
    connection: "Connection",
    at: float,
    vendor: str,
    session: str,
    *,
    transcript: str | None = None,
    cwd: str | None = None,
    ended: bool = False,
) -> None:
    if connection.execute("SELECT 1 FROM hooked WHERE session = ?", (session,)).fetchone() is None:
        expire(connection, "hooked", at)
    connection.execute(
        "INSERT INTO hooked (session, vendor, transcript, cwd, at, ended) VALUES (?, ?, ?, ?, ?, ?) "
        "ON CONFLICT (session) DO UPDATE SET transcript = coalesce(excluded.transcript, transcript), "
        "cwd = coalesce(excluded.cwd, cwd), "
        "ended = CASE WHEN excluded.at < at THEN ended ELSE excluded.ended END, "
        "at = max(at, excluded.at)",
        (session, vendor, transcript, cwd, at, ended),
    )


def note_process(
    connection: "Connection", at: float, session: str, pid: int | None, start: str | None, boot: str, shared: bool
) -> None:
    """For a session that is already noted."""
    connection.execute(
        "UPDATE hooked SET pid = ?, start = ?, boot = ?, shared = ? WHERE session = ? AND (at <= ? OR boot ISNULL)",
        (pid, start, boot, shared, session, at),
    )


def note_firings(
    connection: "Connection", at: float, vendor: str, ran: "Collection[str]", acted: "Collection[str]"
) -> None:
    connection.executemany(
        "INSERT INTO firing VALUES (?, ?, ?, ?) ON CONFLICT (vendor, guard) DO UPDATE SET "
        "ran_at = max(ran_at, excluded.ran_at), "
        "acted_at = nullif(max(coalesce(acted_at, 0), coalesce(excluded.acted_at, 0)), 0)",
        [(vendor, guard, at, at if guard in acted else None) for guard in {*ran, *acted}],
    )
