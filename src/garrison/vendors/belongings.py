"""What a worker takes over from its user: the CLI's home, and the rule files that git ignores, such as
`CLAUDE.local.md`. A checkout has those, and a new worktree does not."""

import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from garrison.base.plumbing import git
from garrison.vendors.contract import Site, Vendor, from_variable
from garrison.vendors.driving import Job

# What `git check-ignore` exits with for a path that is ignored, is not, or lies in a submodule or behind a link.
_ANSWERS = (0, 1, 128)


def site_of(vendor: Vendor, job: Job) -> Site:
    user_home = from_variable(job.environ, "HOME", Path.home())
    return Site(vendor.homes(user_home, job.environ)[0], user_home, job.environ)


def original(job: Job) -> Path:
    """The job's folder in the user's checkout, which is the one that they may have trusted."""
    return (job.checkout / job.folder.relative_to(job.worktree)).resolve()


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
