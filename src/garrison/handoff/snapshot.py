"""A snapshot is the git tree id of a worktree as it is on disk, uncommitted and untracked files included.

It is staged in a copy of the index, so only files whose size or times changed are read, and the user's index is never
written. The objects go into the repository, unreferenced, where `git gc` removes them in time.
"""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.git import find_checkout
from garrison.base.plumbing import git

_GITLINK = b"160000"
# Settings that would hide an edit, refuse a file, write beside the user's index or run a hook.
_OVERRIDES = (
    "core.checkStat=default",
    "core.trustctime=true",
    "core.ignoreStat=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.untrackedCache=false",
    "core.safecrlf=false",
    f"core.hooksPath={os.devnull}",
)


def tree_id(root: Path) -> str:
    """Of the worktree that holds `root`. With nothing uncommitted, it is the tree of HEAD."""
    checkout = find_checkout(root) if os.path.isdir(root) else None
    if checkout is None:
        raise UserError(f"{root} is not in a git repository.", hint="Run this in one, or name one with -d.")
    try:
        with tempfile.TemporaryDirectory(prefix="garrison-") as scratch:
            index = Path(scratch, "index")
            _copy_index(checkout.git_dir / "index", index)
            return _stage_all(checkout.root, index)
    except OSError as error:
        raise UserError(
            f"No snapshot of {checkout.root} can be taken: {error.strerror}.",
            hint="Check the permissions of its index, and the room in the temporary folder.",
        ) from error


def changed_paths(root: Path, old_tree: str, new_tree: str) -> tuple[str, ...] | None:
    """The files that differ, sorted; a submodule counts as one. None if git no longer has one of the trees."""
    if old_tree == new_tree:
        return ()
    compare = "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", "--end-of-options"
    try:
        listed = git(root, *compare, old_tree, new_tree)
    except UserError:
        return None
    return tuple(sorted(path.decode(errors="replace") for path in _split(listed)))


def absent(root: Path, tree: str, paths: Collection[str]) -> set[str]:
    """Those of `paths` that a snapshot does not hold: missing, ignored by git, or within a submodule."""
    held = git(root, "--literal-pathspecs", "ls-tree", "-z", "-t", "--name-only", tree, "--", *paths)
    return set(paths) - {".", *map(os.fsdecode, _split(held))}


def _copy_index(source: Path, copy: Path) -> None:
    # A new repository has no index.
    with suppress(FileNotFoundError), source.open("rb") as original:
        written_ns = os.fstat(original.fileno()).st_mtime_ns
        with copy.open("wb") as target:
            shutil.copyfileobj(original, target)
        # Git rereads a file that is as new as the index. Under a fresh mtime, it would miss same-second edits.
        os.utime(copy, ns=(written_ns, written_ns))


def _stage_all(root: Path, index: Path) -> str:
    def run(*arguments: str, records: Iterable[bytes] = ()) -> bytes:
        overrides = (word for setting in _OVERRIDES for word in ("-c", setting))
        stdin = b"".join(record + b"\0" for record in records)
        return git(root, *overrides, *arguments, stdin=stdin, env={"GIT_INDEX_FILE": str(index)})

    hidden, nested = [], []
    for line in _split(run("ls-files", "-z", "-v", "--stage")):
        tag, entry = line[:1], line[2:]
        path = entry.partition(b"\t")[2]
        if entry.startswith(_GITLINK):
            nested.append(path)
        # Git does not look at a file marked skip-worktree (S) or assume-unchanged (lower case). One that a sparse
        # checkout leaves out keeps its mark, or it would count as deleted.
        elif os.path.lexists(root / os.fsdecode(path)) if tag in b"Ss" else tag.islower():
            hidden.append(entry)
    if hidden:
        # Entered anew, they have neither marks nor remembered times.
        run("update-index", "-z", "--index-info", records=hidden)
    run("add", "--update")
    untracked = _split(run("ls-files", "-z", "--others", "--exclude-standard"))
    if files := [path for path in untracked if not path.endswith(b"/")]:
        run("update-index", "-z", "--add", "--remove", "--replace", "--stdin", records=files)
    nested += [path.removesuffix(b"/") for path in untracked if path.endswith(b"/")]
    if links := list(_gitlinks(root, nested)):
        run("update-index", "-z", "--index-info", records=links)
    return run("write-tree").decode().strip()


def _gitlinks(root: Path, paths: Iterable[bytes]) -> Iterator[bytes]:
    """Git records only the commit of a repository within this one. One with edits gets its own snapshot instead."""
    outer = find_checkout(root)
    for path in paths:
        folder = root / os.fsdecode(path)
        inner = find_checkout(folder)
        if not (outer and inner) or inner.root != folder or folder.is_symlink():
            continue
        # Agents keep linked worktrees inside the checkout. Those are other trees, not parts of this one.
        if inner.repository() == outer.repository():
            continue
        tree = tree_id(folder).encode()
        committed = git(folder, "log", "-1", "--no-show-signature", "--format=%T %H", ok=(0, 128)).split()
        yield b"%s %s\t%s" % (_GITLINK, committed[1] if tree in committed else tree, path)


def _split(listed: bytes) -> list[bytes]:
    return listed.split(b"\0")[:-1]
