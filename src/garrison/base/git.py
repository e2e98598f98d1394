"""Which checkout holds a path, read from git's own files.

Running git would cost a process per look-up and obey the repository's config, which can name programs.
"""

import os
from pathlib import Path
from typing import NamedTuple

from garrison.base.roots import find_root, git_line

_BRANCH_PREFIX = "ref: refs/heads/"
# What HEAD holds in a reftable repository, whose real HEAD is in a binary table.
_REFTABLE_PLACEHOLDER = ".invalid"


class Checkout(NamedTuple):
    root: Path
    git_dir: Path

    def repository(self) -> Path:
        """The folder that all linked worktrees of this repository have in common."""
        common = real(self.git_dir / git_line(str(self.git_dir / "commondir")))
        return common.parent if common.name == ".git" else common

    def branch(self) -> str | None:
        """The branch, the short commit id on a detached HEAD, or None if HEAD does not say."""
        head = git_line(str(self.git_dir / "HEAD"))
        name = head.removeprefix(_BRANCH_PREFIX) if head.startswith(_BRANCH_PREFIX) else head[:8]
        return None if name in ("", _REFTABLE_PLACEHOLDER) else name


def real(path: Path | str) -> Path:
    """Follow symlinks as far as they lead; unlike Path.resolve, a loop is no error."""
    return Path(os.path.realpath(path))


def find_checkout(folder: Path) -> Checkout | None:
    """The nearest checkout at or above a real path, which itself need not exist any more."""
    found = find_root(str(folder))
    return Checkout(*map(Path, found)) if found else None


def project_root(folder: Path, home: Path) -> Path:
    """The checkout that holds `folder`, or else `folder`. A home that is a repository of dotfiles is no project."""
    checkout = find_checkout(real(folder))
    return checkout.root if checkout and checkout.root != real(home) else real(folder)
