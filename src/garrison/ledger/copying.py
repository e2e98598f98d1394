"""`ledger copy` and `ledger backup`. Each reads one moment of its source, and writes all of its rows or none."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.plumbing import find_repository
from garrison.base.saving import writing
from garrison.base.text import encodable
from garrison.ledger import batches, ends, registers
from garrison.ledger.address import LOCAL, setting
from garrison.ledger.engines import Connection, transaction
from garrison.ledger.membership import Membership
from garrison.ledger.merging import OF_BATCHES, OF_REPOSITORIES, REMOTES, Side
from garrison.ledger.naming import NamelessError, shared_name
from garrison.ledger.origin import this_machine
from garrison.ledger.pouring import Pouring
from garrison.ledger.work import WorkStore

_MAX_NAMED = 5


class LeftOut(Struct, frozen=True):
    repository: str
    reason: str


class Copy(Struct, frozen=True, kw_only=True):
    source: str
    target: str
    # Each repository's key in the source, to its key in the target.
    repositories: dict[str, str]
    # Numbers of rows, by table.
    added: dict[str, int]
    updated: dict[str, int]
    left_out: tuple[LeftOut, ...]


class Backup(Struct, frozen=True, kw_only=True):
    source: str
    path: str
    bytes: int
    rows: dict[str, int]


def copy(source: str, target: str, folder: Path, *, prefer: Side | None = None, with_batches: bool = True) -> Copy:
    """Each end is `local`, `shared` or a URL, and the source may be a backup. `folder` may be in a clone to include."""
    if (to := ends.live_store(target, "target")) is None:
        hint = f"Name `{LOCAL}`, `{ends.SHARED}` or a PostgreSQL URL. `garrison ledger backup FILE` writes a file."
        raise UserError(f"{target} cannot be copied to.", hint=hint)
    to.refuse_if_supervised()
    with ExitStack() as stack:
        live = ends.live_store(source, "source")
        of = live or stack.enter_context(ends.backup_store(Path(source)))
        if (of.address.url if of.address else of.path) == (to.address.url if to.address else to.path):
            raise UserError(f"The source and the target are both {to}.", hint="Name two different ledgers.")
        reader, writer = stack.enter_context(of.connected()), stack.enter_context(to.connected())
        clones = _clones(folder, reader, writer)
        if live and not live.address:
            stack.enter_context(ends.with_ticket_files(reader, clones))
        left_out: list[LeftOut] = []
        stack.enter_context(transaction(reader))
        keys = _server_keys(reader, writer, left_out) if to.address else _local_keys(reader, clones, left_out)
        receivers = {Path(key) for key in keys.values() if ends.is_clone(key)}
        if not to.address:
            stack.enter_context(ends.with_ticket_files(writer, receivers, write=True))
        with transaction(writer, batches.LOCK, *keys.values(), *map(registers.lock_of, keys.values())):
            pouring = Pouring(reader, writer, prefer, str(live.address or this_machine()) if live else "")
            _pour(pouring, keys, with_batches=with_batches)
            if to.address and pouring.added["item"]:
                writer.execute(batches.STUDY)
            _refuse_conflicts(pouring)
            # Before the commit: an old file beside the note that its successor was received would pass for a conflict.
            if not to.address:
                ends.write_ticket_files(writer, receivers)
    _note_membership(of, to, keys, with_batches=with_batches)
    return Copy(
        source=str(live or source),
        target=str(to),
        repositories=keys,
        added=dict(pouring.added),
        updated=dict(pouring.updated),
        left_out=tuple(left_out),
    )


def backup(path: Path, folder: Path, *, force: bool = False) -> Backup:
    """Of the ledger that is in use, as an SQLite file that only its owner can read."""
    store = WorkStore()
    if ends.may_be_url(str(path)):
        raise UserError("A backup is a file, and that looks like a URL.", hint="`garrison ledger copy` takes URLs.")
    if real(path).is_relative_to(real(store.path.parent)) and real(path).suffix == ".db" and path.exists():
        raise UserError(f"{path} is one of Garrison's own stores.", hint="Name another file.")
    if os.path.lexists(path) and not force:
        raise UserError(f"{path} already exists, and is left as it is.", hint="Name another file, or add --force.")
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise UserError(f"{path} cannot be written.", hint="Name a file in a folder that exists.")
    if not store.address and (here := find_repository(folder)):
        Membership.of_clone(here.common_dir).refuse_second_copy()
    with ExitStack() as stack:
        draft = stack.enter_context(_draft_of(path, force=force))
        reader, writer = stack.enter_context(store.connected()), stack.enter_context(draft.connected())
        if not store.address:
            stack.enter_context(ends.with_ticket_files(reader, _clones(folder, reader)))
        with transaction(reader), transaction(writer, batches.LOCK):
            _pour(pouring := Pouring(reader, writer), {key: key for key in sorted(ends.keys_in(reader))})
    return Backup(source=str(store), path=str(path.absolute()), bytes=path.stat().st_size, rows=dict(pouring.added))


def _pour(pouring: Pouring, keys: dict[str, str], *, with_batches: bool = True) -> None:
    for pair in keys.items():
        for table in OF_REPOSITORIES:
            pouring.pour(table, pair)
    for table in (REMOTES, *(OF_BATCHES if with_batches else ())):
        pouring.pour(table)


def _clones(folder: Path, *connections: Connection) -> list[Path]:
    """The git folders that we know of: that of `folder` first, then those with records in a file."""
    files = (connection for connection in connections if isinstance(connection, sqlite3.Connection))
    known = sorted(Path(key) for connection in files for key in ends.keys_in(connection) if ends.is_clone(key))
    return list(dict.fromkeys([here.common_dir, *known] if (here := find_repository(folder)) else known))


def _server_keys(reader: Connection, writer: Connection, left_out: list[LeftOut]) -> dict[str, str]:
    keys = {}
    for key in sorted(ends.keys_in(reader)):
        if not os.path.isabs(key):
            keys[key] = key
        elif not ends.is_clone(key):
            left_out.append(LeftOut(key, "That clone is not on this machine, so its name is not known."))
        else:
            try:
                keys[key] = shared_name(writer, Path(key), settle=True)
            except NamelessError as error:
                left_out.append(LeftOut(key, str(error)))
    return keys


def _local_keys(reader: Connection, clones: list[Path], left_out: list[LeftOut]) -> dict[str, str]:
    """Of two clones of one repository, the first gets its records."""
    named: dict[str, str] = {}
    found = sorted(ends.keys_in(reader))
    for clone in clones if not all(map(os.path.isabs, found)) else ():
        with suppress(NamelessError):
            named.setdefault(shared_name(reader, clone), encodable(str(clone)))
    keys = {key: key if os.path.isabs(key) else named[key] for key in found if os.path.isabs(key) or key in named}
    left_out += [LeftOut(key, "No clone of it is known here. Run this in one.") for key in found if key not in keys]
    return keys


def _refuse_conflicts(pouring: Pouring) -> None:
    if not (conflicts := pouring.conflicts):
        return
    names = [
        " ".join([table.name, *(str(row[column]) for column in table.key if column != "repository")])
        for table, row in conflicts[:_MAX_NAMED]
    ]
    more = f" and {len(conflicts) - _MAX_NAMED:,} more" if len(conflicts) > _MAX_NAMED else ""
    hint = "Add `--prefer source` or `--prefer target` to choose. `garrison ledger backup` keeps the other first."
    if any(table.name == "rubric" for table, _ in conflicts):
        hint = "Two rubrics cannot share a name and a version. Add --no-batches to copy the rest."
    problem = f"The two ledgers have different versions of {', '.join(names)}{more}. Nothing was copied."
    raise UserError(problem, hint=hint)


def _note_membership(source: WorkStore, target: WorkStore, keys: dict[str, str], *, with_batches: bool) -> None:
    """Records now live where they were moved, unless that is a server that the user has not set."""
    members = [Membership.of_clone(Path(key)) for key in filter(ends.is_clone, {*keys, *keys.values()})]
    for member in [*members, Membership.of_batches()] if with_batches else members:
        if source.address and not target.address:
            member.leave()
        elif target.address and target.address.url == (setting() or ("",))[0]:
            member.join(target.address)


@contextmanager
def _draft_of(path: Path, *, force: bool) -> Iterator[WorkStore]:
    """A new store that takes the place of `path` once it is whole."""
    with writing(), tempfile.TemporaryDirectory(prefix=".garrison-", dir=path.parent) as scratch:
        draft = WorkStore(Path(scratch, path.name))
        yield draft
        with draft.connected() as connection:
            # One file that is complete by itself, and can be read from a folder that is read-only.
            connection.execute("PRAGMA journal_mode = DELETE")
        if not force:
            # Fails if the name was taken meanwhile.
            path.touch(mode=0o600, exist_ok=False)
        draft.path.replace(path)
