"""A note in a clone that its records are on a server.

Agents start hooks and MCP servers with few of the user's variables. Without the note, such a process would quietly
keep a second set of records in `work.db`.
"""

from contextlib import suppress
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.files import first_line
from garrison.base.paths import config_file
from garrison.base.saving import replace_file
from garrison.ledger.address import LOCAL, VARIABLE, Address, setting

_NOTE = "garrison/shared-ledger"


def join(common_dir: Path, address: Address) -> None:
    note, line = common_dir / _NOTE, str(address).encode()
    if first_line(note) != line:
        # A sandbox may keep git's folder read-only, which is no reason to lose a report.
        with suppress(OSError):
            note.parent.mkdir(exist_ok=True)
            replace_file(note, line + b"\n")


def leave(common_dir: Path) -> None:
    with suppress(OSError):
        (common_dir / _NOTE).unlink()


def refuse_second_copy(common_dir: Path) -> None:
    """Before `work.db` is used for this clone, which is fine if the user has asked for just that."""
    if (server := first_line(common_dir / _NOTE).decode(errors="replace")) and setting() is None:
        raise UserError(
            f"This clone keeps its records in the shared ledger at {server}, but {VARIABLE} is not set here.",
            hint=f"Set it, or put the URL in {config_file()} as `ledger.url`, which agents' hooks and MCP servers read "
            f"too. To leave that ledger, run `garrison ledger copy shared {LOCAL}`, or delete {common_dir / _NOTE}.",
        )
