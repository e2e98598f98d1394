"""What a reader may see: the snapshot, and what its programs need in order to run. Not the user's checkout."""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from garrison.base.git import real
from garrison.processes.confinement import Level, Probe, Walls, probe
from garrison.sprint.environment import VIRTUAL_ENVIRONMENTS
from garrison.sprint.model import Halt, SprintState
from garrison.sprint.plan import Plan
from garrison.vendors.driving import Job, Launch

# A vendor's own sandbox cannot start inside these.
EXCLUSIVE = (Level.LANDLOCK, Level.SANDBOX_EXEC)


def reachable(plan: Plan) -> Probe:
    """The level that the plan names, or else the best that works."""
    found = probe([plan.confinement] if plan.confinement else None)
    if plan.confinement not in (None, found.level):
        raise Halt(
            SprintState.BLOCKED, f"{' '.join(found.refusals)} Leave `confinement` out to get the best that does."
        )
    return found


def walls_for(job: Job, launch: Launch, command: Sequence[str], common_dir: Path) -> Walls:
    """The rest of the system is readable anyway. These could lie in the checkout, or in a /tmp that is replaced."""
    checkouts = (job.checkout, *([common_dir.parent] if common_dir.name == ".git" else []))
    searched = (job.environ.get(name, "").split(os.pathsep) for name in ("PATH", "PYTHONPATH"))
    needed = (
        *(Path(job.environ.get("HOME", "/")), Path(sys.prefix), *launch.reads),
        *(folder / name for folder in (job.worktree, job.folder) for name in VIRTUAL_ENVIRONMENTS),
        *(_installation(Path(entry)) for entries in searched for entry in entries if os.path.isabs(entry)),
        *(place for word in command for place in _named(word, checkouts)),
    )
    temporary = {real(folder) for folder in ("/tmp", tempfile.gettempdir())}
    writable = (job.scratch, *launch.state)
    # Showing a path makes it read-only.
    shown = (
        path
        for path in dict.fromkeys(needed)
        if real(path) not in temporary and not any(real(path).is_relative_to(real(folder)) for folder in writable)
    )
    return Walls(writable=writable, hidden=checkouts, shown=(job.worktree, common_dir, *shown))


def _named(word: str, checkouts: Sequence[Path]) -> Iterator[Path]:
    """A program or a script, and the files beside it that it may load."""
    if os.path.isabs(word) and os.path.isfile(word):
        for file in (Path(word), real(word)):
            yield file
            installation = _installation(file.parent)
            if installation != file.parent or not any(map(file.is_relative_to, checkouts)):
                yield installation


def _installation(folder: Path) -> Path:
    """The virtual environment or the tree of Node packages that a folder of programs belongs to."""
    if os.path.isfile(folder.parent / "pyvenv.cfg"):
        return folder.parent
    return next((up for up in (*reversed(folder.parents), folder) if up.name == "node_modules"), folder)
