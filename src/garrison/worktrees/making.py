"""A new worktree, made whole or not at all."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from garrison.base.config import REPOSITORY_FILE, Settings, with_repository
from garrison.base.errors import UserError
from garrison.base.git import Checkout
from garrison.base.plumbing import Repository, find_repository, git
from garrison.worktrees.furnishing import MAY_FETCH, add_submodules, copy_files, included_files

MAX_NAME_LENGTH = 100


@dataclass(frozen=True, kw_only=True)
class Worktree:
    path: str
    branch: str
    commit: str
    # Both relative to `path`.
    copied: tuple[str, ...]
    submodules: tuple[str, ...]
    # The command that was run in it.
    setup: str | None


def new_worktree(
    folder: Path, name: str, *, base: str = "HEAD", run_setup: bool = True, output: IO[bytes] | None = None
) -> Worktree:
    """Check out `base` on a new branch `name`, beside the repository that holds `folder`.

    It gets the ignored files that `.worktreeinclude` names, its submodules, and the repository's `worktree.setup`
    command, whose output goes to `output`, or else to stderr. As that runs what a repository names, call this only
    for a command that the user typed. If any step fails or is interrupted, the folder and the branch are removed.
    """
    source = _source(folder)
    _check_name(source, name)
    path, commit = place_for(folder, name), _commit(source, base)
    setup = (with_repository(Settings(), source.root).worktree_setup or None) if run_setup else None
    included = included_files(source.root)
    with ExitStack() as undo:
        # Each of the first two steps fails if the thing is there, so nothing is undone that is someone else's.
        _make_folder(path)
        undo.callback(shutil.rmtree, path, ignore_errors=True)
        git(source.root, "branch", "--no-track", name, commit)
        undo.callback(_try_git, source.root, "branch", "--delete", "--force", name)
        undo.callback(remove_worktree, source.root, path)
        git(source.root, "worktree", "add", "--quiet", str(path), name, env=MAY_FETCH)
        submodules = tuple(add_submodules(source.root, path))
        copied = tuple(copy_files(included, source.root, path))
        if setup:
            _set_up(setup, source.root, path, output)
        undo.pop_all()
    return Worktree(path=str(path), branch=name, commit=commit, copied=copied, submodules=submodules, setup=setup)


def place_for(folder: Path, name: str) -> Path:
    """Where `new_worktree` puts it: named after the main checkout, whichever worktree this is run in."""
    source = _source(folder)
    main = Checkout(source.root, source.git_dir).repository()
    # A bare repository's or a submodule's git folder says nothing of where checkouts go.
    beside = source.root if main == source.common_dir else main
    return beside.with_name(f"{beside.name}-{name.replace('/', '-')}")


def _source(folder: Path) -> Repository:
    if (source := find_repository(folder)) is None:
        raise UserError(f"{folder.absolute()} is not in a git repository.", hint="Run this in one, or give -d DIR.")
    return source


def _check_name(source: Repository, name: str) -> None:
    is_plain = len(name) <= MAX_NAME_LENGTH and re.fullmatch(r"\w[\w./+-]*", name) and name != "HEAD"
    ref = f"refs/heads/{name}"
    if not is_plain or git(source.root, "check-ref-format", "--normalize", ref, ok=(0, 1)).strip() != ref.encode():
        raise UserError(
            f"{name[: MAX_NAME_LENGTH + 1]!r} cannot name a branch and a folder.",
            hint=f"Use up to {MAX_NAME_LENGTH} letters, digits and dashes, such as fix-cart.",
        )
    if git(source.root, "rev-parse", "--verify", "--quiet", ref, ok=(0, 1)):
        raise UserError(f"There is a branch {name} already.", hint="Choose another name.")


def _commit(source: Repository, base: str) -> str:
    if "\0" not in base and (
        found := git(source.root, "rev-parse", "-q", "--verify", "--end-of-options", f"{base}^{{commit}}", ok=(0, 1))
    ):
        return found.decode().strip()
    if base == "HEAD":
        raise UserError(f"{source.root} has no commit yet.", hint="Commit once, then run this again.")
    raise UserError(f"{base!r} is not a commit of {source.root}.", hint="Give a branch, a tag or a commit's id.")


def _make_folder(path: Path) -> None:
    try:
        path.mkdir()
    except FileExistsError as error:
        raise UserError(f"{path} is there already.", hint="Choose another name.") from error
    except OSError as error:
        raise UserError(f"{path} cannot be made: {error.strerror}.", hint="Check the folder above it.") from error


def _set_up(command: str, source: Path, path: Path, output: IO[bytes] | None) -> None:
    environ = {**os.environ, "GARRISON_SOURCE": str(source)}
    stream = output or sys.__stderr__
    done = subprocess.run(
        command, shell=True, cwd=path, env=environ, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream
    )
    if done.returncode:
        raise UserError(
            f"The setup command ended with exit code {done.returncode}, so the new worktree was removed.",
            hint=f"Fix worktree.setup in {source / REPOSITORY_FILE}, or give --no-setup.",
        )


def remove_worktree(source: Path, path: Path) -> None:
    """With all that is in it. A failure is silent."""
    # A setup may have made folders read-only, as Go's module cache is.
    for folder, _, _ in os.walk(path):
        with suppress(OSError):
            os.chmod(folder, 0o700)
    _try_git(source, "worktree", "remove", "--force", "--force", str(path))


def _try_git(folder: Path, *arguments: str) -> None:
    """While undoing, the first failure is the one to report."""
    with suppress(UserError):
        git(folder, *arguments)
