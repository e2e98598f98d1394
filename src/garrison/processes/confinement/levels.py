"""The command line for each means of confinement."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from garrison.processes.confinement import bubblewrap, landlock, namespaces, seatbelt
from garrison.processes.confinement.walls import Walls


class Level(StrEnum):
    """Best first."""

    BUBBLEWRAP = "bubblewrap"
    NAMESPACES = "namespaces"
    LANDLOCK = "landlock"
    SANDBOX_EXEC = "sandbox-exec"
    NONE = "none"


_PREFIXES = {
    Level.BUBBLEWRAP: bubblewrap.prefix,
    Level.NAMESPACES: namespaces.prefix,
    Level.LANDLOCK: landlock.prefix,
    Level.SANDBOX_EXEC: seatbelt.prefix,
}


def confined(level: Level, walls: Walls, command: Sequence[str], cwd: Path) -> list[str]:
    """A command line, to be started in `cwd`. Paths that do not exist now are skipped."""
    return [*_PREFIXES[level](walls, cwd), *command] if level in _PREFIXES else list(command)
