"""Hand out ticket numbers, each once.

Creating the file exclusively would not do: two callers with different titles would both succeed.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.files import first_line
from garrison.base.markdown import Document
from garrison.base.plumbing import git
from garrison.base.saving import replace_file
from garrison.ledger.registers import LAST_NUMBER, Register, SharedRegister, last_number
from garrison.tickets.layout import FOLDERS, ISSUES, Tracker, file_name, find_tracker, number_in, ticket_files
from garrison.tickets.model import Ticket, one_line
from garrison.tickets.wording import draft, parse


def next_number(folder: Path | str) -> int:
    """The number that a reservation would get now. Another caller may take it first."""
    tracker = find_tracker(folder)
    return _highest(tracker, tracker.register()) + 1


def reserve_ticket(folder: Path | str, title: str | None = None) -> Ticket:
    """Take the next number and write a draft under it."""
    title = one_line("title", title) or "Reserved"
    tracker = find_tracker(folder)
    with tracker.changing() as register:
        number = _highest(tracker, register) + 1
        path = tracker.root / ISSUES / file_name(number, title)
        if number_in(path.name) is None:
            raise UserError(f"No ticket number is left after {number - 1}.", hint="Give that ticket a lower number.")
        data = draft(number, title).encode()
        if isinstance(register, SharedRegister):
            # Other clones cannot see the draft, so a caller that is killed now must leave a gap, not a twin.
            register.write(LAST_NUMBER, b"%d\n" % number)
        replace_file(path, data)
        register.write(LAST_NUMBER, b"%d\n" % number)
    return parse(number, path, Document(data))


def _highest(tracker: Tracker, register: Register) -> int:
    # These cover drafts that no search can see: stashed, deleted, in a moved worktree, or in another clone.
    noted = [first_line(tracker.shared / LAST_NUMBER)]
    if isinstance(register, SharedRegister):
        noted.append(register.read(LAST_NUMBER) or b"")
    taken = set(map(last_number, noted))
    taken.update(number for number, _ in ticket_files(tracker.root))
    if tracker.repository:
        # Files before refs, so that a ticket that is committed and then left on its branch is seen at least once.
        worktrees = git(tracker.root, "worktree", "list", "--porcelain")
        for root in {Path(os.fsdecode(path)) for path in re.findall(rb"(?m)^worktree (.*)$", worktrees)}:
            if root != tracker.root:
                taken.update(number for number, _ in ticket_files(root))
        tips = git(tracker.root, "for-each-ref", "--format=%(objectname)").split()
        taken.update(_committed(tracker.root, {*tips, *re.findall(rb"(?m)^HEAD (\w+)$", worktrees)}))
    return max(taken)


def _committed(root: Path, tips: set[bytes]) -> Iterator[int]:
    """Two processes however many refs there are, and each distinct folder is read once."""
    questions = b"".join(b"%b:%b\n" % (tip, folder.encode()) for tip in tips for folder in FOLDERS)
    answers = git(root, "cat-file", "--batch-check", "--follow-symlinks", stdin=questions)
    trees = set(re.findall(rb"(?m)^([0-9a-f]{40,64}) tree \d+$", answers))
    if not trees:
        return
    # A tree is a row of entries: mode, space, name, NUL, and the binary id.
    entry = re.compile(rb"[0-7]+ ([^\0]+)\0.{%d}" % (len(min(trees)) // 2), re.DOTALL)
    output = git(root, "cat-file", "--batch=%(objectsize)", stdin=b"\n".join([*trees, b""]))
    names: set[bytes] = set()
    position = 0
    while position < len(output):
        start = output.index(b"\n", position) + 1
        end = start + int(output[position:start])
        names.update(entry.findall(output, start, end))
        position = end + 1
    yield from (number for name in names if (number := number_in(os.fsdecode(name))) is not None)
