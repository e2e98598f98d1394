"""The environment of a sprint's commands and workers: the user's, turned from their checkout to the sprint's copy."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from garrison.base.git import real
from garrison.base.plumbing import outside_git
from garrison.sprint.sources import words_of
from garrison.vendors.marks import without_sessions

VIRTUAL_ENVIRONMENTS = (".venv", "venv")
_ASK_TIMEOUT_S = 20
# An editable install is an entry on the path, or, from setuptools, a finder that maps each package to its folder.
_WHERE_IMPORTS_COME_FROM = """
import json, os, sys
finders = [module for name, module in list(sys.modules.items()) if name.startswith("__editable__")]
mapped = [os.path.dirname(path) for finder in finders for path in getattr(finder, "MAPPING", {}).values()]
print(json.dumps(sys.path + mapped))
"""


def plain_environment(folder: Path) -> dict[str, str]:
    # Python takes bytecode for current if the source has its size and its second, as old and new code often do here.
    return outside_git(without_sessions(os.environ)) | {"PWD": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}


def environment_for(folder: Path, copy: Path, checkout: Path, test: str) -> dict[str, str]:
    """Whatever Python would import from the checkout, it now finds in the copy first."""
    environ = plain_environment(folder)
    places = (place for python in _interpreters(folder, copy, test, environ) for place in _path(python, environ))
    moved = [
        str(copy / place.relative_to(checkout))
        for place in places
        if place.is_relative_to(checkout) and not any(part.endswith("-packages") for part in place.parts)
    ]
    if moved := [place for place in moved if os.path.isdir(place)]:
        environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(filter(None, [*moved, environ.get("PYTHONPATH")])))
    return environ


def _interpreters(folder: Path, copy: Path, test: str, environ: Mapping[str, str]) -> Iterator[Path]:
    """Those that the test command might start: by name, through a script beside one, or from a local environment."""
    words = ("python", "python3", *words_of(test))
    found = (shutil.which(folder / word if "/" in word else word, path=environ.get("PATH")) for word in words)
    programs = [Path(program) for program in found if program]
    local = [root / name / "bin/python" for root in (folder, copy) for name in VIRTUAL_ENVIRONMENTS]
    beside = [each if each.name.startswith("python") else each.with_name("python") for each in programs]
    return filter(os.path.isfile, dict.fromkeys([*beside, *local]))


def _path(python: Path, environ: Mapping[str, str]) -> list[Path]:
    # One that cannot say is caught by the probe, if it matters.
    with suppress(OSError, ValueError, IndexError, subprocess.SubprocessError):
        done = subprocess.run(
            [python, "-c", _WHERE_IMPORTS_COME_FROM],
            cwd=environ["PWD"],
            env=environ,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_ASK_TIMEOUT_S,
        )
        return [real(place) for place in json.loads(done.stdout.splitlines()[-1]) if os.path.isabs(place)]
    return []
