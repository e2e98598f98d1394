"""What workers and sprints leave behind: look at it, keep the edits, and remove the rest."""

import shutil
from contextlib import suppress
from pathlib import Path

from garrison.base.errors import UserError
from garrison.handoff.wording import some
from garrison.processes.keeping import Ending, ending_of
from garrison.sprint import dispatching, trees
from garrison.sprint.briefs import writer_names
from garrison.sprint.commands import record_of
from garrison.sprint.copies import CHECK, Copy
from garrison.sprint.model import Role, SprintState, Worker, WorkerState
from garrison.sprint.trees import Entry
from garrison.sprint.watch import Watch


def streams_of(watch: Watch, worker: Worker) -> tuple[Path, Path, Path]:
    """Its stdin, stdout and stderr."""
    stem = watch.folder / worker.assignment
    return stem.with_suffix(".in"), stem.with_suffix(".out"), stem.with_suffix(".err")


def inspect(watch: Watch, worker: Worker, ending: Ending) -> None:
    """Note how it ended and which files it changed. Those stay unknown if its worktree cannot be read."""
    worker.ending, copy = ending, Copy(watch.site, watch.sprint, worker.worktree)
    if copy.furnishing is None:
        return
    with suppress(UserError):
        if worker.role is Role.WRITER:
            work, output = copy.sorted_edits()
            if nested := [each.change.path for each in work if each.is_repository]:
                watch.not_checked(f"Edits within {some(nested)} are in no patch: it is a repository of its own.")
            if output:
                names = some([each.change.path for each in output])
                watch.not_checked(f"Whether the patch needs {names}: the tests write that too, so it was left out.")
            edits = _for_the_patch(watch, worker, work)
            worker.tree = trees.patched(copy.root, copy.furnishing.base, edits)
        else:
            with watch.site.records() as records:
                edits = copy.edits(records.assignments.get(worker.assignment).tree)
        worker.changed = tuple(each.change for each in edits)


def clear_up(watch: Watch, worker: Worker) -> None:
    """The output of one that went wrong is kept for its user to read."""
    shutil.rmtree(worker.scratch, ignore_errors=True)
    stdin, *others = streams_of(watch, worker)
    for path in (stdin, record_of(watch, worker.assignment), *([] if worker.problem else others)):
        path.unlink(missing_ok=True)


def recover(watch: Watch) -> None:
    """Close the records that a supervisor left open. Its keepers have stopped their commands, or are about to."""
    sprint = watch.sprint
    for run in sprint.runs:
        run.ending = run.ending or ending_of(record_of(watch, run.id))
    lost = [each for each in sprint.workers if each.state is WorkerState.RUNNING]
    endings = [ending_of(record_of(watch, worker.assignment)) for worker in lost]
    for name in sprint.worktrees:
        Copy(watch.site, sprint, name).unlock()
    for worker, ending in zip(lost, endings, strict=True):
        worker.state, worker.problem = WorkerState.STOPPED, "Its supervisor ended before it did."
        dispatching.withdraw(watch.site, worker, worker.problem)
        inspect(watch, worker, ending)
        clear_up(watch, worker)
    dispatching.close_waves(watch.site, sprint.id)


def remove_worktrees(watch: Watch, *, keep_edits: bool) -> None:
    """Only this sprint's own, and none in which a process may still be at work."""
    sprint = watch.sprint
    for name in (CHECK, *writer_names(sprint.plan.candidates)):
        copy, workers = Copy(watch.site, sprint, name), [each for each in sprint.workers if each.worktree == name]
        if keep_edits and workers:
            last = workers[-1]
            landed = any(task.done and task.verdicts[-1].tree == last.tree for task in sprint.tasks)
            is_spent = landed or (sprint.state is SprintState.VERIFIED and last.state is not WorkerState.STOPPED)
            in_use = any(each.ending and each.ending.left for each in workers)
            if in_use or (name != CHECK and _may_hold_edits(watch, copy, last, is_spent=is_spent)):
                continue
        copy.remove()


def _for_the_patch(watch: Watch, worker: Worker, work: list[Entry]) -> list[Entry]:
    # The ticket is the requirement, which its writer has no say in.
    ticket = watch.sprint.tasks[worker.task].ticket_path
    return [each for each in work if not each.is_repository and each.path != ticket]


def _may_hold_edits(watch: Watch, copy: Copy, last: Worker, *, is_spent: bool) -> bool:
    """Where its writer's work is of no more use, only what somebody has done there since counts."""
    try:
        if copy.furnishing is None:
            return copy.root.exists()
        edits = _for_the_patch(watch, last, copy.work())
        return bool(edits) and not (is_spent and trees.patched(copy.root, copy.furnishing.base, edits) == last.tree)
    except UserError:
        return True
