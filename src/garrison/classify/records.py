"""Rubrics and batches, into the store and out of it."""

import os
from collections.abc import Callable
from os import PathLike
from typing import Any

import msgspec

from garrison.base.errors import UserError
from garrison.classify.model import Batch
from garrison.classify.rubric import Rubric, version_order
from garrison.ledger.batches import BatchStore

# A batch's id, the start of it, or the path of its output or of its items. None is the last one used.
Which = str | PathLike[str] | None


def check_version(store: BatchStore, rubric: Rubric) -> None:
    used = {version_order(version): (version, hash) for version, hash in store.rubric_hashes(rubric.name).items()}
    order = version_order(rubric.version)
    if not used or order > max(used) or (order in used and used[order][1] == rubric.hash):
        return
    highest = used[max(used)][0]
    problem = (
        f"Version {rubric.version} of the rubric `{rubric.name}` has been used, and it or its examples have changed."
        if order in used
        else f"Version {highest} of the rubric `{rubric.name}` has been used, and this one is {rubric.version}."
    )
    raise UserError(problem, hint=f"Raise `version` above {highest}, or if it is another rubric, give it another name.")


def keep_rubric(store: BatchStore, rubric: Rubric) -> None:
    """Inside a transaction. From here on, the rubric counts as used."""
    check_version(store, rubric)
    store.keep_rubric(rubric.name, rubric.version, rubric.hash, encoded(rubric))


def rubric_of(store: BatchStore, batch: Batch) -> Rubric:
    return msgspec.json.decode(store.rubric(batch.rubric, batch.rubric_version), type=Rubric)


def stored_batch(store: BatchStore, id: str) -> Batch | None:
    body = store.batch(id)
    return None if body is None else msgspec.json.decode(body, type=Batch)


def all_batches(store: BatchStore) -> list[Batch]:
    return [msgspec.json.decode(body, type=Batch) for body in store.batches()]


def change(store: BatchStore, id: str, **fields: Any) -> Batch:
    """Only these fields, since another worker may have changed others."""

    def keep() -> Batch:
        if (batch := stored_batch(store, id)) is None:
            raise UserError(f"Batch {id} has been forgotten.", hint="Start it again with `garrison classify run`.")
        batch = msgspec.structs.replace(batch, **fields)
        store.put_batch(id, encoded(batch))
        return batch

    return store.repeatably(keep)


def find_batch(store: BatchStore, which: Which, prefer: Callable[[Batch], bool] = lambda batch: True) -> Batch:
    batches = all_batches(store)
    if not batches:
        raise UserError("There is no batch yet.", hint="Start one with `garrison classify run`.")
    if which is None:
        # What a teammate used last is meant only by one who has no batch of their own.
        batches = [batch for batch in batches if batch.is_from_here or batch.own_out] or batches
        return next(filter(prefer, batches), batches[0])
    named = [batch for batch in batches if which and batch.id.startswith(os.fspath(which))]
    if len(named) > 1:
        raise UserError(f"{len(named)} batches begin with `{which}`.", hint="Give more of the id.")
    path = os.path.realpath(which)
    if found := named or [batch for batch in batches if path in (batch.own_out, batch.own_items)]:
        return found[0]
    raise UserError(f"No batch has the id or the file `{which}`.", hint="`garrison classify status` lists them.")


def encoded(value: object) -> str:
    return msgspec.json.encode(value).decode()
