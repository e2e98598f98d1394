"""Take a sprint through its phases. Each phase skips what its record shows to be done, so resuming is running."""

from collections.abc import Callable
from threading import Event

from garrison.base.errors import UserError
from garrison.handoff.records import Site
from garrison.ledger.outages import Patience
from garrison.sprint import aftermath, applying, baseline, claiming, landing, research, rounds, store, walls
from garrison.sprint.copies import CHECK
from garrison.sprint.furnishing import furnished
from garrison.sprint.model import CANCELLED, Halt, Phase, Sprint, SprintState
from garrison.sprint.watch import Progress, Watch


def run(site: Site, sprint: Sprint, progress: Progress, stop: Event) -> Sprint:
    """Setting `stop` cancels it."""
    sprint.clone = site.clone
    with store.supervising(sprint.id):
        return _supervise(Watch(site, sprint, progress, stop))


def resume(site: Site, id: str, progress: Progress, stop: Event, amend: Callable[[Sprint], None]) -> Sprint:
    """`amend` may change the sprint's limits first."""
    store.refuse_if_elsewhere(site, store.load(site, id))
    with store.supervising(id):
        sprint = store.load(site, id)
        amend(sprint)
        if sprint.state is SprintState.VERIFIED and sprint.applied >= sprint.apply:
            return sprint
        return _supervise(Watch(site, sprint, progress, stop))


def wind_up(watch: Watch, state: SprintState, reason: str | None) -> None:
    """A paused sprint is expected back, so it keeps its tickets."""
    watch.sprint.state, watch.sprint.reason = state, reason
    try:
        aftermath.recover(watch)
        if state is not SprintState.PAUSED:
            claiming.release(watch)
        aftermath.remove_worktrees(watch, keep_edits=True)
    except UserError as error:
        watch.not_checked(f"That the sprint left nothing behind: {error.message}")
    watch.save()


def _supervise(watch: Watch) -> Sprint:
    sprint = watch.sprint
    sprint.state, sprint.reason = SprintState.RUNNING, None
    watch.save()
    watch.site.patience = Patience(on_wait=watch.say)
    try:
        aftermath.recover(watch)
        _phases(watch)
    except Halt as halt:
        wind_up(watch, halt.state, halt.reason)
    except UserError as error:
        # Ctrl-C also reaches a git of ours, which then fails.
        halt_state = SprintState.CANCELLED if watch.cancelled else SprintState.BLOCKED
        wind_up(watch, halt_state, CANCELLED if watch.cancelled else str(error))
    else:
        sprint.phase = Phase.DONE
        wind_up(watch, SprintState.VERIFIED, None)
    return sprint


def _phases(watch: Watch) -> None:
    sprint = watch.sprint
    landing.point_branch(watch)
    sprint.confinement, sprint.refusals = walls.reachable(sprint.plan)
    while not watch.task.done:
        watch.enter(Phase.PREPARE)
        if len(sprint.tasks) > 1:
            watch.say(f"Starting on {watch.task.label}: {watch.task.objective}")
        check = furnished(watch, CHECK, watch.base)
        claiming.claim(watch, check)
        if not sprint.prepared:
            baseline.establish(watch, check)
        research.research(watch, check)
        landing.land(watch, check, rounds.proven_patch(watch, check))
    if sprint.apply and sprint.tip and not sprint.applied:
        applying.apply(watch, furnished(watch, CHECK, sprint.tip), sprint.tip)
