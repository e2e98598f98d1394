"""How many bytes went in and came out, by tool. The totals outlive the logs."""

import fcntl
import json
import time
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from garrison.base.errors import UserError
from garrison.base.saving import replace_file, try_lock
from garrison.distill.logs import folder, make_folder

FORMAT = 1
MAX_TOOLS = 200
_LOCK_WAIT_S = 0.5
_FILE = "totals.json"


class Totals(NamedTuple):
    runs: int = 0
    bytes_in: int = 0
    bytes_out: int = 0
    # What `garrison log` printed afterwards, which the agent read after all.
    bytes_read_back: int = 0

    @property
    def bytes_saved(self) -> int:
        return self.bytes_in - self.bytes_out - self.bytes_read_back

    def plus(self, other: "Totals") -> "Totals":
        return Totals(*map(sum, zip(self, other, strict=True)))


def read() -> dict[str, Totals]:
    path = folder() / _FILE
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise UserError(f"{path} was written by a newer Garrison, and is left as it is.", hint="Upgrade Garrison.")
        return {tool: Totals(*(int(row[name]) for name in Totals._fields)) for tool, row in stored["tools"].items()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.", hint="Check its permissions.") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise UserError(f"{path} is damaged.", hint="Remove it to count from zero. No log is lost.") from error


def add(tool: str, more: Totals) -> None:
    """Where nothing can be written, the run goes uncounted."""
    with suppress(OSError, UserError), (make_folder() / "totals.lock").open("ab") as lock:
        _lock(lock)
        tools = read()
        name = tool if tool in tools or len(tools) < MAX_TOOLS else "other"
        tools[name] = tools.get(name, Totals()).plus(more)
        stored = {"format": FORMAT, "tools": {name: totals._asdict() for name, totals in tools.items()}}
        replace_file(folder() / _FILE, json.dumps(stored).encode(), mode=0o600)


def _lock(file: BinaryIO) -> None:
    """A count is not worth holding up a command for, should another run have been suspended with the lock."""
    deadline = time.monotonic() + _LOCK_WAIT_S
    while not try_lock(file.fileno(), fcntl.LOCK_EX):
        if time.monotonic() >= deadline:
            raise TimeoutError
        time.sleep(0.002)
