"""The ends of a copy: this machine's own ledger, a server, or a backup."""

import json
import os
import sqlite3
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.paths import state_dir
from garrison.base.saving import writing
from garrison.base.text import encodable
from garrison.ledger import registers
from garrison.ledger.address import LOCAL, VARIABLE, Address, shared_address
from garrison.ledger.connection import refuse_if_newer
from garrison.ledger.engines import Connection
from garrison.ledger.merging import OF_REPOSITORIES
from garrison.ledger.migrations import WORK_MIGRATIONS, format_version
from garrison.ledger.origin import this_machine
from garrison.ledger.registers import FileRegister
from garrison.ledger.work import Rows, WorkStore

SHARED = "shared"


def local_store() -> WorkStore:
    """Whatever the user has set."""
    return WorkStore(state_dir() / "work.db")


def live_store(name: str, role: str) -> WorkStore | None:
    """None if `name` can only be a file. What may be a mistyped URL is never quoted."""
    if name == LOCAL:
        return local_store()
    if name == SHARED:
        if (address := shared_address()) is None:
            raise UserError("No shared ledger is set.", hint=f"Set {VARIABLE} to the server's URL.")
        return WorkStore(address=address)
    if may_be_url(name):
        return WorkStore(address=Address(name, f"The {role}"))
    return None


def may_be_url(name: str) -> bool:
    return not os.path.exists(name) and any(sign in name for sign in (":/", "@", "password="))


@contextmanager
def backup_store(path: Path) -> Iterator[WorkStore]:
    """A scratch copy, since opening a file brings it to the current format, and a backup is never changed."""
    hint = f"Name `{LOCAL}`, `{SHARED}`, a PostgreSQL URL, or a file that `garrison ledger backup` wrote."
    if not path.is_file():
        raise UserError(f"{path} is not a file.", hint=hint)
    with writing(), tempfile.TemporaryDirectory(prefix="garrison-") as scratch:
        store = WorkStore(Path(scratch, path.name))
        try:
            original = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
            with closing(original), closing(sqlite3.connect(store.path)) as copy:
                refuse_if_newer(path, format_version(original), WORK_MIGRATIONS)
                original.execute("SELECT 1 FROM wave")
                original.backup(copy)
        except sqlite3.Error as error:
            if error.sqlite_errorname in ("SQLITE_FULL", "SQLITE_IOERR_WRITE"):
                raise store.unusable(error) from error
            raise UserError(f"{path} cannot be read as a ledger: {error}.", hint=hint) from error
        yield store


def keys_in(connection: Connection) -> set[str]:
    select = " UNION ".join(f"SELECT repository FROM {table.name}" for table in OF_REPOSITORIES)
    return {key for (key,) in connection.execute(select)}


def is_clone(key: str) -> bool:
    """Whether a key is the git folder of a clone that is here."""
    return os.path.isabs(key) and os.path.isfile(os.path.join(key, "HEAD"))


@contextmanager
def with_ticket_files(connection: Connection, clones: Collection[Path], *, write: bool = False) -> Iterator[None]:
    """Show the clones' ticket files as the rows that they are elsewhere, in a temporary table that hides `work.db`'s.

    With `write`, the files are locked meanwhile, for `write_ticket_files`.
    """
    with writing(), ExitStack() as locks:
        with connection:
            connection.execute(f"CREATE TEMP TABLE {registers.TABLE} AS SELECT * FROM main.{registers.TABLE}")
            for key, register in _files(clones).items():
                if write:
                    locks.enter_context(register.locked())
                for name in register.names():
                    Rows(connection, key).add(registers.TABLE, name, _text(register, name))
        yield


def write_ticket_files(connection: Connection, clones: Collection[Path]) -> None:
    """The files take over what their rows have become."""
    with writing():
        for key, register in _files(clones).items():
            for name, body in Rows(connection, key).by_id(registers.TABLE).items():
                if registers.is_entry(name) and body != _text(register, name):
                    register.write(name, body.encode())


def _files(clones: Collection[Path]) -> dict[str, FileRegister]:
    return {encodable(str(clone)): FileRegister(clone / registers.FOLDER) for clone in sorted(clones)}


def _text(register: FileRegister, name: str) -> str:
    """A claim that leaves its clone has to say which machine its worktree is on."""
    text = (register.read(name) or b"").decode(errors="replace")
    with suppress(ValueError):
        if isinstance(claim := json.loads(text), dict) and claim.get("machine") is None:
            return json.dumps(claim | {"machine": this_machine()})
    return text
