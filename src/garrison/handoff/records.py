"""A directory in a repository, and that repository's records in the work store, as typed values."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.plumbing import find_repository
from garrison.base.text import encodable
from garrison.handoff.model import Artifact, Assignment, Receipt, Reported, Submission, Wave
from garrison.ledger.origin import this_machine
from garrison.ledger.outages import Patience
from garrison.ledger.work import Rows, WorkStore

COMPARED = 1_000

T = TypeVar("T", Artifact, Assignment, Receipt, Submission, Wave)


class Shelf(Generic[T]):
    """The values of one table."""

    def __init__(self, rows: Rows, table: str, kind: type[T], listed_by: str) -> None:
        self._rows, self._table, self._listed_by = rows, table, listed_by
        self._kind: type[T] = kind
        # In this transaction.
        self.written: list[T] = []

    def add(self, value: T, parent: str | None = None) -> T:
        self._rows.add(self._table, value.id, msgspec.json.encode(value).decode(), parent)
        self.written.append(value)
        return value

    def change(self, value: T, **fields: object) -> T:
        changed = msgspec.structs.replace(value, **fields)
        self._rows.replace(self._table, value.id, msgspec.json.encode(changed).decode())
        self.written.append(changed)
        return changed

    def find(self, id: str) -> T | None:
        body = self._rows.get(self._table, id)
        return None if body is None else msgspec.json.decode(body, type=self._kind)

    def get(self, id: str) -> T:
        if (value := self.find(id)) is None:
            raise UserError(
                f"This repository has no {self._table} {id[:100]!r}.",
                hint=f"`garrison {self._listed_by}` shows those that it has.",
            )
        return value

    def newest(self, parent: str | None = None, limit: int | None = None, offset: int = 0) -> list[T]:
        bodies = self._rows.newest(self._table, parent, limit, offset)
        return [msgspec.json.decode(body, type=self._kind) for body in bodies]

    def oldest(self, parent: str | None = None) -> list[T]:
        return self.newest(parent)[::-1]


class Records:
    """One transaction."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.waves = Shelf(rows, "wave", Wave, "wave status --all")
        self.assignments = Shelf(rows, "assignment", Assignment, "wave status --all")
        self.reports = Shelf(rows, "report", Submission, "artifact list")
        self.artifacts = Shelf(rows, "artifact", Artifact, "artifact list")
        self.receipts = Shelf(rows, "receipt", Receipt, "gate check")

    def recent_assignments(self) -> list[Assignment]:
        """Those of any wave that a new brief or report is compared with, oldest first."""
        return self.assignments.newest(limit=COMPARED)[::-1]

    def report_of(self, assignment: Assignment) -> Submission | None:
        return self.reports.get(assignment.report) if assignment.report else None

    def reported(self, assignments: Iterable[Assignment]) -> list[Reported]:
        """Those that have a report, with it, round by round."""
        in_order = sorted(assignments, key=lambda assignment: assignment.round)
        return [(assignment, submission) for assignment in in_order if (submission := self.report_of(assignment))]


class Site:
    """Where a command works. All worktrees of a repository share its records, and on a shared ledger all clones."""

    def __init__(self, directory: Path) -> None:
        repository = find_repository(directory)
        if repository is None:
            raise UserError(
                f"{real(directory)} is not in a git repository.", hint="Run this in one, or name one with -d."
            )
        self.directory = real(directory)
        self.root = repository.root
        self.common_dir = repository.common_dir
        self._store = WorkStore()
        self._key: Path | str = self.common_dir

    @property
    def is_shared(self) -> bool:
        """Whether other clones see its records."""
        return self._store.address is not None

    @property
    def clone(self) -> str:
        return f"{this_machine()}:{encodable(str(self.common_dir))}"

    def is_elsewhere(self, clone: str | None, trace: Path | str) -> bool:
        """Whether a record comes from another clone. An old one names none, and is ours if its `trace` is here."""
        return clone != self.clone if clone else self.is_shared and not os.path.isdir(trace)

    @property
    def patience(self) -> Patience:
        """With a shared ledger that is away. There is none, unless long work sets some."""
        return self._store.patience

    @patience.setter
    def patience(self, patience: Patience) -> None:
        self._store.patience = patience

    @contextmanager
    def records(self, *, write: bool = False) -> Iterator[Records]:
        try:
            with self._store.transaction(self._key, write=write) as rows:
                yield Records(rows)
        except msgspec.DecodeError as error:
            raise self._store.unusable(error) from error


def new_id(prefix: str) -> str:
    """Random, so that an agent cannot guess the id of a report that it never stored."""
    return f"{prefix}-{secrets.token_hex(6)}"


def now() -> datetime:
    return datetime.now(UTC)
