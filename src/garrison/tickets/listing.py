"""Read tickets together with their claims and dependencies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.markdown import read_document
from garrison.base.text import encodable
from garrison.ledger.registers import Register
from garrison.tickets.claims import read_claim
from garrison.tickets.layout import ISSUES, Tracker, find_tracker, is_archived, ticket_files
from garrison.tickets.model import Status, Ticket
from garrison.tickets.wording import parse


@dataclass(frozen=True)
class Listing:
    tickets: tuple[Ticket, ...]
    # Unfinished tickets of which each depends on the next, and the last on the first.
    cycles: tuple[tuple[int, ...], ...]
    # A sentence for each unreadable file, unknown status, missing dependency and number used twice.
    problems: tuple[str, ...]


def read_ticket(folder: Path | str, number: int) -> Ticket:
    """The ticket with that number, also from the archive."""
    return Shelf(find_tracker(folder)).ticket(number)


def list_tickets(folder: Path | str, *, ready: bool = False, done: bool = False) -> Listing:
    """The unfinished tickets by number. `done` adds closed and archived ones; `ready` keeps those free to start."""
    tracker = find_tracker(folder)
    # At once, since a ledger that is away is no problem of one ticket's.
    shelf = Shelf(tracker, tracker.register())
    tickets: list[Ticket] = []
    problems: list[str] = []
    for number, paths in sorted(shelf.paths.items()):
        if len(paths) > 1:
            problems.append(shelf.used_twice(number))
        for path in paths:
            if done or not is_archived(path):
                try:
                    tickets.append(shelf.at(number, path))
                except UserError as error:
                    problems.append(encodable(str(error)))
    unfinished = [ticket for ticket in tickets if not ticket.done]
    for ticket in unfinished:
        if ticket.status is None:
            problems.append(f"{ticket.number:03} has none of the statuses {', '.join(Status)}.")
        missing = (number for number in ticket.depends if number not in shelf.paths)
        problems += [f"{ticket.number:03} depends on {number:03}, which is not in this worktree." for number in missing]
    shown = [ticket for ticket in (tickets if done else unfinished) if ticket.ready or not ready]
    cycles = _cycles({ticket.number: ticket.waiting_for for ticket in unfinished})
    return Listing(tuple(shown), tuple(sorted(cycles)), tuple(problems))


class Shelf:
    """One worktree's tickets, each read once and only when it is needed."""

    def __init__(self, tracker: Tracker, register: Register | None = None) -> None:
        self._tracker, self._register = tracker, register
        self._parsed: dict[Path, Ticket] = {}
        self.paths: dict[int, list[Path]] = {}
        for number, path in ticket_files(tracker.root):
            self.paths.setdefault(number, []).append(path)

    def path(self, number: int) -> Path:
        if number not in self.paths:
            raise UserError(
                f"There is no ticket {number:03} in {self._tracker.root / ISSUES}.",
                hint="`garrison ticket list --all` shows those of this worktree.",
            )
        if len(self.paths[number]) > 1:
            raise UserError(self.used_twice(number), hint="Give one of them the number from `garrison ticket next`.")
        return self.paths[number][0]

    def ticket(self, number: int) -> Ticket:
        return self.at(number, self.path(number))

    def at(self, number: int, path: Path) -> Ticket:
        ticket = self._parse(number, path)
        if ticket.done:
            return ticket
        self._register = self._register or self._tracker.register()
        claim = read_claim(self._tracker, number, self._register)
        # Where a ticket was closed, its file is the newer word: it has been opened again by hand.
        if claim and claim.closed and claim.is_in(self._tracker.name):
            claim = None
        waiting_for = tuple(other for other in ticket.depends if not self._is_done(other))
        ready = ticket.status is Status.OPEN and not claim and not waiting_for and len(self.paths[number]) == 1
        return replace(ticket, claim=claim, waiting_for=waiting_for, ready=ready)

    def used_twice(self, number: int) -> str:
        names = " and ".join(str(path.relative_to(self._tracker.root)) for path in self.paths[number])
        return encodable(f"The number {number:03} is used by {names}.")

    def _is_done(self, number: int) -> bool:
        try:
            return number in self.paths and all(self._parse(number, path).done for path in self.paths[number])
        except UserError:
            return False

    def _parse(self, number: int, path: Path) -> Ticket:
        if path not in self._parsed:
            self._parsed[path] = parse(number, path, read_document(path, self._tracker.root))
        return self._parsed[path]


def _cycles(waits: dict[int, tuple[int, ...]]) -> Iterator[tuple[int, ...]]:
    """Cycles that share no ticket, each from its lowest number."""
    while True:
        try:
            TopologicalSorter(waits).prepare()
        except CycleError as error:
            cycle = error.args[1][:0:-1]
            first = cycle.index(min(cycle))
            yield (*cycle[first:], *cycle[:first])
            waits = {number: others for number, others in waits.items() if number not in cycle}
        else:
            return
