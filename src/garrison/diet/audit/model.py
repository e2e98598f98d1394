"""An audit, as `--json` prints it. Every count of tokens is an estimate, and lines count from 1."""

from msgspec import Struct

from garrison.vendors.instructing import Kind, Level


class File(Struct, frozen=True):
    vendor: str
    path: str
    tokens: int
    kind: Kind
    level: Level


class Passage(Struct, frozen=True):
    path: str
    line: int
    text: str


class Duplicate(Struct, frozen=True):
    places: tuple[Passage, Passage]
    similarity: float
    # Of the shorter statement.
    tokens: int
    # Those that load both.
    vendors: tuple[str, ...]


class Section(Struct, frozen=True):
    path: str
    line: int
    title: str
    tokens: int
    # The words that it alone keeps using.
    topics: tuple[str, ...]
    vendors: tuple[str, ...]


class DeadReference(Struct, frozen=True):
    path: str
    line: int
    target: str


class Share(Struct, frozen=True):
    path: str
    # None if it could not safely be copied.
    bytes: int | None
    # Whether the vendor's rules, as Garrison knows them, load it.
    expected: bool


class Measurement(Struct, frozen=True):
    """Of the real first request."""

    request_bytes: int
    # In an empty folder, with an empty home: the CLI's own prompt and tools.
    empty_bytes: int
    files: tuple[Share, ...]
    # What is left of the difference: the words that the CLI puts round the files.
    framing_bytes: int


class Total(Struct, frozen=True):
    vendor: str
    title: str
    tokens: int
    over_budget: bool
    notes: tuple[str, ...]
    live: Measurement | None = None
    # Why a live run that was asked for gave nothing.
    live_problem: str | None = None


class Audit(Struct, frozen=True):
    ok: bool
    directory: str
    max_tokens: int | None
    vendors: tuple[Total, ...]
    files: tuple[File, ...]
    duplicates: tuple[Duplicate, ...]
    heavy_sections: tuple[Section, ...]
    dead_references: tuple[DeadReference, ...]
