"""Where tickets lie, how their files are named, and the lock on changing them."""

import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.markdown import require_inside
from garrison.base.plumbing import Repository, find_repository
from garrison.base.saving import DRAFT_PATTERN, locked, writing
from garrison.base.text import encodable
from garrison.ledger import registers
from garrison.ledger.membership import Membership
from garrison.ledger.registers import FileRegister, Register
from garrison.ledger.work import WorkStore

ISSUES = "issues"
ARCHIVE = "issues/archive"
FOLDERS = (ISSUES, ARCHIVE)

# harnez takes the same lock while it picks a number.
_RESERVE_LOCK = ".reserve.lock"
_NAME = re.compile(r"([0-9]{3,18})(?:[-_ ].*)?\.md", re.IGNORECASE | re.DOTALL)
# Notes named by their day are not tickets, and must not push the numbers into the two thousands.
_DATE = re.compile(r"20\d\d-[01]\d-[0-3]\d(?!\d)")
# Of up to four bytes each, which keeps a name within the usual 255.
_MAX_SLUG_CHARACTERS = 56


class Tracker(NamedTuple):
    root: Path
    repository: Repository | None

    @property
    def name(self) -> str:
        """The worktree, as claims name it."""
        return encodable(str(self.root))

    @property
    def shared(self) -> Path:
        """The folder for what all worktrees must agree on."""
        return self.repository.common_dir / registers.FOLDER if self.repository else self.root / ISSUES / ".garrison"

    def register(self) -> Register:
        """The claims and the last number, for reading."""
        if server := self._server():
            return registers.reading(*server)
        return FileRegister(self.shared)

    @contextmanager
    def changing(self) -> Iterator[Register]:
        """Keep out every other change to tickets: in all worktrees, and on a shared ledger in all clones."""
        server, files = self._server(), FileRegister(self.shared)
        # The server comes first, so that nothing is touched if it is away.
        with registers.changing(*server) if server else nullcontext(files) as register, writing():
            real(self.root / ISSUES).mkdir(parents=True, exist_ok=True)
            with files.locked():
                if self.repository:
                    _hide_from_git(self.repository)
                with locked(self.root / ISSUES / _RESERVE_LOCK):
                    yield register

    def _server(self) -> tuple[WorkStore, Path] | None:
        """A folder without git has no clones to share with."""
        if self.repository is None:
            return None
        if (store := WorkStore()).address:
            return store, self.repository.common_dir
        Membership.of_clone(self.repository.common_dir).refuse_second_copy()
        return None


def find_tracker(folder: Path | str) -> Tracker:
    """Tickets lie at the root of the worktree or, without git, in the folder itself."""
    repository = find_repository(Path(folder))
    tracker = Tracker(repository.root if repository else real(folder), repository)
    for name in FOLDERS:
        require_inside(tracker.root / name, tracker.root)
    if repository is None:
        require_inside(tracker.shared, tracker.root)
    return tracker


def ticket_files(root: Path) -> Iterator[tuple[int, Path]]:
    """The archive comes last, so that a ticket being moved there is seen at least once."""
    for folder in FOLDERS:
        try:
            names = sorted(os.listdir(root / folder))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            raise UserError(f"{root / folder} cannot be read: {error.strerror}.", hint="Check that folder.") from error
        yield from ((number, root / folder / name) for name in names if (number := number_in(name)) is not None)


def is_archived(path: Path) -> bool:
    return path.parent.match(ARCHIVE)


def number_in(name: str) -> int | None:
    """The number of the ticket with this file name; None for any other file."""
    match = _NAME.fullmatch(name)
    return int(match[1]) if match and not _DATE.match(name) else None


def file_name(number: int, title: str) -> str:
    # Marks stay, since many scripts write their vowels with them.
    letters = (c if unicodedata.category(c)[0] in "LMN" else " " for c in unicodedata.normalize("NFKC", title).lower())
    words = [word for word in "".join(letters).split() if any(map(str.isalnum, word))]
    name = f"{number:03}-{'-'.join(words)[:_MAX_SLUG_CHARACTERS].rstrip('-')}.md"
    return name if words and number_in(name) == number else f"{number:03}-reserved.md"


def _hide_from_git(repository: Repository) -> None:
    """Keep the lock, and what a killed writer leaves, out of `git status`. Tidiness is not worth a failure."""
    exclude = repository.common_dir / "info/exclude"
    with suppress(OSError):
        exclude.parent.mkdir(exist_ok=True)
        with exclude.open("a+", encoding="utf-8", errors="replace") as file:
            file.seek(0)
            present = file.read().splitlines()
            if missing := [pattern for pattern in (_RESERVE_LOCK, DRAFT_PATTERN) if pattern not in present]:
                file.write("\n".join(["", "# Garrison's tickets", *missing, ""]))
