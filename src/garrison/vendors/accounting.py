"""How a vendor's past API calls are found. Each vendor has an `ACCOUNTANT` in `usage.py`.

It gives each call an identity that is the same in every copy of it, so the index counts it once however often it is
read. Only ids, times, folders, model names and counts have a field here.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from hashlib import blake2b
from typing import NamedTuple

from msgspec import Struct

from garrison.base.lazy import load
from garrison.vendors.contract import Site

# Ids as short as a gateway's or a test server's counter are used again in other sessions.
UNIQUE_ID_CHARS = 20
# The year 2096. A date far beyond it could not be shown.
_LATEST_S = 4e9


class Source(NamedTuple):
    """A transcript, or whatever else is read as one piece."""

    vendor: str
    # Under which its cursor is kept.
    name: str
    path: str
    # Changes when there may be more to read.
    stamp: str
    size: int
    changed_at: float


class Thread(Struct, frozen=True, gc=False, array_like=True):
    """One context. `agent` is empty for a session's own, and else names its subagent."""

    session: str
    agent: str
    cwd: str | None


class Model(Struct, frozen=True, gc=False, array_like=True):
    name: str
    provider: str = ""
    # Only if the transcript gives it.
    window: int = 0
    # As the price table names a dearer speed.
    speed: str = ""


UNKNOWN_MODEL = Model("unknown")

# Key, milliseconds since the epoch, input without cache, output, cache read, cache write, the part of that which is
# kept for an hour, and the context's size or 0. A plain tuple, since a history has some hundred thousand.
Call = tuple[int, int, int, int, int, int, int, int]


class Reading:
    """What is new in one source."""

    def __init__(self) -> None:
        self.calls: dict[tuple[Thread, Model], list[Call]] = {}
        # Where to go on from, in the accountant's own terms.
        self.cursor = b""
        self.bad_lines = 0
        # Calls that are left out for their date. They are reported among the bad lines.
        self.misdated = 0

    def add(
        self,
        thread: Thread,
        model: Model,
        identity: str,
        at: float,
        *,
        fresh: int,
        output: int,
        cache_read: int = 0,
        cache_write: int = 0,
        long_write: int = 0,
        context: int | None = None,
    ) -> None:
        """`context` is the whole prompt unless given. Vendors write zeros for a reply that carried no usage."""
        prompt = fresh + cache_read + cache_write
        if not 0 <= at <= _LATEST_S:
            self.misdated += 1
        elif prompt or output:
            key = int.from_bytes(blake2b(identity.encode(), digest_size=8).digest(), signed=True)
            size = prompt if context is None else context
            call = key, int(at * 1000), fresh, output, cache_read, cache_write, min(long_write, cache_write), size
            self.calls.setdefault((thread, model), []).append(call)


class Accountant(NamedTuple):
    # Where one call is in several, the first of them is taken for its origin.
    sources: Callable[[Site], Iterable[Source]]
    # From a cursor that it gave before, or an empty one. Raises OSError or UnknownFormatError.
    read: Callable[[Source, bytes], Reading]


def accountant_of(vendor: str) -> Accountant:
    accountant: Accountant = load(f"garrison.vendors.{vendor}.usage").ACCOUNTANT
    return accountant


def files(vendor: str, root: os.PathLike[str], *globs: str) -> list[Source]:
    """Oldest first. Raises OSError only if `root` is there and cannot be read."""
    found = (source for glob in globs for source in _matches(vendor, os.fspath(root), glob.split("/")))
    return sorted(found, key=lambda source: source.changed_at) if os.path.isdir(root) else []


def _matches(vendor: str, folder: str, parts: list[str]) -> Iterator[Source]:
    pattern, *deeper = parts
    with os.scandir(folder) as entries:
        for entry in entries:
            # Files come and go while we look.
            try:
                if deeper and entry.is_dir() and fnmatchcase(entry.name, pattern):
                    yield from _matches(vendor, entry.path, deeper)
                elif not deeper and fnmatchcase(entry.name, pattern) and entry.is_file():
                    status = entry.stat()
                    stamp = f"{status.st_size} {status.st_mtime_ns}"
                    yield Source(vendor, entry.path, entry.path, stamp, status.st_size, status.st_mtime)
            except FileNotFoundError:
                continue
