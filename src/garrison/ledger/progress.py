"""How far batches have got, as rows of the event table that belong to no session.

A batch's row is changed in place, so that a long batch does not push out what hooks have recorded.
"""

from contextlib import closing, suppress
from sqlite3 import Connection

import msgspec

from garrison.base import log
from garrison.base.errors import UserError
from garrison.ledger.appending import append_event
from garrison.ledger.guards import GuardStore

_KIND = "batch"
_OURS = f"FROM event WHERE session = '' AND kind = '{_KIND}' AND at >= ?"
# A full table loses its lowest ids, so a long batch takes a new row now and then.
_REUSED_FOR_S = 3600


class Progress(msgspec.Struct, frozen=True, kw_only=True):
    """No item's text has a field here. Times are seconds since the epoch."""

    batch: str
    name: str
    worktree: str
    repository: str | None = None
    started_at: float
    heard_at: float
    done: int
    total: int
    needs_review: int
    finished: bool
    forgotten: bool = False


def announce(progress: Progress) -> None:
    """Put a batch on the map, or bring it up to date. No batch depends on the map, so a failure is only logged."""
    try:
        with closing(GuardStore()) as store, store as connection:
            own = f"SELECT id {_OURS} AND json_extract(body, '$.batch') = ?"
            row = progress.heard_at, msgspec.json.encode(progress).decode(), progress.heard_at - _REUSED_FOR_S
            update = f"UPDATE event SET at = ?, body = ? WHERE id IN ({own})"
            if not connection.execute(update, (*row, progress.batch)).rowcount:
                append_event(connection, progress.heard_at, "", "", _KIND, msgspec.structs.asdict(progress))
    except UserError as error:
        log.debug(f"a batch was not announced: {error}")


def progress_since(connection: Connection, since: float) -> dict[str, Progress]:
    """The latest word of each batch."""
    found = {}
    for (body,) in connection.execute(f"SELECT body {_OURS} ORDER BY at", (since,)):
        with suppress(msgspec.DecodeError):
            progress = msgspec.json.decode(body, type=Progress)
            found[progress.batch] = progress
    return found
