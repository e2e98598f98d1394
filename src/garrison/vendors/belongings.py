"""The rule files that git ignores, such as `CLAUDE.local.md`. A checkout has them, and a new worktree does not."""

import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from garrison.base.plumbing import git
from garrison.vendors.driving import Job

# What `git check-ignore` exits with for a path that is ignored, is not, or lies in a submodule or behind a link.
_ANSWERS = (0, 1, 128)


def levels(job: Job) -> list[Path]:
    """From the worktree's root down to the job's folder, relative to that root."""
    folder = job.folder.relative_to(job.worktree)
    return [*reversed(folder.parents), folder]


def bring_rules(job: Job, patterns: Iterable[str]) -> None:
    """Copies only what the worktree ignores too, so its tree and the patch stay as they are. Never for settings,
    which may hold a key."""
    for name in _lacking(job, patterns):
        if git(job.worktree, "check-ignore", "--", f"./{name}", ok=_ANSWERS):
            (job.worktree / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(job.checkout / name, job.worktree / name)


def _lacking(job: Job, patterns: Iterable[str]) -> Iterator[Path]:
    for pattern in patterns:
        for file in (file for level in levels(job) for file in (job.checkout / level).glob(pattern)):
            name = file.relative_to(job.checkout)
            if file.is_file() and not os.path.lexists(job.worktree / name):
                yield name
