"""Claims, as entries of the register that all worktrees share.

Only `workflow` writes them, in the register that the tracker's lock comes with.
"""

import msgspec

from garrison.base.errors import UserError
from garrison.ledger.registers import FileRegister, Register
from garrison.tickets.layout import Tracker
from garrison.tickets.model import Claim


def read_claim(tracker: Tracker, number: int, register: Register | None = None) -> Claim | None:
    register = register or tracker.register()
    try:
        data = register.read(_name(number))
        return None if data is None else msgspec.json.decode(data, type=Claim)
    except (OSError, msgspec.DecodeError, UnicodeError) as error:
        row = f"the row {_name(number)} of the shared ledger's table `ticket`"
        where = register.folder / _name(number) if isinstance(register, FileRegister) else row
        raise UserError(
            f"The claim on ticket {number:03} cannot be read ({error}).",
            hint=f"If nobody works on that ticket, delete {where}.",
        ) from error


def write_claim(tracker: Tracker, number: int, claim: Claim | None, register: Register | None = None) -> None:
    (register or tracker.register()).write(_name(number), msgspec.json.encode(claim) if claim else None)


def _name(number: int) -> str:
    return f"claim-{number}.json"
