"""What went wrong in hooks, for `doctor`. It is a file of its own, since the trouble may be with the ledger."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from garrison.base import log
from garrison.base.errors import UserError
from garrison.base.paths import private_file, state_dir

_MAX_BYTES = 64_000


class Trouble(NamedTuple):
    at: float
    vendor: str | None
    guard: str
    problem: str


def trouble_file() -> Path:
    return state_dir() / "hook-trouble.jsonl"


def note(vendor: str | None, guard: str, error: BaseException, *, shown: bool = False) -> None:
    """Only messages of our own are kept: any other could quote a prompt or a command."""
    with suppress(Exception):
        if shown or isinstance(error, UserError):
            problem = str(error)
        else:
            log.bug(f"hook {vendor} {guard}", error)
            problem = f"a bug in Garrison ({type(error).__name__}); see {log.log_file()}"
        path = private_file(trouble_file())
        with path.open("w" if path.stat().st_size > _MAX_BYTES else "a", encoding="ascii") as file:
            file.write(json.dumps(Trouble(time.time(), vendor, guard, problem)._asdict()) + "\n")


def troubles() -> list[Trouble]:
    """Oldest first."""
    found = []
    with suppress(OSError):
        for line in trouble_file().read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                found.append(Trouble(**json.loads(line)))
    return found
