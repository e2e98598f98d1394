"""Links as paths, and paths as links."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from garrison.base.git import real
from garrison.diet.outline import Link
from garrison.vendors.instructing import Level, Source

_ELSEWHERE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:(?!\d+$)|//")
_PARTS = re.compile(r"([^?#]*)([^#]*)(?:#(.*))?")
_UNSAFE = re.compile(r"""[\s()<>"'#?%\\]""")


class Target(NamedTuple):
    # Decoded. Empty for a link within the file.
    path: str
    query: str
    fragment: str | None

    @property
    def is_relative(self) -> bool:
        return not self.path.startswith(("/", "~/"))


def target_of(link: Link) -> Target | None:
    """None for a URL."""
    parts = _PARTS.fullmatch(link.target)
    if parts is None or _ELSEWHERE.match(link.target):
        return None
    path = re.sub(r"\\(\W|_)", r"\1", parts[1])
    return Target((path if link.is_import else unquote(path)).replace("\0", ""), parts[2], parts[3])


def folders_of(source: Source) -> list[Path]:
    """Where a file's relative links may start, the likelier first. They differ if the file is a symlink."""
    folders = [real(source.path).parent, real(source.path.parent)]
    # A user's file is often a link into a repository of dotfiles, and is still read where the agent finds it.
    return list(dict.fromkeys(folders if source.level is Level.PROJECT else reversed(folders)))


def locate(path: str, folders: list[Path]) -> Path:
    """From the first folder that has it, or else from the first."""
    places = [Path(os.path.normpath(folder / path)) for folder in folders]
    return next(filter(os.path.lexists, places), places[0])


def spelled(path: Path, folder: Path, *, is_import: bool = False) -> str:
    """As a file in that folder has to write it."""
    relative = os.path.relpath(path, folder)
    if is_import:
        return relative.replace(" ", "\\ ")
    return _UNSAFE.sub(lambda unsafe: "".join(f"%{byte:02X}" for byte in unsafe[0].encode()), relative)
