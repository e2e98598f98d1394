"""What was installed for one vendor at one scope. It lies beside the launcher, so it outlives Garrison's own folders.

Entries are known by their content, so without a receipt they are still removed. Only what they displaced is lost.
"""

from pathlib import Path

import msgspec
from msgspec import Struct

from garrison.guard.install.documents import Before
from garrison.vendors.setting import Document, Entry, Part, Syntax


class Added(Struct, frozen=True, omit_defaults=True):
    """Enough to find an entry that a later version no longer asks for."""

    path: str
    syntax: Syntax
    keys: tuple[str, ...]
    mark: str
    listed: bool = False
    displaces: bool = False
    vacancy: str = "null"

    @classmethod
    def of(cls, entry: Entry, home: Path) -> "Added":
        path, vacancy = portable(entry.document.path, home), msgspec.json.encode(entry.vacancy).decode()
        return cls(path, entry.document.syntax, entry.keys, entry.mark, entry.listed, entry.displaces, vacancy)

    def entry(self, home: Path) -> Entry:
        document, vacancy = Document(located(self.path, home), self.syntax), msgspec.json.decode(self.vacancy)
        return Entry(Part.HOOKS, document, self.keys, None, self.mark, self.listed, vacancy, self.displaces)


class Receipt(Struct):
    project: str | None = None
    parts: list[Part] = []
    entries: list[Added] = []
    # The rest is by path. A digest of each file of ours, to tell whether the user has edited it.
    files: dict[str, str] = {}
    before: dict[str, Before] = {}
    # Documents that were blank, in hex; None for one that did not exist.
    blank: dict[str, str | None] = {}
    folders: list[str] = []
    staying: list[str] = []
    # What the variable for the shim was in the user's own environment. Inside an agent it is the shim itself.
    inherited: str | None = None

    def encoded(self) -> bytes:
        self.before = {path: noted for path, noted in self.before.items() if noted}
        return msgspec.json.encode(self, order="sorted") + b"\n"


def decode(data: bytes | None) -> Receipt:
    try:
        return msgspec.json.decode(data or b"{}", type=Receipt)
    except ValueError:
        return Receipt()


def portable(path: Path, home: Path) -> str:
    return f"~/{path.relative_to(home)}" if path.is_relative_to(home) else str(path)


def located(path: str, home: Path) -> Path:
    return home / path[2:] if path.startswith("~/") else Path(path)
