"""Commit a proven patch on the sprint's branch."""

from garrison.base.plumbing import git
from garrison.handoff.places import overlaps
from garrison.handoff.wording import clipped, one_line, some
from garrison.sprint import budget, claiming, trees
from garrison.sprint.copies import Copy
from garrison.sprint.model import Halt, Phase, SprintState, Verdict
from garrison.sprint.watch import Watch

_SUBJECT_CHARS = 72


def land(watch: Watch, check: Copy, verdict: Verdict) -> None:
    watch.enter(Phase.COMMIT)
    sprint, task, root = watch.sprint, watch.task, check.root
    if task.commit is None:
        task.commit = trees.commit(root, verdict.tree, watch.base, _message(watch))
        task.changes = tuple(each.change for each in trees.differences(root, watch.base, verdict.tree))
        if outside := [each.path for each in task.changes if not overlaps(each.path, [watch.plan.directory])]:
            watch.not_checked(f"What else uses {some(outside)}: the tests ran in {watch.plan.directory} alone.")
        watch.save()
    sprint.tip, task.done = claiming.close(watch, check, task, task.commit), True
    if not watch.task.done:
        watch.task.base, watch.task.spent_before = sprint.tip, budget.spent(sprint)
    watch.save()
    point_branch(watch)
    watch.say(f"Committed {task.commit[:12]} on {sprint.id}")


def point_branch(watch: Watch) -> None:
    """Only ever forward, so that no commit which someone has added is lost. Git refuses if it is checked out."""
    root, name, tip = watch.site.root, watch.sprint.id, watch.sprint.tip
    if tip is None:
        return
    current = git(root, "rev-parse", "--verify", "--quiet", f"refs/heads/{name}", ok=(0, 1)).decode().strip()
    shared = git(root, "merge-base", current, tip, ok=(0, 1)).decode().strip() if current else ""
    if shared == tip:
        return
    if shared != current:
        raise Halt(SprintState.BLOCKED, f"The branch {name} has commits that are not the sprint's. Rename it.")
    git(root, "branch", "--force", "--no-track", name, tip)


def _message(watch: Watch) -> str:
    task = watch.task
    subject = clipped(one_line(task.objective), _SUBJECT_CHARS)
    body = [] if subject == task.objective else [task.objective, ""]
    ticket = [] if task.ticket is None else [f"Ticket: {task.ticket:03}"]
    return "\n".join([subject, "", *body, *ticket, f"Sprint: {watch.sprint.id}", ""])
