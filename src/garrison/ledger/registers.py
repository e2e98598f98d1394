"""What all checkouts must agree on about tickets, as short named texts: the last number, and each claim.

They are files in git's folder, or rows of the shared ledger. Either way, a write is durable when it returns.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from garrison.base.saving import locked, replace_file
from garrison.ledger.engines import exclusively
from garrison.ledger.work import Rows, WorkStore

FOLDER = "garrison/tickets"
LAST_NUMBER = "last-number"
TABLE = "ticket"


class FileRegister:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with locked(self.folder / "lock"):
            yield

    def names(self) -> list[str]:
        return sorted(path.name for path in self.folder.glob("*") if is_entry(path.name))

    def read(self, name: str) -> bytes | None:
        try:
            return (self.folder / name).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write(self, name: str, data: bytes | None) -> None:
        if data:
            replace_file(self.folder / name, data)
        else:
            (self.folder / name).unlink(missing_ok=True)


class SharedRegister:
    """As it was when it was opened, since a listing would otherwise ask the server once for each ticket."""

    def __init__(self, rows: Rows) -> None:
        self._rows, self._known = rows, rows.by_id(TABLE)

    def read(self, name: str) -> bytes | None:
        return self._known.get(name, "").encode() or None

    def write(self, name: str, data: bytes | None) -> None:
        """An entry that is removed stays as an empty row, so that a copy can tell it from one that is new to it."""
        text = (data or b"").decode()
        if name not in self._known:
            if not text:
                return
            self._rows.add(TABLE, name, text)
        elif text != self._known[name]:
            self._rows.replace(TABLE, name, text)
        self._known[name] = text


Register = FileRegister | SharedRegister


def reading(store: WorkStore, common_dir: Path) -> SharedRegister:
    with store.transaction(common_dir) as rows:
        return SharedRegister(rows)


@contextmanager
def changing(store: WorkStore, common_dir: Path) -> Iterator[SharedRegister]:
    """Not one transaction: a claim must be stored before the ticket's file says so."""
    store.refuse_if_supervised()
    with store.connected() as connection:
        key = store.key(connection, common_dir, write=True)
        with exclusively(connection, lock_of(key)):
            yield SharedRegister(Rows(connection, key))


def is_entry(name: str) -> bool:
    """Checked before a name from another ledger becomes the name of a file."""
    return name == LAST_NUMBER or re.fullmatch(r"claim-[0-9]+\.json", name) is not None


def last_number(entry: bytes) -> int:
    return int(entry) if re.fullmatch(rb"[0-9]{1,18}\n?", entry) else 0


def lock_of(repository: str) -> str:
    return f"tickets of {repository}"
