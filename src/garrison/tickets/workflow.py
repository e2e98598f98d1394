"""Move a ticket between its statuses.

Each change reads, decides and writes under the tracker's lock. The status line cannot be the claim, because every
worktree has its own copy of it.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.markdown import read_document
from garrison.base.saving import replace_file
from garrison.ledger.origin import this_machine
from garrison.ledger.registers import Register, SharedRegister
from garrison.tickets.claims import read_claim, write_claim
from garrison.tickets.layout import Tracker, find_tracker
from garrison.tickets.listing import Shelf
from garrison.tickets.model import Claim, Reason, Refused, Status, Ticket, one_line
from garrison.tickets.wording import with_status


def start_ticket(folder: Path | str, number: int, *, by: str | None = None, take_over: str | None = None) -> Ticket:
    """Claim a ticket. Of all callers in all worktrees one wins, and the others are `Refused`.

    `by` tells them who won. `take_over` is the id of a claim to replace, so that rescuers too have one winner.
    """
    by = one_line("name", by)
    with _changing(folder, number) as (tracker, register, ticket):
        _refuse_if_done(ticket)
        if ticket.claim and ticket.claim.id != take_over:
            raise _taken(ticket, ticket.claim, f"start {number} --take-over {ticket.claim.id}")
        if ticket.status is Status.IN_PROGRESS and not ticket.claim:
            hint = f"If nobody works on it, `garrison ticket open {number}` frees it."
            raise Refused(Reason.CLAIMED, ticket, "is marked In Progress already.", hint=hint)
        return _save(tracker, register, number, Status.IN_PROGRESS, None, _new_claim(tracker, register, by))


def open_ticket(folder: Path | str, number: int, *, force: bool = False) -> Ticket:
    """Make a ticket Open and unclaimed, whatever it was. Another worktree's claim ends only with `force`."""
    with _changing(folder, number) as (tracker, register, ticket):
        if ticket.archived:
            _refuse_if_done(ticket)
        if not force:
            _refuse_if_held_elsewhere(tracker, register, ticket)
        return _save(
            tracker, register, number, Status.OPEN, ticket.note if ticket.status is Status.OPEN else None, None
        )


def release_ticket(folder: Path | str, number: int, *, by: str) -> None:
    """End the claim that was made under this name, in whichever worktree, and change no ticket's file."""
    tracker = find_tracker(folder)
    with tracker.changing() as register:
        claim = read_claim(tracker, number, register)
        if claim and claim.by == by and not claim.closed:
            write_claim(tracker, number, None, register)


def block_ticket(folder: Path | str, number: int, reason: str | None = None) -> Ticket:
    """Mark a ticket Blocked, and give up this worktree's claim on it."""
    reason = one_line("reason", reason)
    with _changing(folder, number) as (tracker, register, ticket):
        _refuse_if_done(ticket)
        _refuse_if_held_elsewhere(tracker, register, ticket)
        kept = ticket.note if ticket.status is Status.BLOCKED else None
        return _save(tracker, register, number, Status.BLOCKED, reason or kept, None)


def close_ticket(folder: Path | str, number: int, resolution: str | None = None) -> Ticket:
    """Close a ticket, whoever holds it. One that needs live verification takes a live receipt for the tree as it is."""
    resolution = one_line("resolution", resolution)
    with _changing(folder, number) as (tracker, register, ticket):
        if ticket.status is Status.CLOSED and not resolution:
            return ticket
        if ticket.needs_live and ticket.status is not Status.CLOSED:
            resolution = "; ".join(filter(None, [resolution, f"verified live, {_live_receipt(tracker, ticket)}"]))
        claim = _new_claim(tracker, register, ticket.claim.by if ticket.claim else None, closed=True)
        return _save(tracker, register, number, Status.CLOSED, resolution, claim)


@contextmanager
def _changing(folder: Path | str, number: int) -> Iterator[tuple[Tracker, Register, Ticket]]:
    tracker = find_tracker(folder)
    # A wrong number or folder should leave no `issues/` behind.
    Shelf(tracker).path(number)
    with tracker.changing() as register:
        yield tracker, register, Shelf(tracker, register).ticket(number)


def _save(
    tracker: Tracker, register: Register, number: int, status: Status, note: str | None, claim: Claim | None
) -> Ticket:
    path = Shelf(tracker, register).path(number)
    data = with_status(read_document(path, tracker.root), status, note).encoded()
    before = read_claim(tracker, number, register)
    # A new claim comes first and an old one goes last, so a caller killed in between never leaves a ticket to two.
    write_claim(tracker, number, claim or before, register)
    try:
        replace_file(path, data)
    except OSError:
        write_claim(tracker, number, before, register)
        raise
    if claim is None:
        write_claim(tracker, number, None, register)
    return Shelf(tracker, register).ticket(number)


def _new_claim(tracker: Tracker, register: Register, by: str | None, *, closed: bool = False) -> Claim:
    since = datetime.now().astimezone().replace(microsecond=0)
    machine = this_machine() if isinstance(register, SharedRegister) else None
    return Claim(id=secrets.token_hex(4), by=by, worktree=tracker.name, since=since, closed=closed, machine=machine)


def _live_receipt(tracker: Tracker, ticket: Ticket) -> str:
    from garrison.handoff.receipts import passing_receipt

    if tracker.repository is None:
        raise UserError(
            f"Ticket {ticket.number:03} needs a live receipt, and receipts need a git repository.",
            hint=f"Run `git init` in {tracker.root}.",
        )
    if receipt := passing_receipt(tracker.root, live=True):
        return receipt.id
    raise Refused(
        Reason.NEEDS_LIVE_RECEIPT,
        ticket,
        "needs live verification, and no live receipt matches the files as they are now.",
        hint="Restart the real thing, run `garrison gate run --live --log DEBUG_LOG -- CMD`, and close it before any "
        "further edit.",
    )


def _refuse_if_done(ticket: Ticket) -> None:
    if ticket.archived:
        raise Refused(Reason.CLOSED, ticket, "is archived.", hint="Move its file back to issues/ first.")
    if ticket.done:
        raise Refused(Reason.CLOSED, ticket, "is closed.", hint=f"`garrison ticket open {ticket.number}` reopens it.")


def _refuse_if_held_elsewhere(tracker: Tracker, register: Register, ticket: Ticket) -> None:
    # Also when this copy is closed: another worktree may have taken the ticket up again since.
    claim = read_claim(tracker, ticket.number, register)
    if claim and not claim.is_in(tracker.name) and not (claim.closed and ticket.done):
        raise _taken(ticket, claim, f"open {ticket.number} --force")


def _taken(ticket: Ticket, claim: Claim, remedy: str) -> Refused:
    hint = "Merge that work. To do it anew" if claim.closed else "Pick another. If that work is abandoned"
    reason = Reason.CLOSED if claim.closed else Reason.CLAIMED
    return Refused(reason, ticket, f"was {claim}.", hint=f"{hint}, run `garrison ticket {remedy}`.")
