"""The verbs that the story is written in. Times are seconds from its start, and negative ones are its past."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import accumulate, cycle, pairwise
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5
from zlib import crc32

from garrison.base.config import Settings
from garrison.world import observations as o
from garrison.world.terms import HANDOFF_FILE, Need, Outcome, ToolKind

# Above the highest that a system hands out, so that no advice in the demo can be followed to a real process.
_FIRST_PID = 2**22 + 1
_WINDOW_TOKENS = 1_000_000
_READING_EVERY_S = 4
_MAX_READINGS_A_SPAN = 18


class Beat(NamedTuple):
    second: float
    observations: list[o.Observation]


class Place(NamedTuple):
    worktree: str
    branch: str
    linked_to: str | None = None

    @property
    def repository(self) -> str:
        return self.linked_to or self.worktree


def scatter(key: str, limit: int) -> int:
    """A number below `limit` that looks random and is the same on every run."""
    return crc32(key.encode()) % limit


def made_up_id(key: str) -> str:
    return str(uuid5(NAMESPACE_URL, key))


class Script:
    def __init__(self, origin: datetime) -> None:
        self._origin = origin
        self._observations: dict[float, list[o.Observation]] = {}

    def time(self, second: float) -> datetime:
        return self._origin + timedelta(seconds=second)

    def add(self, second: float, *observations: o.Observation) -> None:
        self._observations.setdefault(second, []).extend(observations)

    def process(self, key: str, started: float) -> o.Process:
        return o.Process(_FIRST_PID + scatter(key, 90_000), "demo", self.time(started))

    def beats(self) -> list[Beat]:
        return [Beat(second, self._observations[second]) for second in sorted(self._observations)]


class Actor:
    """A session."""

    def __init__(self, script: Script, key: str, vendor: str, model: str, place: Place) -> None:
        self.id, self.vendor, self.place = made_up_id(key), vendor, place
        self._script, self._model = script, model

    def starts(self, second: float, *, pane: int) -> None:
        self._opens(second)
        process = replace(self._script.process(self.id, second), terminal=f"pts/{pane}")
        self._script.add(second, o.OwnerSeen(*self._at(second), process, tmux_pane=f"%{pane}"))

    def delegates(self, second: float, role: str) -> "Actor":
        subagent = Actor(self._script, f"{self.id} {role}", self.vendor, self._model, self.place)
        subagent._opens(second, self.id, role)
        return subagent

    def is_prompted(self, second: float) -> None:
        self._script.add(second, o.TurnStarted(*self._at(second)))

    def works(self, start: float, end: float, *steps: ToolKind | str, every: float = 4) -> None:
        """Go round the steps, each a kind of tool or a file to edit."""
        second = start
        for step in cycle(steps):
            if second >= end:
                return
            self._calls(second, min(second + every, end), step)
            second += every

    def grows(self, tokens: Mapping[float, int]) -> None:
        """The context at some seconds. Between them it climbs unevenly, as it does when files are read."""
        first = min(tokens)
        self._script.add(first, o.ContextMeasured(*self._at(first), tokens[first]))
        for (start, low), (end, high) in pairwise(tokens.items()):
            count = max(1, min(int((end - start) // _READING_EVERY_S), _MAX_READINGS_A_SPAN))
            climbs = list(accumulate(4 + scatter(f"{self.id} {start} {n}", 5) ** 3 for n in range(count)))
            for number, climbed in enumerate(climbs, 1):
                second = round(start + (end - start) * number / count)
                reading = o.ContextMeasured(*self._at(second), low + (high - low) * climbed // climbs[-1])
                self._script.add(second, reading)

    def compacts(self, second: float) -> None:
        self._script.add(second, o.Compacted(*self._at(second)))

    def waits(self, start: float, end: float, need: Need) -> None:
        self._script.add(start, o.InputRequested(*self._at(start), str(start), need))
        self._script.add(end, o.InputAnswered(*self._at(end), str(start)))

    def commits(self, second: float) -> None:
        self._calls(second, second + 1, ToolKind.SHELL, closes_out=True)

    def hands_off(self, second: float) -> None:
        self._calls(second, second + 1, HANDOFF_FILE, closes_out=True)

    def picks_up(self, second: float) -> None:
        self._calls(second, second + 1, ToolKind.READ)
        self._script.add(second, o.HandoffRead(*self._at(second), f"{self.place.worktree}/{HANDOFF_FILE}"))

    def stops(self, second: float, outcome: Outcome = Outcome.FINISHED) -> None:
        self._script.add(second, o.TurnEnded(*self._at(second), outcome))

    def exits(self, second: float) -> None:
        self.stops(second, Outcome.STOPPED)
        self._script.add(second, o.OwnerGone(*self._at(second)))

    def _at(self, second: float) -> tuple[str, datetime]:
        return self.id, self._script.time(second)

    def _opens(self, second: float, parent_id: str | None = None, role: str | None = None) -> None:
        at, place = self._at(second), self.place
        self._script.add(
            second,
            o.SessionOpened(*at, self.vendor, place.worktree, parent_id, role),
            o.Located(*at, place.worktree, place.repository, place.branch, Settings().handoff_goal_tokens),
            o.ModelUsed(*at, self._model, _WINDOW_TOKENS),
            o.TurnStarted(*at),
        )

    def _calls(self, start: float, end: float, step: ToolKind | str, *, closes_out: bool = False) -> None:
        kind = step if isinstance(step, ToolKind) else ToolKind.EDIT
        self._script.add(start, o.ToolStarted(*self._at(start), str(start), kind, closes_out))
        if not isinstance(step, ToolKind):
            path = f"{self.place.worktree}/{step}"
            self._script.add(
                start, o.FileEdited(*self._at(start), path, path, self.place.worktree, self.place.repository)
            )
        self._script.add(end, o.ToolFinished(*self._at(end), str(start)))
