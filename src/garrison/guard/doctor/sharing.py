"""Whether the shared ledger can be used, if there is one. It is only read."""

from contextlib import closing
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.git import find_checkout, real
from garrison.base.paths import config_file
from garrison.base.roots import git_line
from garrison.guard.doctor.model import Finding, SharedLedger
from garrison.ledger.address import VARIABLE, Address, configured, shared_address
from garrison.ledger.membership import Membership
from garrison.ledger.migrations import WORK_MIGRATIONS

_TIMEOUT_S = 5


class Sharing(NamedTuple):
    ledger: SharedLedger | None = None
    problem: Finding | None = None
    warning: Finding | None = None


def probe_shared(project: Path) -> Sharing:
    address = None
    try:
        if address := shared_address():
            return Sharing(SharedLedger(str(address), address.origin, _format(address)), None, _unheard_of(address))
        if checkout := find_checkout(project):
            common_dir = real(checkout.git_dir / git_line(str(checkout.git_dir / "commondir")))
            Membership.of_clone(common_dir).refuse_second_copy()
    except UserError as error:
        ledger = SharedLedger(str(address), address.origin, None) if address else None
        return Sharing(ledger, Finding(None, error.message, error.hint))
    return Sharing()


def _format(address: Address) -> int:
    from garrison.ledger.postgres import ServerConnection

    with closing(ServerConnection(address, _TIMEOUT_S, monotonic() + _TIMEOUT_S)) as connection:
        return connection.format_version(WORK_MIGRATIONS)


def _unheard_of(address: Address) -> Finding | None:
    if address.origin != VARIABLE or configured():
        return None
    return Finding(
        None,
        f"Only {VARIABLE} names the shared ledger, and agents may start hooks and MCP servers without it.",
        f"Put the URL in {config_file()} as `ledger.url`.",
    )
