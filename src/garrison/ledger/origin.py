"""Which machine a record was made on. Equal paths or pids on two machines are different things."""

import os
from functools import cache
from pathlib import Path

from garrison.base.files import first_line
from garrison.base.paths import state_dir
from garrison.base.saving import locked, replace_file, writing
from garrison.base.text import encodable


def this_machine() -> str:
    """The host's name and a random tail, chosen once: host names change, and repeat. It belongs to the state folder."""
    return _named(state_dir() / "machine-name")


def is_this_machine(name: str | None) -> bool:
    """A record that names no machine is older than the shared ledger, and counts as ours."""
    return name is None or name == this_machine()


@cache
def _named(path: Path) -> str:
    if not first_line(path):
        with writing():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with locked(path.with_suffix(".lock")):
                if not first_line(path):
                    host = encodable(os.uname().nodename.partition(".")[0])
                    replace_file(path, f"{host}-{os.urandom(4).hex()}\n".encode(), mode=0o600)
    return first_line(path).decode(errors="replace")
