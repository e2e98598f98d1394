"""Which paths are documents. Git narrows the log by rough pathspecs, and `includes` has the last word."""

import glob
import os
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.vendors import IDS

# A folder stands for its prose, and not for the pictures, scripts and lock files beside it.
PROSE_SUFFIXES = (".md", ".mdx", ".mdc", ".markdown", ".txt", ".rst", ".adoc")

_INSTRUCTIONS = re.compile(
    rf"""
    (.*/)?(AGENTS|SKILL|{"|".join(IDS).upper()})(\.[^/]+)?\.md      # with variants such as AGENTS.override.md
    | (.*/)?\.[^/]+/(skills|rules|commands|agents)/.*\.md           # in an agent's own folder
    | skills/.*\.md
    """,
    re.VERBOSE | re.DOTALL,
)
_WILDCARD = re.compile(r"[*?[]")


class Argument(NamedTuple):
    typed: str
    # From the top of the repository. A symlink has two: its own, and that of what it leads to.
    names: tuple[str, ...]
    # The same as a glob, if it has wildcards.
    pattern: str | None

    def includes(self, path: str) -> bool:
        parts = path.split("/")
        # A file is taken whatever its suffix, and a folder for its prose.
        depths = range(len(parts) + 1) if _is_prose(path) else [len(parts)]
        return any(self._stands_for(parts[:depth]) for depth in depths)

    def pathspecs(self) -> Iterator[str]:
        yield from (f":(top,literal){name}" for name in self.names)
        if self.pattern is not None:
            yield from (f":(top,glob){self.pattern}", f":(top,glob){self.pattern}/**")

    def _stands_for(self, parts: Sequence[str]) -> bool:
        return "/".join(parts) in self.names or (self.pattern is not None and _fits(parts, self.pattern.split("/")))


class Selection(NamedTuple):
    # Empty for the default documents.
    arguments: list[Argument]
    pathspecs: list[str]
    includes: Callable[[str], bool]


def select(paths: Sequence[str], folder: Path, root: Path) -> Selection:
    """What the user's PATH arguments stand for, seen from `folder`."""
    if not paths:
        # Git tries every pathspec on every tree entry, so two rough ones are quicker than many exact ones.
        return Selection([], [":(top)*.md", ":(top)docs/"], cache(_is_default))
    arguments = [_argument(path, real(folder), root) for path in paths]
    pathspecs = [pathspec for argument in arguments for pathspec in argument.pathspecs()]
    return Selection(arguments, pathspecs, cache(lambda path: any(each.includes(path) for each in arguments)))


def _argument(typed: str, folder: Path, root: Path) -> Argument:
    path = Path(os.path.normpath(folder / typed))
    places = dict.fromkeys([real(path.parent) / path.name, real(path)])
    parts = [place.relative_to(root).parts for place in places if place.is_relative_to(root)]
    if not parts:
        raise UserError(f"{typed} is outside the repository {root}.", hint="Name its own repository with -d.")
    names = tuple(map("/".join, parts))
    if not _WILDCARD.search(typed) or os.path.lexists(path):
        return Argument(typed, names, None)
    # Brackets in the name of the current folder are no wildcards.
    shared = len(Path(os.path.commonpath([names[0], folder.relative_to(root)])).parts)
    return Argument(typed, names, "/".join([*map(glob.escape, parts[0][:shared]), *parts[0][shared:]]))


def _is_default(path: str) -> bool:
    return bool(_INSTRUCTIONS.fullmatch(path)) or (path.startswith("docs/") and _is_prose(path))


def _is_prose(path: str) -> bool:
    return path.lower().endswith(PROSE_SUFFIXES)


def _fits(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    """As in a shell, `*` stays within a folder. `**` is any number of them, or at the end anything in them."""
    if not parts or not pattern:
        return not parts and not pattern
    if pattern[0] == "**":
        return len(pattern) == 1 or any(_fits(parts[skip:], pattern[1:]) for skip in range(len(parts)))
    return fnmatchcase(parts[0], pattern[0]) and _fits(parts[1:], pattern[1:])
