"""The sensors that look round the sessions, once the transcripts have said which there are."""

from collections.abc import Iterable
from datetime import datetime
from typing import Protocol

from garrison.world.observations import Observation
from garrison.world.state import State


class Watcher(Protocol):
    def poll(self, state: State, now: datetime) -> Iterable[Observation]:
        """Called up to four times a second, so each sets its own slower pace. The first call reads all."""

    def close(self) -> None: ...
