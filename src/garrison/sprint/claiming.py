"""A sprint's tickets: claimed for all worktrees at its start, and closed on its branch."""

from pathlib import Path

from garrison import tickets
from garrison.handoff.snapshot import absent
from garrison.sprint import trees
from garrison.sprint.copies import Copy
from garrison.sprint.model import Task
from garrison.sprint.watch import Watch


def claim(watch: Watch, check: Copy) -> None:
    """In the sprint's copy, whose files are then put back: the claim is what other worktrees go by."""
    for task in watch.sprint.tasks:
        if task.ticket is not None and not task.commit:
            place = check.root if _is_tracked(watch, task) else watch.site.root
            check.show(watch.base)
            held = tickets.read_ticket(place, task.ticket).claim
            if not (held and held.by == watch.sprint.id):
                tickets.start_ticket(place, task.ticket, by=watch.sprint.id)
    check.show(watch.base)


def close(watch: Watch, check: Copy, task: Task, commit: str) -> str:
    """Gives the commit to go on from. The patch has its own, so that its tree is exactly the tested one."""
    if task.ticket is None:
        return commit
    check.show(commit)
    place = check.root if _is_tracked(watch, task) else watch.site.root
    if tickets.read_ticket(place, task.ticket).needs_live:
        watch.not_checked(f"The live verification that {task.label} asks for. It stays open.")
        _release(watch, task, task.ticket)
        return commit
    tickets.close_ticket(place, task.ticket, f"by {watch.sprint.id}, in {commit[:12]}")
    edits = [each for each in check.edits(commit) if each.path == task.ticket_path]
    if not edits:
        return commit
    return trees.commit(check.root, trees.patched(check.root, commit, edits), commit, f"Close {task.label}\n")


def release(watch: Watch) -> None:
    for task in watch.sprint.tasks:
        if task.ticket is not None and not task.done:
            _release(watch, task, task.ticket)


def _release(watch: Watch, task: Task, number: int) -> None:
    root: Path = watch.site.root
    held = None if _is_tracked(watch, task) else tickets.read_ticket(root, number).claim
    if held and held.by == watch.sprint.id:
        tickets.open_ticket(root, number)
    else:
        tickets.release_ticket(root, number, by=watch.sprint.id)


def _is_tracked(watch: Watch, task: Task) -> bool:
    """A ticket that git ignores exists only in the user's checkout, and is changed there."""
    return not absent(watch.site.root, watch.sprint.base, [task.ticket_path or "."])
