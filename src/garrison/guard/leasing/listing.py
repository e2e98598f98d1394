"""Who holds what, and giving it up: the hooks' claims together with the edits that transcripts show."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.git import find_checkout, real
from garrison.base.text import encodable, folded
from garrison.guard.leasing.holders import Holder, read_everyone
from garrison.ledger import leases as table
from garrison.ledger.leases import StoredLease
from garrison.ledger.machine import MachineStore
from garrison.world.leases import LEASE_TERM
from garrison.world.names import arriving_name
from garrison.world.terms import Activity


@dataclass(frozen=True, kw_only=True)
class Holding:
    """One root session's leases in one worktree."""

    session: str
    name: str
    vendor: str
    activity: Activity
    mid_turn: bool
    worktree: str
    files: tuple[str, ...]
    expires_at: datetime


def worktree_at(folder: Path) -> str:
    """Outside git, a folder is its own worktree."""
    folder = real(folder)
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder.", hint="Give a folder that exists.")
    checkout = find_checkout(folder)
    return encodable(str(checkout.root if checkout else folder))


def holdings(worktree: str | None) -> list[Holding]:
    """In that worktree, or in all. Those that block come first."""
    found = read_everyone()
    with closing(MachineStore()) as store:
        names = {named.session: named.name for named in store.read().names}
        stored = []
        if store.exists():
            with store.open() as connection:
                stored = table.read_leases(connection, time.time())
    for session in {lease.session for lease in stored} - found.keys():
        own = [lease for lease in stored if lease.session == session]
        found[session] = Holder(arriving_name(session, {}, names), Activity.UNKNOWN, False, own)
    held = [h for holder in found.values() for h in _by_worktree(holder) if worktree in (None, h.worktree)]
    return sorted(held, key=lambda holding: (holding.worktree, not holding.mid_turn, holding.name))


def release_holdings(worktree: str | None, session: str | None) -> list[Holding]:
    """Give up what `holdings` lists: all of it, or that of the session with this name, id or start of an id."""
    held = holdings(worktree)
    if session is not None:
        held = _held_by(session, held)
    if held:
        leases = [StoredLease(h.worktree, file, h.session, h.vendor, 0) for h in held for file in h.files]
        with closing(MachineStore()) as store, store.open() as connection, connection:
            table.release(connection, leases, time.time())
    return held


def _by_worktree(holder: Holder) -> Iterator[Holding]:
    for worktree in {lease.worktree for lease in holder.leases}:
        leases = [lease for lease in holder.leases if lease.worktree == worktree]
        yield Holding(
            session=leases[0].session,
            name=holder.name,
            vendor=leases[0].vendor,
            activity=holder.activity,
            mid_turn=holder.mid_turn,
            worktree=worktree,
            files=tuple(sorted(lease.file for lease in leases)),
            expires_at=datetime.fromtimestamp(max(lease.edited_at for lease in leases), UTC) + LEASE_TERM,
        )


def _held_by(said: str, held: list[Holding]) -> list[Holding]:
    found = (
        [holding for holding in held if holding.session == said]
        or [holding for holding in held if folded(holding.name) == folded(said.strip())]
        or [holding for holding in held if said and holding.session.startswith(said)]
    )
    if not found:
        raise UserError(f"No session {said!r} holds a lease here.", hint="`garrison lease --all` lists the holders.")
    if len(names := sorted({holding.name for holding in found})) > 1:
        raise UserError(f"{said!r} starts the ids of several holders: {', '.join(names)}.", hint="Use one of those.")
    return found
