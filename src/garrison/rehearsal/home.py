"""A scratch home from which a CLI can reach nothing but the scripted model."""

from pathlib import Path

from garrison.rehearsal.model import ScriptedModel, dialect
from garrison.vendors.script import Scene


def prepare_home(vendor: str, model: ScriptedModel, *, home: Path, project: Path, path: str) -> dict[str, str]:
    """Write the CLI's settings, and return its whole environment: nothing of the caller's is passed on."""
    scratch = home / "tmp"
    scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
    return {
        "HOME": str(home),
        "PATH": path,
        # OpenCode takes its folder from here, not from where it really is.
        "PWD": str(project),
        "TMPDIR": str(scratch),
        "XDG_RUNTIME_DIR": str(scratch),
        "SHELL": "/bin/bash",
        "TERM": "xterm-256color",
        "LANG": "C.UTF-8",
        **dialect(vendor).prepare(Scene(home, project, model.url(vendor))),
    }
