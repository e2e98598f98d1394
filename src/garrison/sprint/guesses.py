"""The test command and the agent, for a plan that names none. A guess is always shown before it is used."""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

from garrison.sprint.plan import Agent
from garrison.sprint.venvs import VIRTUAL_ENVIRONMENTS
from garrison.vendors import IDS
from garrison.vendors.driving import driver_of

_MAX_CHARS = 4 << 20
_BY_FILE = {"Cargo.toml": "cargo test", "go.mod": "go test ./..."}
_NODE_RUNNERS = {"pnpm-lock.yaml": "pnpm test", "yarn.lock": "yarn test"}


def test_command(folder: Path) -> str | None:
    if re.search(r"^test\s*:(?!=)", _text(folder / "Makefile"), re.MULTILINE):
        return "make test"
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        # `npm init` writes a script that only fails.
        if "no test specified" not in json.loads(_text(folder / "package.json"))["scripts"]["test"]:
            return next((command for lock, command in _NODE_RUNNERS.items() if (folder / lock).exists()), "npm test")
    if command := next((command for name, command in _BY_FILE.items() if (folder / name).exists()), None):
        return command
    if any(any(folder.glob(pattern)) for pattern in ("test_*.py", "test*/**/test_*.py", "test*/**/*_test.py")):
        local = (f"{name}/bin/python" for name in VIRTUAL_ENVIRONMENTS if (folder / name / "bin/python").exists())
        return f"{next(local, 'python3')} -m pytest -q"
    return None


def agent() -> Agent | None:
    return next((Agent(vendor=vendor) for vendor in IDS if shutil.which(driver_of(vendor).program)), None)


def _text(path: Path) -> str:
    with suppress(OSError):
        # A repository can hold a link to a device, which has no end.
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(_MAX_CHARS)
    return ""
