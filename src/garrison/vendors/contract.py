"""What a vendor provides, and what it is given.

Stores differ (appended lines, zstd frames, a snapshot with a journal, SQLite), so the seam is
"what is new in this transcript since you last looked", and the answer is facts, never records.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol

from garrison.world.observations import Process, Record, Status


class UnknownFormatError(Exception):
    """A file is in a version that we cannot read. The message is shown, so it never quotes content."""


class Site(NamedTuple):
    """One home of one vendor."""

    path: Path
    user_home: Path
    environ: Mapping[str, str]
    # False for a copy: nothing writes to it, and its modification times mean nothing.
    live: bool = True


class Processes(Protocol):
    """The user's own processes."""

    def get(self, pid: int) -> Process | None: ...
    def running(self, is_program: Callable[[str], bool]) -> list[Process]: ...
    def parent(self, process: Process) -> int | None: ...
    def children(self, process: Process) -> list[Process]: ...
    def cwd(self, process: Process) -> str | None: ...
    def open_files(self, process: Process) -> list[str]: ...
    def namespace(self) -> str | None: ...


class Presence(NamedTuple):
    """A session that is running, with the transcripts to follow however long they have been quiet."""

    session: str
    transcripts: tuple[str, ...]
    process: Process | None
    status: Status | None = None
    tmux_pane: str | None = None
    shared: bool = False
    # For a session that has no transcript yet.
    cwd: str | None = None


class Census(NamedTuple):
    presences: Sequence[Presence]
    # Whether a session that is not among them is thereby known to have ended.
    complete: bool
    # Set where processes are paired with sessions by a guess, which a hook can correct. It gives the transcripts of
    # a session in this home, from its id, the path that the hook named and its process.
    transcripts_of: Callable[[str, str | None, Process], tuple[str, ...]] | None = None


class Transcript(Protocol):
    @property
    def bad_lines(self) -> int: ...

    def read(self) -> Iterator[Record]:
        """What is new since the last call. Raises FileNotFoundError once the transcript is gone."""


class Store(Protocol):
    def changed_since(self, moment: datetime) -> Iterable[str]:
        """The keys of the transcripts that changed since then. Called up to four times a second."""

    def follow(self, key: str, tail_bytes: int | None) -> Transcript:
        """A reader that skips to about the last `tail_bytes` of a long transcript, or with None, reads all."""

    def census(self, processes: Processes | None) -> Census:
        """Which sessions are running. With no process table, the files are taken at their word."""

    def close(self) -> None: ...


class Vendor(NamedTuple):
    id: str
    # The vendor's usual places, from the user's home folder and environment.
    homes: Callable[[Path, Mapping[str, str]], list[Path]]
    # The places that a folder named in Garrison's settings stands for.
    extra_homes: Callable[[Path], list[Path]] = lambda folder: [folder]
    # The variables that name settings outside its homes.
    config_variables: tuple[str, ...] = ()

    def open(self, site: Site) -> Store:
        # Imported here, so that nobody pays for a vendor that is not installed.
        store: Store = import_module(f"garrison.vendors.{self.id}.store").open_store(site)
        return store


def from_variable(environ: Mapping[str, str], name: str, default: Path) -> Path:
    value = environ.get(name)
    # `Path.expanduser` would raise for a user who does not exist.
    return Path(os.path.expanduser(value)).absolute() if value else default
