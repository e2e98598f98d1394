"""What a CLI sends to its model before the first word. Each vendor's `instructions.py` has an `INSTRUCTIONS`."""

import codecs
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Protocol

from garrison.base.git import find_checkout, real
from garrison.base.lazy import load
from garrison.base.markdown import Document
from garrison.base.text import encodable
from garrison.base.tokens import estimate_tokens
from garrison.vendors.contract import Site
from garrison.vendors.reading.configs import Configs
from garrison.vendors.script import Json
from garrison.vendors.servers import Place
from garrison.vendors.setting import Setup, Target

# Stands in a source's text for what only the CLI knows, or has cut off.
UNKNOWN = "…"
_MAX_BYTES = 4 << 20
_NEVER_ENTERED = (".git", "node_modules")


class Kind(StrEnum):
    INSTRUCTIONS = "instructions"
    IMPORT = "import"
    RULE = "rule"
    MEMORY = "memory"
    # Of these, the model gets a line in a list, or one value.
    SKILL = "skill"
    COMMAND = "command"
    AGENT = "agent"
    SETTING = "setting"

    @property
    def is_prose(self) -> bool:
        return self in (Kind.INSTRUCTIONS, Kind.IMPORT, Kind.RULE, Kind.MEMORY)


class Level(StrEnum):
    GLOBAL = "global"
    USER = "user"
    PROJECT = "project"


class Source(NamedTuple):
    path: Path
    kind: Kind
    level: Level
    # What the model gets of it. In prose, what is left out stays as empty lines, so that line numbers hold.
    text: str
    # What a skill, command or agent is called.
    name: str = ""

    @property
    def tokens(self) -> int:
        return estimate_tokens(re.sub(r"\n{3,}", "\n\n", self.text).strip())


class Shelf(NamedTuple):
    """A folder in which a CLI looks for skills."""

    path: Path
    level: Level


class Survey:
    """One vendor's view of the files, from the folder where a session starts.

    `drafts` are files, by real path, as they would be after a change that has not been made.
    """

    def __init__(
        self, vendor: str, folder: Path, home: Path, environ: Mapping[str, str], drafts: Mapping[Path, bytes]
    ) -> None:
        self.vendor, self.home, self.environ, self._drafts = vendor, home, environ, drafts
        self.setup = setup_of(vendor)
        self.own = self.setup.folder(home, environ)
        self.site = Site(self.own, home, environ)
        self.place = Place.of(folder)
        self.in_git = find_checkout(self.place.folder) is not None
        self.configs = Configs()
        # What the user would not expect, a sentence each.
        self.notes: list[str] = []

    def ancestry(self) -> list[Path]:
        """From the root of the file system down to the folder."""
        return [*reversed(self.place.folder.parents), self.place.folder]

    def own_shelf(self, project: Path | None = None) -> Shelf:
        """Where `install` puts skills too."""
        target = Target(self.vendor, self.home, self.environ, self.own, project, "", lambda document, keys: None)
        return Shelf(self.setup.skills(target), Level.PROJECT if project else Level.USER)

    def shared_shelf(self, project: Path | None = None) -> Shelf:
        """The folder that several vendors have agreed on."""
        return Shelf((project or self.home) / ".agents/skills", Level.PROJECT if project else Level.USER)

    def resolve(self, written: str, folder: Path) -> Path:
        """A path as people write it in a file of that folder."""
        written = encodable(written)
        path = self.home / written[2:] if written.startswith("~/") else folder / written
        return Path(os.path.normpath(str(path).replace("\0", "")))

    def read(self, path: Path) -> str:
        """Empty if there is no such file."""
        # Opening a pipe would wait for ever.
        if not os.path.isfile(path):
            return Document(self._drafts.get(real(path), b"")).text()
        try:
            with path.open("rb") as file:
                data = self._drafts.get(real(path), file.read(_MAX_BYTES))
            if len(data) == _MAX_BYTES:
                self.notes.append(f"Only the first 4 MiB of {path} are counted.")
            if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                self.notes.append(f"{path} is UTF-16, which may reach the model garbled. Save it as UTF-8.")
            return Document(data).text()
        except OSError as error:
            self.notes.append(f"{path} cannot be read ({error.strerror}) and is not counted. Check its permissions.")
        except UnicodeError:
            self.notes.append(f"{path} is damaged UTF-16 and is not counted. Save it as UTF-8.")
        return ""

    def prose(self, paths: Iterable[Path], level: Level, kind: Kind = Kind.INSTRUCTIONS) -> list[Source]:
        """Those of the files that say something, whole."""
        return [Source(path, kind, level, text) for path in paths if (text := self.read(path)).strip()]

    def files(self, folder: Path, depth: int, *, hidden: bool = False) -> list[Path]:
        """In the folder, and in those up to `depth` below it. Symlinks are followed."""
        drafts = (folder / path.relative_to(real(folder)) for path in self._drafts if real(folder) in path.parents)
        return sorted({*_walk(folder, depth, hidden, frozenset()), *drafts})

    def cut(self, source: Source, max_bytes: int) -> Source:
        data = source.text.encode()
        if len(data) > max_bytes:
            self.notes.append(f"Only {max_bytes:,} of the {len(data):,} bytes of {source.path} reach the model.")
        return source._replace(text=data[:max_bytes].decode(errors="ignore"))


class Replica(Protocol):
    """A scratch copy of the instructions, which a rehearsal may run in."""

    def of(self, path: Path) -> Path:
        """Where the copy of one of the user's paths belongs."""

    def write(self, path: Path, text: str) -> None:
        """At the copy of `path`."""

    def merge(self, path: Path, settings: Json) -> None:
        """Lay these over the JSON file at the copy of `path`."""

    def prepend(self, path: Path, settings: Json) -> None:
        """Put these at the top of the TOML file at the copy of `path`."""


class Instructions(NamedTuple):
    # A file that the model gets twice comes twice.
    sources: Callable[[Survey], Iterable[Source]]
    shelves: Callable[[Survey], Iterable[Shelf]]
    # Gives a replica those of the user's settings that decide what is loaded, and none that could run anything.
    furnish: Callable[[Survey, Replica], None] = lambda survey, replica: None
    # From the usual arguments of a headless run, those for a run in a replica.
    arguments: Callable[[Survey, Replica, list[str]], list[str]] = lambda survey, replica, usual: usual
    # Settings that the CLI obeys even in a scratch home: absolute paths, or names in any folder above the scratch one.
    inescapable: tuple[str, ...] = ()
    # A pattern for what is plain text in an instruction file, and is run or replaced in a skill.
    live_in_skills: str | None = None


def instructions_of(vendor: str) -> Instructions:
    found: Instructions = load(f"garrison.vendors.{vendor}.instructions").INSTRUCTIONS
    return found


def setup_of(vendor: str) -> Setup:
    found: Setup = load(f"garrison.vendors.{vendor}.setup").SETUP
    return found


def distinct(sources: Iterable[Source]) -> list[Source]:
    """For a CLI that loads a file once, however many links lead to it."""
    first: dict[Path, Source] = {}
    for source in sources:
        first.setdefault(real(source.path), source)
    return list(first.values())


def _walk(folder: Path, depth: int, hidden: bool, above: frozenset[Path]) -> Iterator[Path]:
    try:
        names = [] if real(folder) in above else os.listdir(folder)
    except OSError:
        return
    for path in (folder / name for name in names if name not in _NEVER_ENTERED and (hidden or name[0] != ".")):
        if os.path.isfile(path):
            yield path
        elif depth:
            yield from _walk(path, depth - 1, hidden, above | {real(folder)})
