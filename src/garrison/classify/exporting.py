"""A batch's results, and the decisions of its review, as files."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.files import sha256_of
from garrison.base.git import real
from garrison.base.saving import replacing, writing
from garrison.base.spreadsheets import csv_lines
from garrison.classify import records
from garrison.classify.labelled import TYPESAFE
from garrison.classify.model import Batch, Result
from garrison.classify.outcomes import results_of
from garrison.classify.tables.table import name_key
from garrison.ledger.batches import BatchStore
from garrison.ledger.presence import exporting

_ADDED = Result.__struct_fields__[Result.__struct_fields__.index("prediction") :]
_JSON_SUFFIXES = ".jsonl", ".ndjson"


def check_target(out: Path, inputs: Iterable[str | Path | None]) -> None:
    """Before any work, so that no batch is paid for and then has nowhere to go."""
    target = real(out)
    for each in filter(None, inputs):
        if target.is_relative_to(real(each)):
            raise UserError(f"{out} is an input of this batch, or is inside one.", hint="Write to another file.")
    if target.exists() and not target.is_file():
        raise UserError(f"{out} is not a regular file.", hint="Name a file, such as results.csv.")
    if not target.parent.is_dir() or not os.access(target.parent, os.W_OK | os.X_OK):
        raise UserError(f"{out} cannot be written.", hint="Check that its folder exists, and its permissions.")
    if out.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise UserError(f"{out} would be a workbook.", hint="Write .csv, which spreadsheets open, .tsv or .jsonl.")


def content_hashes(path: Path) -> tuple[str, ...]:
    """One, or none if there is no such file."""
    with suppress(OSError):
        return (sha256_of(path),)
    return ()


def refresh_out(store: BatchStore, id: str, on_note: Callable[[str], None]) -> None:
    """Bring a batch's output up to date, unless someone has changed that file."""
    with exporting():
        batch = records.stored_batch(store, id)
        if batch is None or batch.out is None or not batch.loaded:
            return
        if batch.own_out is None:
            on_note(
                f"Its output, {batch.out}, is on {batch.out_machine}, and is not written from here. "
                f"For the results, run `garrison classify export {batch.id} -o FILE`."
            )
            return
        if store.is_shared and batch.out_machine is None and not os.path.exists(batch.out):
            # It is older than the shared ledger, and shows no sign of being from here.
            return
        found, hasher = content_hashes(Path(batch.out)), hashlib.sha256()
        if not set(found) <= set(batch.out_hashes):
            on_note(
                f"{batch.out} has been changed by something else, and is left as it is. "
                f"For the results, run `garrison classify export {batch.id} -o FILE`."
            )
            return
        with writing(), replacing(Path(batch.out)) as file:
            for line in _result_lines(store, batch, Path(batch.out)):
                file.write(line)
                hasher.update(line)
            # Before the file is replaced, so that after a crash either content is known for ours.
            records.change(store, id, out_hashes=(*found, hasher.hexdigest()))


def write_results(store: BatchStore, batch: Batch, path: Path) -> int:
    with writing(), replacing(path) as file:
        file.writelines(_result_lines(store, batch, path))
    return batch.total


def write_gold(store: BatchStore, batch: Batch, path: Path) -> int:
    """A TypeSafe prediction that a person only confirmed is still TypeSafe's, and `source` says so."""
    rows = {
        text: (text, each.reviewed_as, TYPESAFE if _is_typesafes(each) else "review")
        for each in results_of(store, batch)
        if each.reviewed_as and (text := each.text.strip())
    }
    if not rows:
        raise UserError(f"Batch {batch.id} has no decisions yet.", hint="Make some with `garrison classify review`.")
    with writing(), replacing(path) as file:
        file.writelines(_lines(path, ("text", "label", "source"), rows.values()))
    return len(rows)


def _is_typesafes(result: Result) -> bool:
    return result.backend == TYPESAFE and result.reviewed_as == result.prediction


def _result_lines(store: BatchStore, batch: Batch, path: Path) -> Iterator[bytes]:
    rows = ((*each.cells, *(getattr(each, name) for name in _ADDED)) for each in results_of(store, batch))
    return _lines(path, [*_own_columns(batch), *_ADDED], rows)


def _own_columns(batch: Batch) -> list[str]:
    """The items' columns, each under a name that no other has."""
    names, taken = [], set(_ADDED)
    for index, column in enumerate(batch.columns):
        name = "text" if index == batch.text_at and name_key(column) == "text" else column or f"column_{index + 1}"
        while name_key(name) in taken:
            name = f"input_{name}"
        taken.add(name_key(name))
        names.append(name)
    return names


def _lines(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    if path.suffix.lower() in _JSON_SUFFIXES:
        return (f"{json.dumps(dict(zip(header, row, strict=True)))}\n".encode() for row in rows)
    flat = ([json.dumps(cell, ensure_ascii=False) if isinstance(cell, dict) else cell for cell in row] for row in rows)
    return map(str.encode, csv_lines(header, flat, "\t" if path.suffix.lower() == ".tsv" else ","))
