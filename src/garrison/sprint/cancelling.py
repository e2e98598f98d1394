"""Cancel a sprint or one of its workers from outside, and tell what was found afterwards."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event

from msgspec import Struct

from garrison.base.errors import UserError
from garrison.handoff.records import Site
from garrison.handoff.wording import some
from garrison.processes.keeping import Ending
from garrison.sprint import aftermath, store, supervisor
from garrison.sprint.model import CANCELLED, Change, Sprint, SprintState, WorkerState
from garrison.sprint.watch import POLL_S, Silence, Watch

PATIENCE_S = 30


class Inspection(Struct, frozen=True, kw_only=True):
    """Of one worker or command that was running. None is unknown."""

    id: str
    name: str
    ending: Ending | None
    changed: tuple[Change, ...] | None = None
    # The worktree that still holds those changes.
    kept_in: str | None = None


class Cancellation(Struct, frozen=True, kw_only=True):
    """`confirmed`: the stop was seen through, and no process is left."""

    sprint: str
    target: str
    state: SprintState
    confirmed: bool
    inspected: tuple[Inspection, ...]


def cancel(site: Site, target: str | None, patience_s: float = PATIENCE_S) -> Cancellation:
    """`target` is a sprint, or the assignment of one worker. With none, it is the one sprint that is under way."""
    sprint = _sprint_of(site, target)
    store.refuse_if_elsewhere(site, sprint)
    id, assignment = sprint.id, target if target != sprint.id else None
    over = {each.assignment for each in sprint.workers if each.state is not WorkerState.RUNNING}
    over |= {run.id for run in sprint.runs if run.ending}
    if assignment in over or (not assignment and sprint.state in (SprintState.VERIFIED, SprintState.CANCELLED)):
        raise UserError(f"{assignment or id} has ended already.", hint=f"See `garrison sprint report {id}`.")
    answered = _ask(site, id, assignment, patience_s)
    if answered and not store.is_supervised(id):
        with _in_hand(site, id) as watch:
            if watch.sprint.state not in (SprintState.VERIFIED, SprintState.CANCELLED) and (
                not assignment or watch.sprint.state is SprintState.RUNNING
            ):
                supervisor.wind_up(watch, SprintState.CANCELLED, CANCELLED)
    sprint = store.current(site, id)
    inspected = [each for each in inspections(sprint) if each.id not in over and assignment in (None, each.id)]
    confirmed = answered and all(each.ending and each.ending.confirmed and not each.ending.left for each in inspected)
    return Cancellation(
        sprint=id, target=assignment or id, state=sprint.state, confirmed=confirmed, inspected=tuple(inspected)
    )


def clean(site: Site, id: str) -> list[str]:
    """Remove its worktrees, with their edits, and its workers' output. The branch and the record stay."""
    store.refuse_if_elsewhere(site, store.load(site, id))
    with _in_hand(site, id) as watch:
        sprint = watch.sprint
        paths = [each.path for each in sprint.worktrees.values()]
        if sprint.state in (SprintState.RUNNING, SprintState.PAUSED):
            supervisor.wind_up(watch, SprintState.CANCELLED, "It was cleaned away.")
        aftermath.remove_worktrees(watch, keep_edits=False)
        watch.save()
        shutil.rmtree(watch.folder, ignore_errors=True)
    return paths


def inspections(sprint: Sprint) -> Iterator[Inspection]:
    for worker in sprint.workers:
        kept = sprint.worktrees.get(worker.worktree) if worker.changed else None
        yield Inspection(
            id=worker.assignment,
            name=worker.name,
            ending=worker.ending,
            changed=worker.changed,
            kept_in=kept.path if kept else None,
        )
    for run in sprint.runs:
        yield Inspection(id=run.id, name=f"`{run.command}`", ending=run.ending, changed=())


def _sprint_of(site: Site, target: str | None) -> Sprint:
    sprints = store.newest(site)
    if target:
        owner = (sprint for sprint in sprints if any(each.assignment == target for each in sprint.workers))
        return next(owner, None) or store.current(site, target)
    sprints = [each for each in sprints if store.is_ours(site, each)]
    running = [each for each in sprints if each.state is SprintState.RUNNING]
    found = running or [each for each in sprints if each.state in (SprintState.INTERRUPTED, SprintState.PAUSED)]
    if not found:
        raise UserError("No sprint is under way.", hint="`garrison sprint status` lists those that have ended.")
    if len(found) > 1:
        raise UserError(f"Several sprints are under way: {some([each.id for each in found])}.", hint="Name one.")
    return found[0]


def _ask(site: Site, id: str, assignment: str | None, patience_s: float) -> bool:
    """Whether its supervisor has done it, or is gone."""
    request, deadline = store.cancel_request(id, assignment or id), time.monotonic() + patience_s
    while store.is_supervised(id):
        workers = store.load(site, id).workers if assignment else []
        if any(each.assignment == assignment and each.state is not WorkerState.RUNNING for each in workers):
            break
        if time.monotonic() > deadline:
            # The request stays, for a supervisor that is only suspended.
            return False
        with suppress(FileNotFoundError):
            request.touch()
        time.sleep(POLL_S)
    request.unlink(missing_ok=True)
    return True


@contextmanager
def _in_hand(site: Site, id: str) -> Iterator[Watch]:
    with store.supervising(id):
        yield Watch(site, store.load(site, id), Silence(), Event())
