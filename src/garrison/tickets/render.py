"""Tickets as text for people, and as plain values for JSON."""

from collections.abc import Iterable
from dataclasses import asdict

from garrison.base.text import printable
from garrison.tickets.listing import Listing
from garrison.tickets.model import Ticket

_ONLY_IN_FULL = ("text", "acceptance", "non_goals")
_MAX_PRIORITY_CHARACTERS = 13


def summary(ticket: Ticket) -> dict[str, object]:
    """A ticket without its long parts."""
    return {name: value for name, value in asdict(ticket).items() if name not in _ONLY_IN_FULL}


def table(listing: Listing, *, if_empty: str) -> str:
    priorities = [(ticket.priority or "")[:_MAX_PRIORITY_CHARACTERS] for ticket in listing.tickets]
    width = max(map(len, priorities), default=0)
    digits = max((len(f"{ticket.number:03}") for ticket in listing.tickets), default=0)
    lines = []
    for ticket, priority in zip(listing.tickets, priorities, strict=True):
        aside = f"  ({'; '.join(remarks)})" if (remarks := _remarks(ticket)) else ""
        number = f"{ticket.number:03}".ljust(digits)
        lines.append(f"{number}  {ticket.status or '?':11}  {priority:{width}}  {ticket.title}{aside}")
    cycles = [f"Dependency cycle: {_numbers([*cycle, cycle[0]], ' -> ')}." for cycle in listing.cycles]
    warnings = ["", *cycles, *listing.problems] if cycles or listing.problems else []
    return "\n".join(map(printable, [*(lines or [if_empty]), *warnings]))


def in_full(ticket: Ticket) -> str:
    return "\n".join([*map(printable, [ticket.path, *_remarks(ticket)]), "", ticket.text])


def outcome(ticket: Ticket) -> str:
    note = f" ({ticket.note})" if ticket.note else ""
    waits = f" It waits for {_numbers(ticket.waiting_for)}." if ticket.waiting_for else ""
    return f"Ticket {ticket.number:03} is {ticket.status}{note}.{waits}"


def _remarks(ticket: Ticket) -> list[str]:
    remarks = [
        ticket.archived and "archived",
        ticket.claim and str(ticket.claim),
        ticket.waiting_for and f"waits for {_numbers(ticket.waiting_for)}",
        ticket.needs_live and not ticket.done and "needs live verification",
    ]
    return [remark for remark in remarks if isinstance(remark, str)]


def _numbers(numbers: Iterable[int], separator: str = ", ") -> str:
    return separator.join(f"{number:03}" for number in numbers)
