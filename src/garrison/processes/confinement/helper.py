"""What the two levels share in which a process of Garrison confines itself, and then becomes the command."""

import json
import os
import struct
import sys
from itertools import count
from pathlib import Path
from typing import NamedTuple

from garrison.processes.confinement.walls import Walls
from garrison.processes.keeper_launch import libc, module_command, prctl

_PR_CAPBSET_DROP = 24
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x2008_0522


class Job(NamedTuple):
    walls: Walls
    cwd: Path
    command: list[str]
    environ: dict[bytes, bytes]


def prefix(module: str, walls: Walls, cwd: Path) -> list[str]:
    paths = [[str(path.absolute()) for path in group] for group in walls]
    return [*module_command(module), json.dumps(paths), str(cwd.absolute())]


def job() -> Job:
    paths, cwd, *command = sys.argv[1:]
    # Not `os.environ`, to which Python adds a locale.
    entries = (entry.partition(b"=") for entry in Path("/proc/self/environ").read_bytes().split(b"\0"))
    environ = {name: value for name, _, value in entries if name}
    return Job(Walls(*(tuple(map(Path, group)) for group in json.loads(paths))), Path(cwd), command, environ)


def drop_privileges() -> None:
    prctl(_PR_SET_NO_NEW_PRIVS, 1)
    for capability in count():
        try:
            prctl(_PR_CAPBSET_DROP, capability)
        except OSError:
            # That was the last one, or this process has none to begin with.
            break
    libc("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))


def open_path(path: Path | str) -> int:
    """A descriptor that only names the file."""
    return os.open(path, getattr(os, "O_PATH", 0))
