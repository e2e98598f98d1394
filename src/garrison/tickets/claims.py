"""Where claims are kept: a small file each, in the folder that all worktrees share.

Only `workflow` writes them, under the tracker's lock.
"""

import msgspec

from garrison.base.errors import UserError
from garrison.base.saving import replace_file
from garrison.tickets.layout import Tracker
from garrison.tickets.model import Claim


def read_claim(tracker: Tracker, number: int) -> Claim | None:
    path = tracker.shared / _name(number)
    try:
        return msgspec.json.decode(path.read_bytes(), type=Claim)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, msgspec.DecodeError, UnicodeError) as error:
        raise UserError(
            f"The claim on ticket {number:03} cannot be read ({error}).",
            hint=f"If nobody works on that ticket, delete {path}.",
        ) from error


def write_claim(tracker: Tracker, number: int, claim: Claim | None) -> None:
    path = tracker.shared / _name(number)
    if claim:
        replace_file(path, msgspec.json.encode(claim))
    else:
        path.unlink(missing_ok=True)


def _name(number: int) -> str:
    return f"claim-{number}.json"
