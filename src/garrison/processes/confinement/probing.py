"""Find the best level that works here, by trying it: a kernel can offer what a container or a policy then refuses."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from garrison.processes.confinement.levels import Level, confined
from garrison.processes.confinement.walls import Walls

_LINUX = (Level.BUBBLEWRAP, Level.NAMESPACES, Level.LANDLOCK)
_TIMEOUT_S = 30
_TRIAL = """
fail() { echo "$1" >&2; exit 1; }
echo > "$1/new" || fail "a writable folder could not be written"
read -r line < "$2/file" || fail "a shown file could not be read"
(echo > "$2/new") 2> /dev/null && fail "a read-only folder could be written"
(read -r line < "$3/file") 2> /dev/null && fail "a hidden file could be read"
exit 0
"""


class Probe(NamedTuple):
    level: Level
    # Why each better level was passed over, a sentence each.
    refusals: tuple[str, ...]


def probe(levels: Sequence[Level] | None = None) -> Probe:
    """The first of `levels` that really confines a command, or else NONE. By default, all that this system has."""
    if levels is None:
        levels = _LINUX if sys.platform == "linux" else (Level.SANDBOX_EXEC,)
    refusals: list[str] = []
    for level in levels:
        if level == Level.NONE or (fault := _fault(level)) is None:
            return Probe(level, tuple(refusals))
        refusals.append(f"The {level} level does not work here: {fault.rstrip('.')}.")
    return Probe(Level.NONE, tuple(refusals))


def _fault(level: Level) -> str | None:
    # Every confined command imports this package, and would pay for these.
    import subprocess
    import tempfile

    with tempfile.TemporaryDirectory(prefix="garrison-probe-") as name:
        top = Path(name).resolve()
        folders = writable, shown, hidden = top / "writable", top / "shown", top / "shown/hidden"
        for folder in folders:
            folder.mkdir()
            (folder / "file").write_text("text\n")
        trial = ["/bin/sh", "-c", _TRIAL, "sh", *map(str, folders)]
        command = confined(level, Walls((writable,), (hidden,), (shown,)), trial, shown)
        try:
            done = subprocess.run(command, cwd=shown, input=b"", capture_output=True, timeout=_TIMEOUT_S)
        except FileNotFoundError:
            return f"{Path(command[0]).name} is not installed"
        except OSError as error:
            return f"{Path(command[0]).name} cannot be run ({error.strerror})"
        except subprocess.TimeoutExpired:
            return f"a trial did not end within {_TIMEOUT_S} seconds"
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2].removeprefix("garrison: ")
            return said or f"a trial exited with {done.returncode}"
        return None if (writable / "new").exists() else "what a trial wrote did not reach its folder"
