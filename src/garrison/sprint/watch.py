"""A sprint in the hands of its supervisor: the record, the clock, and the question whether it may go on."""

import time
from threading import Event
from typing import Protocol

from garrison.handoff.records import Site
from garrison.sprint import budget, store
from garrison.sprint.model import CANCELLED, Halt, Phase, Role, Sprint, SprintState, Task

POLL_S = 0.05
# At most this much spending is forgotten if the supervisor is killed.
_SAVE_EVERY_S = 1


class Progress(Protocol):
    def say(self, text: str) -> None:
        """Something has happened."""

    def show(self, sprint: Sprint) -> None:
        """Called many times a second while anything runs."""


class Silence:
    def say(self, text: str) -> None:
        pass

    def show(self, sprint: Sprint) -> None:
        pass


class Watch:
    def __init__(self, site: Site, sprint: Sprint, progress: Progress, stop: Event) -> None:
        self.site, self.sprint, self.plan, self.say = site, sprint, sprint.plan, progress.say
        self.folder = store.folder_of(sprint.id)
        self._progress, self._stop = progress, stop
        self._saved_at = time.monotonic()
        self._began = self._saved_at - sprint.wall_s

    @property
    def number(self) -> int:
        """Of the task in hand; the last, once all are done."""
        tasks = self.sprint.tasks
        return next((number for number, task in enumerate(tasks) if not task.done), len(tasks) - 1)

    @property
    def task(self) -> Task:
        return self.sprint.tasks[self.number]

    @property
    def base(self) -> str:
        """The commit that the task in hand starts from."""
        return self.task.base or self.sprint.base

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set() or store.cancel_request(self.sprint.id, self.sprint.id).exists()

    def enter(self, phase: Phase) -> None:
        self.sprint.phase = phase
        self.save()
        self.check()

    def save(self) -> None:
        self._saved_at = time.monotonic()
        self.sprint.wall_s = round(self._saved_at - self._began, 3)
        store.save(self.site, self.sprint)

    def objection(self, role: Role | None = None) -> Halt | None:
        """Why this role, or with None anything at all, has to stop now."""
        now = time.monotonic()
        self.sprint.wall_s = now - self._began
        if now - self._saved_at > _SAVE_EVERY_S:
            self.save()
        self._progress.show(self.sprint)
        if self.cancelled:
            return Halt(SprintState.CANCELLED, CANCELLED)
        if overrun := budget.overrun(self.sprint, self.task, role):
            return Halt(SprintState.OVER_BUDGET, f"{overrun}.")
        return None

    def check(self, role: Role | None = None) -> None:
        if halt := self.objection(role):
            raise halt

    def not_checked(self, sentence: str) -> None:
        if sentence not in self.sprint.not_checked:
            self.sprint.not_checked.append(sentence)

    def shared(self, sentence: str) -> None:
        if sentence not in self.sprint.shared:
            self.sprint.shared.append(sentence)
