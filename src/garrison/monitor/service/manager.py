"""What a service manager provides, and the job that it is given."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from garrison.base.errors import UserError
from garrison.vendors import VENDORS

# A file that lacks this is someone else's, and is neither replaced nor removed.
MARK = "Written by `garrison service install`; `garrison service uninstall` removes it."
RESTART_AFTER_S = 15
_TIMEOUT_S = 60
# Besides those that the vendors name.
_PLACES = ("GARRISON_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "TMUX_TMPDIR")
_CONFIGS = tuple(name for vendor in VENDORS.values() for name in vendor.config_variables)


class Job(NamedTuple):
    command: Sequence[str]
    variables: Mapping[str, str]


class Manager(Protocol):
    name: str
    file: Path
    # Where the user reads what the service printed.
    log: str

    def is_there(self) -> bool: ...
    def is_running(self) -> bool: ...
    def render(self, job: Job) -> bytes: ...
    def enable(self) -> None:
        """Have it start at each login, as the file now says."""

    def restart(self) -> None: ...
    def remove(self) -> None:
        """Stop it, and take away the file with all that `enable` made."""


def job(port: int) -> Job:
    # -P, or a folder named garrison in the home would be imported in our place.
    return Job([sys.executable, "-P", "-m", "garrison", "service", "run", "--port", str(port)], _variables())


class _Asked(Mapping[str, str]):
    """An empty environment that notes which names it is asked for."""

    def __init__(self) -> None:
        self.names: set[str] = set()

    def __getitem__(self, name: str) -> str:
        self.names.add(name)
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return iter(())

    def __len__(self) -> int:
        return 0


def _variables() -> dict[str, str]:
    """Where things are, and nothing else: the shell's environment also holds keys."""
    asked = _Asked()
    for vendor in VENDORS.values():
        vendor.homes(Path.home(), asked)
    variables = {name: os.environ[name] for name in sorted({*_PLACES, *_CONFIGS, *asked.names}) if os.environ.get(name)}
    for name, value in variables.items():
        if name in _CONFIGS or name.endswith(("HOME", "DIR")):
            variables[name] = str(Path(value).expanduser().absolute())
    # For the user's command, notify-send and tmux.
    variables["PATH"] = os.pathsep.join(dict.fromkeys(filter(os.path.isabs, os.get_exec_path())))
    return variables


def succeeds(*command: str) -> bool:
    try:
        must(*command)
    except UserError:
        return False
    return True


def must(*command: str) -> str:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=_TIMEOUT_S
        )
    except OSError as error:
        problem = error.strerror
    except subprocess.TimeoutExpired:
        problem = f"no answer in {_TIMEOUT_S} s"
    else:
        if done.returncode == 0:
            return done.stdout
        problem = " ".join(done.stderr.split()).rstrip(".") or f"exit status {done.returncode}"
    raise UserError(f"`{' '.join(command)}` failed: {problem}.", hint="Deal with that, then run this again.")
