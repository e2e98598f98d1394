"""From a table to a batch in the store.

A batch's id comes from its classifier and its rows. So the same command again, after a crash or beside a first one,
joins the batch that is there.
"""

import hashlib
import os
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path

import msgspec

from garrison.base.errors import UserError
from garrison.base.text import encodable, schema_problem
from garrison.classify import records
from garrison.classify.choosing import Choice
from garrison.classify.model import Batch, Limits, State, classifier_id, digest
from garrison.classify.rubric import Rubric
from garrison.classify.tables import Table
from garrison.ledger.batches import BatchStore, Taken
from garrison.ledger.origin import this_machine

MAX_ITEMS = 10_000_000
# Few enough that others wait only a moment for the store.
_ROWS_A_TRANSACTION = 500


def draft_batch(
    rubric: Rubric, choice: Choice, table: Table, text_at: int, source: Path | None, *, is_gold: bool = False
) -> Batch:
    """Reads the whole table, so that a fault in its last row shows before anything is stored or paid for."""
    rows = _Fingerprint(table)
    for _ in rows:
        if rows.count > MAX_ITEMS:
            raise UserError(f"{table.name} has over {MAX_ITEMS:,} items.", hint="Split it.")
    if not rows.count:
        raise UserError(f"{table.name} has no items.", hint="Put one on each row below the header.")
    classifier = classifier_id(rubric.hash, choice.name, choice.backend.model)
    return Batch(
        id=digest(classifier, rubric.version, rows.hash, str(text_at), str(is_gold))[:12],
        rubric=rubric.name,
        rubric_version=rubric.version,
        rubric_hash=rubric.hash,
        backend=choice.name,
        model=choice.backend.model,
        model_folder=stored_path(choice.folder),
        is_gold=is_gold,
        folder=encodable(os.getcwd()),
        items=stored_path(source),
        items_hash=rows.hash,
        columns=tuple(table.columns),
        text_at=text_at,
        total=rows.count,
        started_at=datetime.now(UTC).astimezone(),
        machine=this_machine(),
    )


def stored_path(path: Path | None) -> str | None:
    if path is None:
        return None
    if (real := os.path.realpath(path)) != encodable(real):
        raise UserError(f"The path {encodable(real)} is not valid Unicode.", hint="Rename that file or folder.")
    return real


def with_limits(limits: Limits, changes: Mapping[str, float]) -> Limits:
    try:
        return msgspec.convert(msgspec.structs.asdict(limits) | dict(changes), Limits)
    except msgspec.ValidationError as error:
        problem = f"A limit is wrong: {schema_problem(error)}."
        raise UserError(problem, hint="See `garrison classify run --help`.") from error


def joined(store: BatchStore, draft: Batch, limits: Mapping[str, float]) -> Batch:
    """The draft, with what an earlier start of it has settled."""
    known = records.stored_batch(store, draft.id) or draft
    out, hashes = (draft.out, draft.out_hashes) if draft.out else (known.out, known.out_hashes)
    return msgspec.structs.replace(
        draft,
        started_at=known.started_at,
        loaded=known.loaded,
        limits=with_limits(known.limits, limits),
        out=out,
        out_machine=draft.machine if draft.out else known.out_machine,
        out_hashes=hashes + known.out_hashes[-2:] if draft.out == known.own_out else hashes,
    )


def open_batch(store: BatchStore, draft: Batch, rubric: Rubric, limits: Mapping[str, float]) -> Batch:
    def keep() -> Batch:
        records.keep_rubric(store, rubric)
        batch = joined(store, draft, limits)
        store.put_batch(batch.id, records.encoded(batch))
        return batch

    return store.repeatably(keep)


def load_items(store: BatchStore, batch: Batch, table: Table) -> Batch:
    """Nothing is asked about until all are in, so this may be cut off and begun again."""
    rows, classifier = _Fingerprint(table), batch.classifier
    numbered = enumerate(rows, 1)
    while chunk := list(islice(numbered, _ROWS_A_TRANSACTION)):
        items = []
        for position, (cells, as_json) in chunk:
            text = cells[batch.text_at].strip()
            items.append((Taken(position, digest(classifier, text), as_json), State.PENDING if text else State.EMPTY))
        store.repeatably(partial(store.add_items, batch.id, items))
    if rows.hash != batch.items_hash:
        with store.writing():
            store.remove_batch(batch.id)
        raise UserError(f"{table.name} has changed since the batch began.", hint="Start it again with `run`.")
    store.study_items()
    return records.change(store, batch.id, loaded=True)


def text_of(batch: Batch, cells: str) -> str:
    return msgspec.json.decode(cells, type=list[str])[batch.text_at].strip()


class _Fingerprint:
    """A table's rows, each also as JSON, counted and hashed as they pass."""

    def __init__(self, table: Table) -> None:
        self._table, self._hasher = table, hashlib.sha256(msgspec.json.encode(table.columns))
        self.count = 0

    def __iter__(self) -> Iterator[tuple[list[str], str]]:
        for _, cells in self._table.rows():
            self._hasher.update(as_json := msgspec.json.encode(cells))
            self.count += 1
            yield cells, as_json.decode()

    @property
    def hash(self) -> str:
        return self._hasher.hexdigest()
