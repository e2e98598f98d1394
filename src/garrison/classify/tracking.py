"""Keep the caller's progress bar and the map up to date."""

import time
from pathlib import Path

from garrison.base.git import find_checkout
from garrison.base.text import encodable
from garrison.classify.model import STUCK, WAITING, Batch, Listener, State
from garrison.ledger.batches import BatchStore
from garrison.ledger.progress import Progress, announce

_ANNOUNCE_EVERY_S = 1.0
# Counting reads every item, so a large batch is counted less often, to keep that a small share of the work.
_COUNTING_SHARE = 0.02


class Tracker:
    """Between counts, which take in what other workers have done, it adds up what this one does."""

    def __init__(self, store: BatchStore, batch: Batch, listener: Listener) -> None:
        self._store, self._batch, self._listener = store, batch, listener
        folder = Path(batch.folder) if batch.is_from_here else Path.cwd()
        checkout = find_checkout(folder)
        self._worktree = encodable(str(checkout.root if checkout else folder))
        self._repository = encodable(str(checkout.repository())) if checkout else None
        self._done, self._count_at, self._announce_at = 0, 0.0, 0.0

    def advance(self, items: int) -> None:
        self._done = min(self._done + items, self._batch.total)
        if time.monotonic() >= self._count_at:
            self.count()
        else:
            self._tell(now=False)

    def count(self, *, forgotten: bool = False) -> None:
        began = time.monotonic()
        self.counts = self._store.counts(self._batch.id, self._batch.bar)
        self._count_at = time.monotonic() + max(_ANNOUNCE_EVERY_S, (time.monotonic() - began) / _COUNTING_SHARE)
        self._done = self.counts.total() - sum(self.counts[state] for state in WAITING)
        self._tell(now=True, forgotten=forgotten)

    def _tell(self, *, now: bool, forgotten: bool = False) -> None:
        batch = self._batch
        self._listener.on_progress(self._done, batch.total)
        if not now and time.monotonic() < self._announce_at:
            return
        self._announce_at = time.monotonic() + _ANNOUNCE_EVERY_S
        unfinished = sum(self.counts[state] for state in (*WAITING, *STUCK))
        progress = Progress(
            batch=batch.id,
            name=batch.rubric,
            worktree=self._worktree,
            repository=self._repository,
            started_at=batch.started_at.timestamp(),
            heard_at=time.time(),
            done=self._done,
            total=batch.total,
            needs_review=0 if batch.is_gold else self.counts[State.NEEDS_REVIEW],
            finished=batch.loaded and not unfinished,
            forgotten=forgotten,
        )
        announce(progress)
