"""One worker on a batch, which any number may share."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from garrison.classify import records
from garrison.classify.backends import FreeBackend, PaidBackend
from garrison.classify.loading import text_of
from garrison.classify.model import WAITING, Batch, Listener, State
from garrison.classify.paying import Till
from garrison.classify.tracking import Tracker
from garrison.ledger.batches import BatchStore, Taken

_CHUNK = 64
_MOST_THREADS = 4
_LOOK_EVERY_S = 0.3


def work(store: BatchStore, batch: Batch, backend: FreeBackend | PaidBackend, worker: str, listener: Listener) -> Batch:
    """Until no item waits, or there is a reason to pause. It outstays other workers, in case one of them dies."""
    tracker, pause = Tracker(store, batch, listener), None
    if isinstance(backend, PaidBackend):
        drain = Till(store, batch, backend, worker, tracker, listener.stop).drain
    else:
        drain = partial(_drain_free, store, batch, backend, worker, tracker, listener)
    while True:
        store.reap()
        tracker.count()
        if pause or not any(tracker.counts[state] for state in WAITING):
            break
        if listener.stop.is_set():
            pause = "It was interrupted."
        elif tracker.counts[State.PENDING]:
            pause = drain()
        else:
            listener.stop.wait(_LOOK_EVERY_S)
    return records.change(store, batch.id, paused_because=pause)


def _drain_free(
    store: BatchStore, batch: Batch, backend: FreeBackend, worker: str, tracker: Tracker, listener: Listener
) -> str | None:
    def take() -> list[Taken]:
        items = store.pending(batch.id, after, _CHUNK)
        store.take(items, worker, "taken")
        return items

    def settle() -> None:
        for item, answer in zip(items, answers, strict=True):
            store.settle(item.answer, "answered", answer.columns())

    backend.prepare()
    after = 0
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        while not listener.stop.is_set() and (items := store.step(worker, take)):
            answers = list(pool.map(backend.classify, [text_of(batch, item.cells) for item in items]))
            store.step(worker, settle)
            after = items[-1].position
            tracker.advance(len(items))
    if not after:
        # All that is pending is in the hands of other workers.
        listener.stop.wait(_LOOK_EVERY_S)
    return None
