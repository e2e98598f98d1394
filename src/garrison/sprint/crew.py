"""Run workers side by side, within the budget, until all are down."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from garrison.base.text import counted
from garrison.handoff.wording import some
from garrison.sprint import dispatching, store
from garrison.sprint.briefs import Order
from garrison.sprint.copies import Copy
from garrison.sprint.model import CANCELLED, Halt, Role, SprintState, Worker, WorkerState
from garrison.sprint.shift import Shift
from garrison.sprint.watch import POLL_S, Watch


class Turn(NamedTuple):
    """The workers that finished, by name, and why the others did not."""

    finished: dict[str, Worker]
    halt: Halt | None

    def whole(self) -> dict[str, Worker]:
        if self.halt:
            raise self.halt
        return self.finished


def finished(watch: Watch, name: str, round: int) -> Worker | None:
    """The worker that has had this turn of the task in hand, under this supervisor or an earlier one."""
    wanted = (watch.number, name, round, WorkerState.FINISHED)
    return next((w for w in watch.sprint.workers if (w.task, w.name, w.round, w.state) == wanted), None)


def work(watch: Watch, role: Role, orders: Sequence[tuple[Order, Copy]]) -> Turn:
    shifts: list[Shift] = []
    try:
        for order, copy in orders:
            if finished(watch, order.name, order.round):
                continue
            if not shifts:
                watch.check(role)
            shifts.append(Shift(watch, order, copy, None if role is Role.WRITER else watch.sprint.confinement))
            worker = shifts[-1].worker
            walls = f", confined by {worker.confinement}" if worker.confinement else ""
            watch.say(f"{worker.name} starts: {worker.vendor}, {worker.assignment}{walls}")
        halt = _attend(watch, role, shifts)
    finally:
        for shift in shifts:
            shift.abandon()
    dispatching.close_waves(watch.site, watch.sprint.id)
    done = (finished(watch, order.name, order.round) for order, _ in orders)
    return Turn({worker.name: worker for worker in done if worker}, halt)


def _attend(watch: Watch, role: Role, shifts: Sequence[Shift]) -> Halt | None:
    """A usage limit stops no other worker: what they finish does not have to be paid for again."""
    running, halt = list(shifts), None
    while running:
        for shift in [shift for shift in running if shift.step()]:
            running.remove(shift)
            watch.say(_farewell(shift.worker))
        if running:
            halt = watch.objection(role) or halt
            for shift in running:
                if halt:
                    shift.stop(halt.reason)
                elif store.cancel_request(watch.sprint.id, shift.worker.assignment).exists():
                    shift.stop(CANCELLED)
            time.sleep(POLL_S)
    stopped = [shift.worker for shift in shifts if shift.worker.state is WorkerState.STOPPED]
    if halt := halt or next((shift.halt for shift in shifts if shift.halt), None):
        return halt
    if not stopped:
        return None
    state = SprintState.CANCELLED if stopped[0].problem == CANCELLED else SprintState.FAILED
    return Halt(state, f"The work of {stopped[0].name} is missing. {stopped[0].problem}")


def _farewell(worker: Worker) -> str:
    parts = [f"{worker.name} {'is stopped' if worker.state is WorkerState.STOPPED else 'has ended'}.", worker.problem]
    if worker.denials:
        parts.append(f"Denied: {some(worker.denials)}.")
    if worker.ending and worker.ending.stopped and worker.state is WorkerState.FINISHED:
        parts.append(f"Stopped {counted(len(worker.ending.stopped), 'leftover')}.")
    return " ".join(filter(None, parts))
