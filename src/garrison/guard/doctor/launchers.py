"""Whether a launcher still leads to a Garrison that starts, and to the ledger that we look at."""

import re
import shlex
import subprocess
from pathlib import Path

from garrison.base.git import real
from garrison.base.paths import state_dir

_TIMEOUT_S = 20


def why_dead(launcher: Path) -> str | None:
    """The end of a sentence that starts with its name. Hooks hide these failures, so nothing else shows them."""
    try:
        done = subprocess.run(
            [launcher, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT_S, cwd="/"
        )
    except OSError as error:
        return f"cannot be run: {error.strerror}"
    except subprocess.TimeoutExpired:
        return f"did not answer within {_TIMEOUT_S} s"
    if done.returncode == 127:
        return "no longer reaches Garrison, which has been moved or deleted"
    if done.returncode or not done.stdout.startswith(b"garrison"):
        return f"does not start Garrison (exit code {done.returncode})"
    return None


def other_state(launcher: Path) -> str | None:
    """The GARRISON_HOME that it was installed with, if that is not where we look."""
    try:
        found = re.search(r"^export GARRISON_HOME=(.+)$", launcher.read_text(errors="replace"), re.MULTILINE)
        pinned = "".join(shlex.split(found[1])) if found else None
    except (OSError, ValueError):
        return None
    return pinned if pinned and real(pinned) != real(state_dir()) else None
