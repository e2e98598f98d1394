"""Run git, for commands that the user typed.

Git obeys the repository's config, which can name programs. The monitor and the hooks use `base.git` instead.
"""

import os
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.git import find_checkout, real

# Set inside git's own hooks and aliases, where they would turn a command on another repository or index.
_INHERITED = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_DIR",
        "GIT_GLOB_PATHSPECS",
        "GIT_GRAFT_FILE",
        "GIT_ICASE_PATHSPECS",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_LITERAL_PATHSPECS",
        "GIT_NAMESPACE",
        "GIT_NOGLOB_PATHSPECS",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)
# No refresh of the user's index, no question at the terminal, and no fetch from a partial clone's remote.
_QUIET = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "GIT_NO_LAZY_FETCH": "1"}


class Repository(NamedTuple):
    """One worktree. All three paths are absolute, with symlinks followed."""

    root: Path
    git_dir: Path
    # Shared by all worktrees of the repository.
    common_dir: Path


def git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] = MappingProxyType({}),
    ok: Collection[int] = (0,),
) -> bytes:
    """What git prints when run in `folder`. An exit code outside `ok` is a UserError with git's own reason."""
    inherited = outside_git(os.environ)
    command = ["git", "-C", os.fspath(folder), "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, env={**inherited, **_QUIET, **env})
    except OSError as error:
        raise UserError(f"git cannot be run: {error.strerror}.", hint="Install git, or put it on PATH.") from error
    if done.returncode not in ok:
        reason = " ".join(done.stderr.decode(errors="replace").split()) or f"exit code {done.returncode}"
        raise UserError(f"git failed in {folder}: {reason.rstrip('.')}.", hint="Fix that, then run this again.")
    return done.stdout


def outside_git(environ: Mapping[str, str]) -> dict[str, str]:
    """The environment as it would be if we had not been started by one of git's hooks or aliases."""
    return {name: value for name, value in environ.items() if name not in _INHERITED}


def find_repository(folder: Path) -> Repository | None:
    """The worktree that holds `folder`, or None outside any. One that git refuses to open is a UserError."""
    folder = real(folder)
    if not os.path.isdir(folder):
        raise UserError(f"{folder} is not a folder.", hint="Give a folder that exists.")
    checkout = find_checkout(folder)
    if checkout is None:
        return None
    # A call each: the answers are separated by line ends, which a folder's name may hold too.
    root, git_dir, common_dir = (
        real(checkout.root / os.fsdecode(git(checkout.root, "rev-parse", question).removesuffix(b"\n")))
        for question in ("--show-toplevel", "--git-dir", "--git-common-dir")
    )
    return Repository(root, git_dir, common_dir)
