"""A sprint's entries in the ledger. Workers make none: the supervisor dispatches, stores and withdraws for them."""

from garrison.handoff import assignments
from garrison.handoff.announcing import changing_waves
from garrison.handoff.model import Assignment, State
from garrison.handoff.records import Site, now
from garrison.sprint.briefs import Order
from garrison.sprint.copies import Copy
from garrison.sprint.model import Role, Worker
from garrison.sprint.watch import Watch


def dispatch(watch: Watch, order: Order, copy: Copy) -> Assignment:
    """Researchers share a wave with their follow-ups, so that their answers are compared."""
    step = {Role.RESEARCHER: "research", Role.WRITER: f"write-{order.round}"}.get(order.role)
    name = f"{watch.sprint.id}-{watch.number + 1}-{step or f'{order.name}-{order.round}'}"
    earlier = [each for each in watch.sprint.workers if (each.task, each.name) == (watch.number, order.name)]
    with watch.site.records(write=True) as records:
        if wave := records.waves.find(name):
            records.waves.change(wave, merged_at=None)
        last = records.assignments.get(earlier[-1].assignment) if earlier else None
    replaced = last.id if last and last.standing else None
    site = Site(copy.folder)
    site.patience = watch.site.patience
    return assignments.dispatch(site, order.brief, name, replaced, supervised=True)


def withdraw(site: Site, worker: Worker, reason: str) -> None:
    """From here on, nothing that it says counts."""
    with changing_waves(site) as records:
        if (assignment := records.assignments.get(worker.assignment)).standing:
            records.assignments.change(assignment, state=State.SUPERSEDED, reason=reason)


def is_withdrawn(site: Site, worker: Worker) -> bool:
    def look() -> bool:
        with site.records() as records:
            return not records.assignments.get(worker.assignment).standing

    return site.patience.retrying(look)


def close_waves(site: Site, sprint: str) -> None:
    """Nobody is to merge them by hand. A stopped one stays open, with its escape note."""
    with changing_waves(site) as records:
        for wave in records.waves.newest():
            if wave.id.startswith(f"{sprint}-") and not (wave.merged_at or wave.stop):
                for assignment in records.assignments.oldest(wave.id):
                    if assignment.state is State.OPEN:
                        records.assignments.change(assignment, state=State.SUPERSEDED, reason="Its worker is gone.")
                records.waves.change(wave, merged_at=now())
