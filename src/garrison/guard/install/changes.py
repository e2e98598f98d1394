"""Changes to files: gathered without touching any, then made all or not at all."""

import os
import stat
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.saving import replace_file, writing

MAX_FILE_BYTES = 64 << 20


class Change(NamedTuple):
    """None stands for no file."""

    path: Path
    old: bytes | None
    new: bytes | None
    # Ours alone, and not a settings file of the user's.
    ours: bool = False
    executable: bool = False


class Draft:
    """The files as they would be. Two paths that lead to one file share it."""

    def __init__(self) -> None:
        self._files: dict[Path, Change] = {}
        self._written: dict[Path, None] = {}
        # Following links took a third of the time of a plan.
        self._real = cache(real)

    def read(self, path: Path) -> bytes | None:
        if self._real(path) not in self._files:
            data = read(path)
            self._files[self._real(path)] = Change(path, data, data)
        return self._files[self._real(path)].new

    def write(self, path: Path, data: bytes | None, *, ours: bool = False, executable: bool = False) -> None:
        self.read(path)
        target = self._real(path)
        self._files[target] = self._files[target]._replace(new=data, ours=ours, executable=executable)
        self._written[target] = None

    def changes(self) -> list[Change]:
        """Ours are written first and deleted last, so that no setting ever names a file that is not there."""
        changed = (change for path in self._written if _differs(change := self._files[path]))
        return sorted(changed, key=lambda change: 1 if not change.ours else 2 if change.new is None else 0)


def _differs(change: Change) -> bool:
    return change.old != change.new or (change.executable and not os.access(change.path, os.X_OK))


def read(path: Path) -> bytes | None:
    try:
        status = path.stat()
        if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES:
            return path.read_bytes()
        problem = f"is over {MAX_FILE_BYTES >> 20} MB" if stat.S_ISREG(status.st_mode) else "is not a regular file"
    except FileNotFoundError:
        return None
    except OSError as error:
        problem = f"cannot be read: {error.strerror}"
    raise UserError(f"{path} {problem}.", hint="Nothing was changed. Fix that, or name only the other vendors.")


def apply(changes: Sequence[Change], folders: Iterable[Path] = (), backups: Path | None = None) -> Path | None:
    """Make the changes, and remove those of `folders` that are then empty. Returns the new folder of backups."""
    for change in changes:
        if read(change.path) != change.old:
            raise UserError(f"{change.path} has just been changed.", hint="Garrison changed nothing. Run this again.")
        if change.old is not None and not change.path.stat().st_mode & stat.S_IWUSR:
            hint = "Nothing was changed. Make it writable, or copy what --dry-run shows to where it is made."
            raise UserError(f"{change.path} is read-only.", hint=hint)
    with writing(), ExitStack() as undo:
        saved = _back_up([change for change in changes if change.old is not None and not change.ours], backups)
        for change in changes:
            _make(change, undo)
        undo.pop_all()
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()
    return saved


def _make(change: Change, undo: ExitStack) -> None:
    target = real(change.path)
    for folder in reversed([folder for folder in target.parents if not folder.exists()]):
        folder.mkdir()
        undo.callback(folder.rmdir)
    if not change.ours and change.old is not None and change.new is not None and target.stat().st_nlink > 1:
        # A new file would part it from its other names.
        undo.callback(_overwrite, target, change.old)
        _overwrite(target, change.new)
        return
    mode = None if change.old is None else stat.S_IMODE(target.stat().st_mode)
    if change.new is None:
        target.unlink()
    else:
        # The vendors go on to keep secrets in their settings.
        replace_file(target, change.new, mode=None if change.ours else 0o600)
    if change.old is None:
        undo.callback(target.unlink)
    else:
        undo.callback(replace_file, target, change.old, mode=mode)
    if change.executable:
        target.chmod(0o755)


def _overwrite(path: Path, data: bytes) -> None:
    """In place, and never emptied. It grows first, so that a full disk stops it before an old byte is touched."""
    with path.open("r+b") as file:
        file.write(data[file.seek(0, os.SEEK_END) :])
        file.flush()
        file.seek(0)
        file.write(data)
        file.truncate()


def _back_up(changes: Sequence[Change], backups: Path | None) -> Path | None:
    if not (changes and backups):
        return None
    backups.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    backups.mkdir(mode=0o700, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=backups))
    for change in changes:
        copy = folder / change.path.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        replace_file(copy, change.old or b"", mode=0o600)
    return folder
