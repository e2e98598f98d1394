"""The files of the project that instructions talk about."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.plumbing import git
from garrison.vendors.servers import Place

# Outside git, the folder may be a whole home.
_MAX_WALKED = 20_000
_NOT_WALKED = ("node_modules", "__pycache__", ".git", ".venv", ".cache")


class Project:
    def __init__(self, place: Place) -> None:
        self.root, self.folder = place.worktree, place.folder

    @cached_property
    def files(self) -> list[str]:
        """From the root. In git, those that it does not ignore, which includes any just deleted."""
        listed = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return list(islice(self._walk(), _MAX_WALKED)) if listed is None else listed

    def has_ending(self, path: str) -> bool:
        """People name a file or folder from whichever folder they have in mind."""
        ending, start = f"/{path.strip('/')}/", 0
        while (found := self._listing.find(ending, start)) >= 0:
            start = found + len(ending)
            if os.path.lexists(f"{self.root}{self._listing[self._listing.rfind(chr(0), 0, found) + 1 : start - 1]}"):
                return True
        return False

    def ignored(self, paths: Iterable[Path]) -> set[Path]:
        """Those that git ignores, as a file or as a folder."""
        inside = (path for path in map(Path, map(os.path.realpath, paths)) if self.root in path.parents)
        asked = "".join(f"{path}\0{path}/\0" for path in inside)
        return set(map(Path, (asked and self._git("check-ignore", "-z", "--stdin", "--no-index", stdin=asked)) or ()))

    @cached_property
    def _listing(self) -> str:
        return "".join(f"\0/{file}/" for file in self.files)

    def _git(self, *arguments: str, stdin: str = "") -> list[str] | None:
        """None where git cannot say, which is no reason to withhold the rest of an audit."""
        try:
            printed = git(self.root, *arguments, stdin=os.fsencode(stdin), ok=(0, 1))
        except UserError:
            return None
        return os.fsdecode(printed).split("\0")[:-1]

    def _walk(self) -> Iterator[str]:
        for folder, inner, names in os.walk(self.root):
            inner[:] = sorted(name for name in inner if name not in _NOT_WALKED)
            yield from (os.path.relpath(os.path.join(folder, name), self.root) for name in (*inner, *names))
