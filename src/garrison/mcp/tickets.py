"""Tools for tickets. Overriding another's claim is left to the command line."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from garrison import tickets
from garrison.mcp.tool import PagedTool, Tool, needed
from garrison.tickets import render

_Number = Annotated[int, Meta(ge=0, le=10**18)]


class Show(PagedTool, frozen=True):
    """Show one ticket, or list the unfinished ones: with `ready` only those free to start, with `done` all."""

    name = "ticket_show"
    read_only = True

    number: _Number | None = None
    ready: bool = False
    done: bool = False

    def run(self, directory: Path) -> str:
        if self.number is not None:
            return self.page(render.in_full(tickets.read_ticket(directory, self.number)))
        listing = tickets.list_tickets(directory, ready=self.ready, done=self.done)
        return self.page(render.table(listing, if_empty="No such tickets."))


class Change(Tool, frozen=True):
    """Reserve the next number (text: title), or open, start (a claim that one caller wins; text: your name),
    block or close (text: why) ticket `number`."""

    name = "ticket_change"

    action: Literal["reserve", "open", "start", "block", "close"]
    number: _Number | None = None
    text: str | None = None

    def run(self, directory: Path) -> str:
        if self.action == "reserve":
            draft = tickets.reserve_ticket(directory, self.text)
            return f"Ticket {draft.number:03} is reserved: {draft.path}"
        number = needed(self.number, "number", self.action)
        try:
            match self.action:
                case "open":
                    ticket = tickets.open_ticket(directory, number)
                case "start":
                    ticket = tickets.start_ticket(directory, number, by=self.text)
                case "block":
                    ticket = tickets.block_ticket(directory, number, self.text)
                case "close":
                    ticket = tickets.close_ticket(directory, number, self.text)
        except tickets.Refused as refused:
            return f"REFUSED: {refused}"
        return render.outcome(ticket)


TOOLS: tuple[type[Tool], ...] = (Show, Change)
