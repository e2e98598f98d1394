"""A note in a clone that its records are on a server, and one in the state folder that this machine's batches are.

Agents start hooks and MCP servers with few of the user's variables. Without the note, such a process would quietly
keep a second set of records in `work.db`, and pay again for answers that the server has.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.files import first_line
from garrison.base.paths import config_file, state_dir
from garrison.base.saving import replace_file
from garrison.ledger.address import LOCAL, SUPERVISED, VARIABLE, Address, setting


class Membership(NamedTuple):
    note: Path
    # Who keeps what, as the start of a sentence.
    keeping: str

    @classmethod
    def of_clone(cls, common_dir: Path) -> "Membership":
        return cls(common_dir / "garrison/shared-ledger", "This clone keeps its records")

    @classmethod
    def of_batches(cls) -> "Membership":
        return cls(state_dir() / "batches/shared-ledger", "This machine keeps its batches")

    def join(self, address: Address) -> None:
        if first_line(self.note) != (line := str(address).encode()):
            # A sandbox may keep git's folder read-only, which is no reason to lose a report.
            with suppress(OSError):
                self.note.parent.mkdir(exist_ok=True)
                replace_file(self.note, line + b"\n")

    def leave(self) -> None:
        with suppress(OSError):
            self.note.unlink()

    def refuse_second_copy(self) -> None:
        """Before `work.db` is used, which is fine if the user has asked for just that."""
        if (server := first_line(self.note).decode(errors="replace")) and setting() is None:
            if os.environ.get(SUPERVISED):
                # The variable is kept from it on purpose, and an agent would follow the advice below.
                problem = "A sprint's worker does not write to the ledger, and is not given the way to this shared one."
                raise UserError(problem, hint="End with your report as JSON; the supervisor checks and stores it.")
            raise UserError(
                f"{self.keeping} in the shared ledger at {server}, but {VARIABLE} is not set here.",
                hint=f"Set it, or put the URL in {config_file()} as `ledger.url`, which agents' hooks and MCP servers "
                f"read too. To leave that ledger, run `garrison ledger copy shared {LOCAL}`, or delete {self.note}.",
            )
