"""What a ticket is."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from garrison.base.errors import UserError
from garrison.base.text import printable
from garrison.ledger.origin import is_this_machine

MAX_LINE_CHARACTERS = 300


class Status(StrEnum):
    DRAFT = "Draft"
    OPEN = "Open"
    IN_PROGRESS = "In Progress"
    BLOCKED = "Blocked"
    CLOSED = "Closed"


@dataclass(frozen=True, kw_only=True)
class Claim:
    """Who has a ticket. All worktrees see the same claim, whatever their copies of the file say."""

    id: str
    by: str | None
    worktree: str
    since: datetime
    # The ticket was closed there at that time. This keeps a worktree with an older copy from starting it again.
    closed: bool = False
    # Only for one that is, or has been, on a shared ledger.
    machine: str | None = None

    def is_in(self, worktree: str) -> bool:
        """Whether it was made in that worktree of this machine."""
        return self.worktree == worktree and is_this_machine(self.machine)

    def __str__(self) -> str:
        who = f" by {self.by}" if self.by else ""
        where = self.worktree if is_this_machine(self.machine) else f"{self.worktree} on {self.machine}"
        return f"{'closed' if self.closed else 'claimed'}{who} in {where} at {self.since.isoformat()}"


@dataclass(frozen=True, kw_only=True)
class Ticket:
    """A ticket as one worktree sees it."""

    number: int
    path: str
    title: str
    # None if the file has no status, or one that is not known.
    status: Status | None
    # What follows the status word, such as the reason for a block.
    note: str | None
    priority: str | None
    depends: tuple[int, ...]
    needs_live: bool
    acceptance: tuple[str, ...]
    non_goals: tuple[str, ...]
    archived: bool
    text: str
    claim: Claim | None = None
    # The dependencies that are not done, or do not exist.
    waiting_for: tuple[int, ...] = ()
    # Open, unclaimed and waiting for nothing.
    ready: bool = False

    @property
    def done(self) -> bool:
        return self.archived or self.status is Status.CLOSED


class Reason(StrEnum):
    CLAIMED = "claimed"
    CLOSED = "closed"
    NEEDS_LIVE_RECEIPT = "needs_live_receipt"


class Refused(UserError):  # noqa: N818 - an answer, not a fault
    """The request was sound, but the ticket's state does not allow it. Nothing was changed."""

    def __init__(self, reason: Reason, ticket: Ticket, message: str, *, hint: str) -> None:
        super().__init__(f"Ticket {ticket.number:03} {message}", hint=hint)
        self.reason = reason
        self.ticket = ticket


def one_line(what: str, text: str | None) -> str | None:
    """A title, name or note as it may be written into a ticket, where a second line could pose as a field."""
    line = " ".join((text or "").split())
    if len(line) > MAX_LINE_CHARACTERS:
        raise UserError(
            f"The {what} has {len(line):,} characters; the limit is {MAX_LINE_CHARACTERS}.",
            hint="Shorten it, and put the rest in the ticket's text.",
        )
    return printable(line) or None
