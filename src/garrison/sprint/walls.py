"""What a reader may see: the snapshot, and what its programs need in order to run. Not the user's checkout."""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from garrison.base.git import real
from garrison.processes.confinement import Level, Probe, Walls, probe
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
    searched = (entry for name in ("PATH", "PYTHONPATH") for entry in job.environ.get(name, "").split(os.pathsep))
    needed = (
        *(Path(job.environ.get("HOME", "/")), Path(sys.prefix), Path(sys.base_prefix), *launch.reads),
        *(place for entry in searched if os.path.isabs(entry) for place in _installation(Path(entry), checkouts)),
        *(place for word in command for place in _named(word, checkouts)),
    )
    too_wide = {real(folder) for folder in ("/", "/tmp", tempfile.gettempdir())}
    writable = (job.scratch, *launch.state)
    # Showing a path makes it read-only.
    shown = (
        path
        for path in dict.fromkeys(needed)
        if real(path) not in too_wide and not any(real(path).is_relative_to(real(folder)) for folder in writable)
    )
    return Walls(writable=writable, hidden=checkouts, shown=(job.worktree, common_dir, *shown))


def _named(word: str, checkouts: Sequence[Path]) -> Iterator[Path]:
    """A program or a script, and the files beside it that it may load."""
    if os.path.isabs(word) and os.path.isfile(word):
        for file in (Path(word), real(word)):
            yield file
            is_theirs = any(map(file.is_relative_to, checkouts))
            yield from (
                place for place in _installation(file.parent, checkouts) if not is_theirs or place != file.parent
            )


def _installation(folder: Path, checkouts: Sequence[Path]) -> Iterator[Path]:
    """A folder of programs, and the environment, prefix or tree of Node packages that it belongs to."""
    yield folder
    yield from (up for up in folder.parents if up.name == "node_modules")
    prefix = folder.parent
    if os.path.isfile(prefix / "pyvenv.cfg"):
        yield from (prefix, real(folder / "python").parent.parent)
    elif folder.name == "bin" and (
        os.path.isdir(prefix / "conda-meta") or not any(map(prefix.is_relative_to, checkouts))
    ):
        yield prefix
