"""Tickets as Markdown files in `issues/`, with numbers and claims that parallel agents cannot both get.

Every function takes any folder of the repository first. Bad input raises `UserError`; a change that the ticket's
state does not allow raises its subclass `Refused`.
"""

from garrison.tickets.listing import Listing, list_tickets, read_ticket
from garrison.tickets.model import Claim, Reason, Refused, Status, Ticket
from garrison.tickets.numbers import next_number, reserve_ticket
from garrison.tickets.workflow import block_ticket, close_ticket, open_ticket, release_ticket, start_ticket

__all__ = [
    "Claim",
    "Listing",
    "Reason",
    "Refused",
    "Status",
    "Ticket",
    "block_ticket",
    "close_ticket",
    "list_tickets",
    "next_number",
    "open_ticket",
    "read_ticket",
    "release_ticket",
    "reserve_ticket",
    "start_ticket",
]
