"""Classification in the work store.

A batch has items, which are the rows of its file. Each item points at an answer, which belongs to one text under one
classifier (a rubric, a back end and a model). The queue is made of answers, not of items, so a text is asked about
once, in however many rows and batches it turns up. An answer's state moves like this:

    pending -> taken -> answered            a free back end; a dead worker's go back to pending
    pending -> in_flight -> answered        a paid one; a dead worker's become unknown
                         -> pending         provably unsent, or refused for now
                         -> unknown | invalid | refused -> pending | skipped, as the user chooses

On a server, workers take and settle answers side by side, each passing over the rows that another has locked. Every
other change waits for them, and they for it.
"""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar

import msgspec

from garrison.base.errors import UserError
from garrison.ledger import presence
from garrison.ledger.attendance import Attendance
from garrison.ledger.engines import Connection, for_update, transaction
from garrison.ledger.membership import Membership
from garrison.ledger.outages import Patience
from garrison.ledger.work import WorkStore

LOCK = "all batches"
# After a load. A server that takes the tables for empty would sort the whole batch to find each next item.
STUDY = "ANALYZE item, answer"
_PAGE = 500

T = TypeVar("T")

_JOINED = "FROM item JOIN answer ON answer.id = item.answer WHERE item.batch = ?"
_IN_BATCH = "id IN (SELECT answer FROM item WHERE batch = ?)"
# Worked out on reading, so that a new validation applies to answers that are already paid for.
_STATE = """CASE
    WHEN decision IS NOT NULL THEN 'reviewed'
    WHEN state = 'taken' THEN 'pending'
    WHEN state <> 'answered' THEN state
    WHEN familiar = 1 AND confidence >= ? AND model = ? THEN 'accepted'
    ELSE 'needs_review'
END"""
_ROWS = (
    f"SELECT position, id, cells, {_STATE}, problem, prediction, confidence, probabilities, familiar, model, request, "
    f"decision {_JOINED}"
)


class Bar(NamedTuple):
    """What an answer must meet to be accepted unseen. The default lets none pass."""

    confidence: float | None = None
    model: str | None = None


class Tokens(NamedTuple):
    billed: int = 0
    # The most that calls with no known bill can have cost.
    open: int = 0
    # By how much a bill has ever exceeded the most that was expected.
    excess: int = 0


class Taken(NamedTuple):
    position: int
    answer: str
    cells: str


class Row(NamedTuple):
    position: int
    answer: str
    cells: str
    state: str
    problem: str | None
    prediction: str | None
    confidence: float | None
    probabilities: str | None
    familiar: int | None
    model: str | None
    request: str | None
    decision: str | None


class BatchStore:
    """For one thread. Methods that change anything run inside `writing`, `repeatably` or `step`.

    It waits for a server that has gone away, except in the middle of a `writing` block.
    """

    def __init__(self, store: WorkStore, connection: Connection, patience: Patience | None = None) -> None:
        self._store, self._connection, self._patience = store, connection, patience or Patience()
        self._server = None if isinstance(connection, sqlite3.Connection) else connection
        self._attendance = Attendance(self._server) if self._server else None

    @property
    def is_shared(self) -> bool:
        return self._server is not None

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction under the write lock. It is on the disk when the block ends."""
        with ExitStack() as stack:
            self._patiently(lambda: stack.enter_context(self._transaction()))
            yield

    def repeatably(self, change: Callable[[], T]) -> T:
        """As `writing`, for a change that does no harm if it is made twice."""

        def attempt() -> T:
            with self._transaction():
                return change()

        return self._patiently(attempt)

    def step(self, worker: str, change: Callable[[], T]) -> T:
        """A worker's transaction, which takes effect exactly once, and runs beside those of other workers."""
        tried: list[T] = []
        number = self._attendance.next_step() if self._attendance else 0

        def attempt() -> T:
            with self._transaction(shared=True):
                if not self._attendance or self._attendance.is_new_step(worker, number) or not tried:
                    tried.append(change())
                return tried[-1]

        return self._patiently(attempt)

    @contextmanager
    def present(self, batch: str) -> Iterator[str]:
        """Be a worker on a batch. Gives the new worker's id."""
        self._store.refuse_if_supervised()
        with presence.present(batch) as worker:
            if address := self._store.address:
                Membership.of_batches().join(address)
            if (attendance := self._attendance) is None:
                yield worker
                return
            self._patiently(lambda: attendance.arrive(worker, batch))
            try:
                yield worker
            finally:
                with suppress(UserError):
                    attendance.leave(worker)

    def is_worked_on(self, batch: str) -> bool:
        if (attendance := self._attendance) is None:
            return presence.is_worked_on(batch)
        return self._patiently(lambda: attendance.is_worked_on(batch))

    def rubric_hashes(self, name: str) -> dict[str, str]:
        """By version."""
        return dict(self._execute("SELECT version, hash FROM rubric WHERE name = ?", (name,)).fetchall())

    def rubric(self, name: str, version: str) -> str:
        return str(self._one("SELECT body FROM rubric WHERE name = ? AND version = ?", name, version))

    def keep_rubric(self, name: str, version: str, hash: str, body: str) -> None:
        self._execute("INSERT INTO rubric VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", (name, version, hash, body))

    def validation(self, classifier: str) -> str | None:
        return self._one("SELECT body FROM validation WHERE classifier = ?", classifier)

    def put_validation(self, classifier: str, body: str) -> None:
        upsert = "INSERT INTO validation VALUES (?, ?) ON CONFLICT (classifier) DO UPDATE SET body = excluded.body"
        self._execute(upsert, (classifier, body))

    def batch(self, id: str) -> str | None:
        return self._one("SELECT body FROM batch WHERE id = ?", id)

    def batches(self) -> list[str]:
        """The last used comes first."""
        return [body for (body,) in self._execute("SELECT body FROM batch ORDER BY number DESC")]

    def put_batch(self, id: str, body: str) -> None:
        self._execute(
            "INSERT INTO batch (id, number, body) VALUES (?, (SELECT coalesce(max(number), 0) + 1 FROM batch), ?) "
            "ON CONFLICT (id) DO UPDATE SET number = excluded.number, body = excluded.body",
            (id, body),
        )

    def amend_batch(self, id: str, body: str) -> None:
        """Without counting as a use of it."""
        self._execute("UPDATE batch SET body = ? WHERE id = ?", (body, id))

    def remove_batch(self, id: str) -> None:
        """With the answers that no other batch has."""
        shared = "SELECT 1 FROM item WHERE item.answer = answer.id AND item.batch <> ?"
        self._execute(f"DELETE FROM answer WHERE {_IN_BATCH} AND NOT EXISTS ({shared})", (id, id))
        self._execute("DELETE FROM item WHERE batch = ?", (id,))
        self._execute("DELETE FROM worker WHERE batch = ?", (id,))
        self._execute("DELETE FROM batch WHERE id = ?", (id,))

    def tokens(self, batch: str) -> Tokens:
        """Within a transaction, they stay as they are until it ends."""
        lock = for_update(self._connection) if self._connection.in_transaction else ""
        select = f"SELECT billed_tokens, open_tokens, excess_tokens FROM batch WHERE id = ? {lock}"
        return Tokens(*self._execute(select, (batch,)).fetchone() or ())

    def put_tokens(self, batch: str, tokens: Tokens) -> None:
        update = "UPDATE batch SET billed_tokens = ?, open_tokens = ?, excess_tokens = ? WHERE id = ?"
        self._execute(update, (*tokens, batch))

    def add_items(self, batch: str, items: Sequence[tuple[Taken, str]]) -> None:
        """Each comes with the state that its answer starts in. What is already there stays."""
        many = self._connection.executemany
        many("INSERT INTO item VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", [(batch, *item) for item, _ in items])
        answers = [(item.answer, state) for item, state in items]
        many("INSERT INTO answer (id, state) VALUES (?, ?) ON CONFLICT DO NOTHING", answers)

    def study_items(self) -> None:
        if self.is_shared:
            self._execute(STUDY)

    def state_of(self, answer: str) -> str | None:
        return self._one("SELECT state FROM answer WHERE id = ?", answer)

    def pending(self, batch: str, after: int, limit: int) -> list[Taken]:
        """The next items that no other worker is taking, one for each answer."""
        select = f"SELECT position, id, cells {_JOINED} AND position > ? AND state = 'pending' ORDER BY position"
        lock = for_update(self._connection, "OF answer SKIP LOCKED")
        found = map(Taken._make, self._execute(f"{select} LIMIT ? {lock}", (batch, after, limit)))
        return sorted({item.answer: item for item in found}.values())

    def take(self, items: Iterable[Taken], worker: str, state: str) -> None:
        update = "UPDATE answer SET state = ?, worker = ?, problem = NULL WHERE id = ?"
        self._connection.executemany(update, [(state, worker, item.answer) for item in items])

    def settle(self, answer: str, state: str, fields: Mapping[str, object], worker: str | None = None) -> bool:
        """The names of `fields` are columns, and come from code. Says whether anything changed.

        A worker that was cut off for long may have been given up on. Its answer still counts, unless there is one by
        now. With `worker`, what another has taken up since is left alone too.
        """
        fields = {"state": state, "worker": None, "problem": None, **fields}
        update = f"UPDATE answer SET {', '.join(f'{column} = ?' for column in fields)}"
        where, values = "id = ? AND state <> 'answered'", [answer]
        if worker:
            where, values = f"{where} AND coalesce(worker, ?) = ?", [answer, worker, worker]
        return bool(self._execute(f"{update} WHERE {where}", (*fields.values(), *values)).rowcount)

    def move(self, batch: str, old: str, new: str) -> None:
        self._execute(f"UPDATE answer SET state = ? WHERE state = ? AND {_IN_BATCH}", (new, old, batch))

    def reap(self) -> None:
        """Take back what dead workers held. It makes its own transaction."""
        workers = self._execute("SELECT DISTINCT worker FROM answer WHERE worker IS NOT NULL").fetchall()
        for dead in [worker for (worker,) in workers if not self._is_alive(worker)]:
            self.repeatably(partial(self._release, dead))

    def counts(self, batch: str, bar: Bar) -> Counter[str]:
        if self.is_shared:
            grouped = self._execute(f"SELECT {_STATE}, count(*) {_JOINED} GROUP BY 1", (*bar, batch))
            return Counter(dict(grouped.fetchall()))
        # SQLite's GROUP BY sorts, which takes memory for every item.
        return Counter(state for (state,) in self._execute(f"SELECT {_STATE} {_JOINED}", (*bar, batch)))

    def rows(self, batch: str, bar: Bar) -> Iterator[Row]:
        """In pages, since a server sends the whole of a result at once."""
        after, select = 0, f"{_ROWS} AND position > ? ORDER BY position LIMIT {_PAGE}"
        while page := list(map(Row._make, self._execute(select, (*bar, batch, after)))):
            yield from page
            after = page[-1].position

    def least_sure(self, batch: str, bar: Bar, after: tuple[float, str], limit: int) -> list[Row]:
        """Items that need review, one for each answer, from just after a confidence and an answer's id."""
        select = f"{_ROWS} AND {_STATE} = 'needs_review' AND (confidence, id) > (?, ?) ORDER BY confidence, id LIMIT ?"
        found = map(Row._make, self._execute(select, (*bar, batch, *bar, *after, limit)))
        return list({row.answer: row for row in found}.values())

    def item_with(self, batch: str, bar: Bar, answer: str) -> tuple[Row, int]:
        """The first item that has this answer, and how many have it."""
        rows = self._execute(f"{_ROWS} AND id = ? ORDER BY position", (*bar, batch, answer))
        return Row._make(next(rows)), 1 + sum(1 for _ in rows)

    def decide(self, answer: str, decision: str) -> None:
        latest = "SELECT coalesce(max(decided), 0) FROM answer WHERE decided IS NOT NULL"
        self._execute(f"UPDATE answer SET decision = ?, decided = ({latest}) + 1 WHERE id = ?", (decision, answer))

    def undecide(self, batch: str) -> str | None:
        """Take back the latest decision. Gives its answer's id."""
        ours = "SELECT 1 FROM item WHERE item.answer = answer.id AND item.batch = ?"
        latest = f"SELECT id FROM answer WHERE decided IS NOT NULL AND EXISTS ({ours}) ORDER BY decided DESC LIMIT 1"
        answer = self._one(latest, batch)
        self._execute("UPDATE answer SET decision = NULL, decided = NULL WHERE id = ?", (answer,))
        return answer

    def _is_alive(self, worker: str) -> bool:
        if (attendance := self._attendance) is None:
            return presence.is_alive(worker)
        return self._patiently(lambda: attendance.is_alive(worker))

    def _release(self, worker: str) -> None:
        release = "UPDATE answer SET state = ?, problem = ?, worker = NULL WHERE worker = ? AND state = ?"
        self._execute(release, ("pending", None, worker, "taken"))
        self._execute(release, ("unknown", "its worker stopped during the call", worker, "in_flight"))

    @contextmanager
    def _transaction(self, *, shared: bool = False) -> Iterator[None]:
        self._store.refuse_if_supervised()
        try:
            with transaction(self._connection, LOCK, shared=shared):
                yield
        except sqlite3.Error as error:
            raise self._store.unusable(error) from error

    def _patiently(self, attempt: Callable[[], T]) -> T:
        """Part of a transaction cannot be tried again by itself."""
        if (server := self._server) is None or server.in_transaction:
            return attempt()

        def connected() -> T:
            server.revive()
            return attempt()

        return self._patience.retrying(connected)

    def _execute(self, query: str, values: Sequence[object] = ()) -> Any:
        return self._patiently(lambda: self._connection.execute(query, values))

    def _one(self, query: str, *values: object) -> str | None:
        row = self._execute(query, values).fetchone()
        return str(row[0]) if row else None


@contextmanager
def batch_store(on_note: Callable[[str], None] = lambda note: None) -> Iterator[BatchStore]:
    """`on_note` hears when the server has gone away."""
    store = WorkStore()
    if store.address is None:
        Membership.of_batches().refuse_second_copy()
    with store.connected() as connection:
        if isinstance(connection, sqlite3.Connection):
            # An `in_flight` marker must outlast a power cut, whatever this build of SQLite takes as its default.
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA fullfsync = ON")
        try:
            yield BatchStore(store, connection, Patience(on_wait=on_note))
        except msgspec.DecodeError as error:
            raise store.unusable(error) from error
