"""Changes to files: as a diff, and on disk.

Skills are written first and the instruction file last, each whole or not at all. So at every moment the text is in at
least one place, and after an interruption the same command finishes the job.
"""

import os
from collections.abc import Iterator, Sequence
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.markdown import Document
from garrison.base.saving import DRAFT_PATTERN, replace_file, writing
from garrison.base.text import encodable


class Change(NamedTuple):
    path: Path
    # None for a new file.
    old: bytes | None
    new: bytes
    mode: int | None = None


def diff(changes: Sequence[Change], folder: Path) -> str:
    return "".join(f"{encodable(line)}\n" for change in changes for line in _diff(change, folder))


def _diff(change: Change, folder: Path) -> Iterator[str]:
    name = str(change.path.relative_to(folder) if change.path.is_relative_to(folder) else change.path)
    old, new = Document(change.old or b"").lines, Document(change.new).lines
    return unified_diff(old, new, os.devnull if change.old is None else name, name, lineterm="")


def apply(changes: Sequence[Change]) -> None:
    with writing():
        for change in changes:
            # Replacing a file needs no right to write it, but whoever took that right away meant it.
            if change.old is not None and not os.access(change.path, os.W_OK):
                raise UserError(f"{change.path} is read-only. Nothing was changed.", hint="Make it writable first.")
        for change in changes:
            if (now := _content(change.path)) == change.new:
                continue
            if now != change.old:
                raise UserError(f"{change.path} has just changed, and was left alone.", hint="Run this again.")
            change.path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(change.path, change.new, mode=change.mode)
            _sync(change.path.parent)


def is_free(change: Change) -> bool:
    """Whether a new skill's folder holds nothing, or only what an interrupted run of this very change left."""
    folder = change.path.parent
    with writing():
        if os.path.islink(folder) or os.path.isfile(folder) or os.path.islink(change.path):
            return False
        if os.path.isfile(change.path):
            return _content(change.path) == change.new
        return not folder.exists() or all(path.match(DRAFT_PATTERN) for path in folder.iterdir())


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if os.path.lexists(path) else None


def _sync(folder: Path) -> None:
    """Or after a power cut the later rename could be on disk, and the earlier not."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
