"""A person's pass over the predictions that wait for one. Each decision is stored as it is made."""

from collections import deque

from garrison.base.errors import UserError
from garrison.classify.model import Batch, Result, State
from garrison.classify.outcomes import as_result
from garrison.classify.rubric import Rubric
from garrison.classify.tables.table import listed
from garrison.ledger.batches import BatchStore, Row

_PAGE = 200


class Review:
    """Least sure first. A decision holds for every item with the same text."""

    def __init__(self, store: BatchStore, batch: Batch, rubric: Rubric) -> None:
        self.batch, self.rubric, self._store = batch, rubric, store
        counts = store.counts(batch.id, batch.bar)
        self.waiting, self.reviewed = counts[State.NEEDS_REVIEW], counts[State.REVIEWED]
        self._queue: deque[Row] = deque()
        self._after = -1.0, ""
        # Undone decisions are shown at once, ahead of the page that has them.
        self._brought_back: set[str] = set()
        # This session's steps: an item that was passed over, or None for a decision.
        self._steps: list[Row | None] = []

    @property
    def current(self) -> Result | None:
        while not self._queue and (page := self._store.least_sure(self.batch.id, self.batch.bar, self._after, _PAGE)):
            self._after = page[-1].confidence or 0.0, page[-1].answer
            self._queue.extend(row for row in page if row.answer not in self._brought_back)
        return as_result(self.batch, self._queue[0]) if self._queue else None

    def decide(self, label: str) -> None:
        if label not in self.rubric.names:
            raise UserError(f"`{label}` is no category of the rubric.", hint=f"Use one of {listed(self.rubric.names)}.")
        if self.current is None:
            raise UserError("No item is left to review.", hint="Check `current` before deciding.")
        with self._store.writing():
            self._store.decide(self._queue[0].answer, label)
        self._count(self._queue.popleft().answer, 1)
        self._steps.append(None)

    def skip(self) -> None:
        """Leave the current item for another time."""
        if self.current:
            self._steps.append(self._queue.popleft())

    def undo(self) -> bool:
        """Go back one step, also into earlier sessions' decisions. Says whether there was one."""
        row = self._steps.pop() if self._steps else None
        if row is None:
            with self._store.writing():
                answer = self._store.undecide(self.batch.id)
            if answer is None:
                return False
            row = self._count(answer, -1)
            self._brought_back.add(answer)
        self._queue.appendleft(row)
        return True

    def _count(self, answer: str, sign: int) -> Row:
        row, copies = self._store.item_with(self.batch.id, self.batch.bar, answer)
        self.waiting, self.reviewed = self.waiting - sign * copies, self.reviewed + sign * copies
        return row
