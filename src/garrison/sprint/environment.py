"""The environment of a sprint's commands and workers: the user's, turned from their checkout to the sprint's copy."""

import os
from pathlib import Path

from garrison.base.git import real
from garrison.base.plumbing import outside_git
from garrison.ledger.address import VARIABLE
from garrison.vendors.marks import without_sessions

_STARTUP = Path(__file__).with_name("startup")


def environment_for(folder: Path, copy: Path, checkout: Path) -> dict[str, str]:
    def moved(entry: str) -> str:
        if not (os.path.isabs(entry) and real(entry).is_relative_to(checkout)):
            return entry
        twin = copy / real(entry).relative_to(checkout)
        return str(twin) if os.path.exists(twin) else entry

    environ = outside_git(without_sessions(os.environ))
    # It may hold a password, and only the supervisor writes to the ledger.
    environ.pop(VARIABLE, None)
    for name in environ.keys() & {"PATH", "VIRTUAL_ENV"}:
        environ[name] = os.pathsep.join(map(moved, environ[name].split(os.pathsep)))
    return environ | {
        "PWD": str(folder),
        "GARRISON_SOURCE": str(checkout),
        "GARRISON_COPY": str(copy),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(_STARTUP), environ.get("PYTHONPATH")])),
        # Python takes bytecode for current if the source has its size and its second, as old and new code often do.
        "PYTHONDONTWRITEBYTECODE": "1",
    }
