"""Trees and commits, made with git's plumbing in an index of their own, so that no worktree or branch is touched."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from garrison.base.plumbing import git
from garrison.base.text import encodable
from garrison.sprint.model import Change

_GITLINK = "160000"
_NOBODY = {"NAME": "Garrison", "EMAIL": "garrison@localhost"}
# Whatever the user's config says, a diff has to be one that `git apply` takes.
_PATCH = ("diff-tree", "-r", "-p", "--no-ext-diff", "--no-textconv")


class Entry(NamedTuple):
    """How one path differs between two trees. A mode of zeros means that it is not there."""

    status: str
    path: str
    old_mode: str
    mode: str
    blob: str

    @property
    def is_repository(self) -> bool:
        return _GITLINK in (self.old_mode, self.mode)

    @property
    def is_edit(self) -> bool:
        """It is a regular file in both."""
        return self.old_mode.startswith("100") and self.mode.startswith("100")

    @property
    def change(self) -> Change:
        return Change(self.status, encodable(self.path))


def tree_of(root: Path, commit: str) -> str:
    return git(root, "rev-parse", "--verify", f"{commit}^{{tree}}").decode().strip()


def files(root: Path, tree: str) -> list[str]:
    """The regular files of a tree."""
    rows = (row.partition(b"\t") for row in git(root, "ls-tree", "-r", "-z", "--full-tree", tree).split(b"\0"))
    return [os.fsdecode(path) for about, _, path in rows if about.startswith(b"100")]


def differences(root: Path, old: str, new: str) -> list[Entry]:
    fields = git(root, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", old, new).split(b"\0")
    rows = ((about.decode()[1:].split(), path) for about, path in zip(fields[::2], fields[1::2], strict=False))
    return [Entry(status, os.fsdecode(path), was, mode, blob) for (was, mode, _, blob, status), path in rows]


def patched(root: Path, tree: str, entries: Iterable[Entry]) -> str:
    """`tree` with these of its differences from another tree, and no others."""
    rows = b"".join(f"{each.mode} {each.blob}\t".encode() + os.fsencode(each.path) + b"\0" for each in entries)
    with index_of(root, tree) as run:
        run("update-index", "-z", "--index-info", stdin=rows)
        return run("write-tree").decode().strip()


def diff(root: Path, old: str, new: str, *options: str) -> bytes:
    return git(root, *_PATCH, *options, old, new)


@contextmanager
def index_of(root: Path, tree: str) -> Iterator[Callable[..., bytes]]:
    """Gives a way to run git on a temporary index that holds `tree`."""
    with tempfile.TemporaryDirectory(prefix="garrison-") as scratch:
        settings = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.ignoreStat=false")
        hooks = ("-c", f"core.hooksPath={os.devnull}")
        run = partial(git, root, *settings, *hooks, env={"GIT_INDEX_FILE": os.path.join(scratch, "index")})
        run("read-tree", tree)
        yield run


def commit(root: Path, tree: str, parent: str, message: str) -> str:
    """As the user, or as Garrison where git knows nobody. No hook runs, so the commit holds exactly this tree."""
    identity = {
        f"GIT_{who}_{what}": value
        for who in ("AUTHOR", "COMMITTER")
        if not git(root, "var", f"GIT_{who}_IDENT", ok=(0, 128))
        for what, value in _NOBODY.items()
    }
    text = encodable(message).replace("\0", "").encode()
    return git(root, "commit-tree", tree, "-p", parent, stdin=text, env=identity).decode().strip()
