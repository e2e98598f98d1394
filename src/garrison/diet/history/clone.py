"""The repository whose history is read: what it lacks, and git's output as it comes."""

import fcntl
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.plumbing import find_repository, git, outside_git
from garrison.base.saving import writing

# Git before 2.39.4 does not know the first of these. With no protocol allowed, it cannot fetch either.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
# Into a pipe, git would write after every commit.
_BUFFERED = {"GIT_FLUSH": "0"}
_PIPE_BYTES, _READ_BYTES = 1 << 20, 1 << 16
_PARTIAL_SETTINGS = r"^(extensions\.partialclone|remote\..*\.promisor)$"
_NO_HEAD, _NO_SETTING, _NO_REPOSITORY = 1, 1, 128

COMPLETE_PARTIAL = "Run `git fetch --refetch --no-filter` to get them; Garrison never fetches."


class Clone(NamedTuple):
    # The top of the worktree, or a folder of a bare repository.
    root: Path
    # None before the first commit.
    head: str | None
    shallow: bool
    partial: bool

    @contextmanager
    def stream(self, *arguments: str, lines: Iterable[str]) -> Iterator[IO[bytes]]:
        """What git prints when it is given `lines`. The caller reads it to its end."""
        # Files, so that git never waits on a pipe other than the one that is being read.
        with writing(), TemporaryFile() as given, TemporaryFile() as complaints:
            given.write("".join(f"{line}\n" for line in lines).encode())
            given.seek(0)
            with subprocess.Popen(
                ["git", "-c", "core.fsmonitor=false", *arguments],
                cwd=self.root,
                env=outside_git(os.environ) | _OFFLINE | _BUFFERED,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=complaints,
                bufsize=_READ_BYTES,
            ) as process:
                assert process.stdout is not None
                _deepen(process.stdout)
                yield process.stdout
            if process.returncode:
                complaints.seek(0)
                raise self._failure(complaints.read())

    def _failure(self, complaints: bytes) -> UserError:
        reason = " ".join(complaints.decode(errors="replace").split()).rstrip(".") or "it gave no reason"
        problem = f"git cannot read the history of {self.root}: {reason}."
        if self.partial:
            return UserError(problem, hint=f"This partial clone may lack older trees. {COMPLETE_PARTIAL}")
        return UserError(problem, hint="Check the repository with `git fsck`, then run this again.")


def open_clone(folder: Path) -> Clone:
    questions = ("--is-shallow-repository", "--is-inside-work-tree", "--show-cdup", "--verify", "--quiet", "HEAD")
    answers = os.fsdecode(git(folder, "rev-parse", *questions, ok=(0, _NO_HEAD, _NO_REPOSITORY))).splitlines()
    if not answers:
        # This says why, if the folder is missing or git refuses the repository.
        find_repository(folder)
        raise UserError(f"{real(folder)} is not in a git repository.", hint="Run this in one, or name one with -d.")
    shallow, in_worktree, *rest = answers
    root = real(folder / rest.pop(0) if in_worktree == "true" else folder)
    partial = git(folder, "config", "--get-regexp", _PARTIAL_SETTINGS, ok=(0, _NO_SETTING))
    return Clone(root, rest[-1] if rest else None, shallow == "true", bool(partial))


def _deepen(pipe: IO[bytes]) -> None:
    """Let git work ahead while its output is measured. The kernel refuses a user who has many pipes."""
    if sys.platform == "linux":
        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
