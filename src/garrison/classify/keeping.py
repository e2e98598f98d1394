"""Batches that are already there: look at them, review them, write them out, and forget them."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from garrison.base.errors import UserError
from garrison.classify import records
from garrison.classify.exporting import check_target, refresh_out, write_gold, write_results
from garrison.classify.model import Batch, Listener, Result, Status
from garrison.classify.outcomes import results_of, status_of
from garrison.classify.records import Which
from garrison.classify.reviewing import Review
from garrison.classify.tracking import Tracker
from garrison.ledger.batches import BatchStore, batch_store


def status(batch: Which = None) -> Status:
    with batch_store() as store:
        return status_of(store, records.find_batch(store, batch))


def batches() -> list[Status]:
    """The last used comes first."""
    with batch_store() as store:
        return [status_of(store, batch) for batch in records.all_batches(store)]


def results(batch: Which = None) -> Iterator[Result]:
    """In the order of the items, one at a time."""
    with _opened(batch) as (store, found):
        yield from results_of(store, found)


@contextmanager
def review(batch: Which = None, *, on_note: Callable[[str], None] = lambda note: None) -> Iterator[Review]:
    """At the end, the batch's output is written again with the decisions."""
    with _opened(batch) as (store, found):
        try:
            yield Review(store, found, records.rubric_of(store, found))
        finally:
            refresh_out(store, found.id, on_note)
            Tracker(store, found, Listener()).count()


def export(batch: Which, path: str | os.PathLike[str], *, gold: bool = False, force: bool = False) -> int:
    """Write the results, or with `gold` the reviewed items as labels. Gives the number of rows."""
    with _opened(batch) as (store, found):
        check_target(Path(path), [found.own_items, records.rubric_of(store, found).examples_file])
        if os.path.lexists(path) and not force:
            raise UserError(f"{path} already exists, and is left as it is.", hint="Name another file, or add --force.")
        return (write_gold if gold else write_results)(store, found, Path(path))


def forget(batch: Which) -> Status:
    """Delete a batch, with the answers and decisions that no other batch shares. Gives how it stood."""
    with batch_store() as store:
        found = records.find_batch(store, batch)
        last = status_of(store, found)
        with store.writing():
            if store.is_worked_on(found.id):
                raise UserError(f"Batch {found.id} is being worked on.", hint="Stop its workers first.")
            store.remove_batch(found.id)
        Tracker(store, found, Listener()).count(forgotten=True)
        return last


@contextmanager
def _opened(which: Which) -> Iterator[tuple[BatchStore, Batch]]:
    with batch_store() as store:
        batch = records.find_batch(store, which, prefer=lambda batch: not batch.is_gold)
        if not batch.loaded:
            raise UserError(f"Batch {batch.id} does not have all its items yet.", hint="Wait for it, or resume it.")
        store.reap()
        yield store, batch
