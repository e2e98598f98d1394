"""The workers of sprints, as rows of the event table.

Each worker has one row, which its next announcement replaces, so that a long sprint does not push out what hooks have
recorded. The rows belong to no session, which keeps them from the hooks' readers and lets the index find them.
"""

import os
import time
from contextlib import closing
from sqlite3 import Connection

import msgspec

from garrison.base import log
from garrison.base.errors import UserError
from garrison.base.text import encodable
from garrison.ledger.appending import append_event
from garrison.ledger.guards import GuardStore

KIND = "worker"
_NO_SESSION = ""
_OURS = f"FROM event WHERE session = '{_NO_SESSION}' AND kind = '{KIND}'"


class Worker(msgspec.Struct, frozen=True, kw_only=True):
    """No text of a brief has a field here. Times are seconds since the epoch."""

    sprint: str
    assignment: str
    role: str
    vendor: str
    session: str | None = None
    cwd: str
    repository: str
    keeper_pid: int
    # The process table in which that pid means something, where the system has more than one.
    namespace: str | None = None
    started_at: float
    heard_at: float
    ended: bool
    failed: bool


def announce(
    *,
    sprint: str,
    assignment: str,
    role: str,
    vendor: str,
    session: str | None,
    cwd: str,
    repository: str,
    keeper_pid: int,
    ended: bool,
    failed: bool = False,
) -> None:
    """Put a worker on the map, or bring it up to date. It never raises, since no sprint depends on the map."""
    try:
        now = time.time()
        worker = Worker(
            sprint=sprint,
            assignment=assignment,
            role=role,
            vendor=vendor,
            session=session and encodable(session),
            cwd=encodable(os.path.realpath(cwd)),
            repository=encodable(os.path.realpath(repository)),
            keeper_pid=keeper_pid,
            namespace=_namespace(),
            started_at=now,
            heard_at=now,
            ended=ended,
            failed=failed,
        )
        with closing(GuardStore()) as store, store as connection:
            _replace(connection, worker)
    except UserError as error:
        log.debug(f"a worker was not announced: {error}")
    except Exception as error:  # noqa: BLE001 - see the docstring
        log.bug("announcing a worker", error)


def workers_since(connection: Connection, since: float) -> list[Worker]:
    """Those last heard of since then, in the order in which they started."""
    bodies = connection.execute(f"SELECT body {_OURS} AND at >= ?", (since,))
    return sorted(filter(None, (_decoded(body) for (body,) in bodies)), key=lambda worker: worker.started_at)


def _replace(connection: Connection, worker: Worker) -> None:
    # An assignment that is tried again has another keeper.
    same = "json_extract(body, '$.assignment') = ? AND json_extract(body, '$.keeper_pid') = ?"
    query = f"SELECT id, body {_OURS} AND {same} ORDER BY at DESC LIMIT 1"
    row = connection.execute(query, (worker.assignment, worker.keeper_pid)).fetchone()
    if row and (before := _decoded(row[1])):
        if before.ended and not worker.ended:
            # A heartbeat that lost its race with the end.
            return
        connection.execute("DELETE FROM event WHERE id = ?", (row[0],))
        worker = msgspec.structs.replace(worker, started_at=before.started_at, session=worker.session or before.session)
    append_event(connection, worker.heard_at, worker.vendor, _NO_SESSION, KIND, msgspec.structs.asdict(worker))


def _decoded(body: str) -> Worker | None:
    try:
        return msgspec.json.decode(body, type=Worker)
    except msgspec.DecodeError:
        return None


def _namespace() -> str | None:
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return None
