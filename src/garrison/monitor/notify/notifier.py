"""A source that also notifies: it puts each new World to the rule, and sends what is due."""

import queue
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from garrison.base.config import Settings
from garrison.base.text import printable
from garrison.monitor.notify.channels import COMMAND, DESKTOP, channels
from garrison.monitor.notify.courier import Courier
from garrison.monitor.notify.message import Message, about
from garrison.monitor.notify.rule import Memory, decide
from garrison.monitor.source import Source
from garrison.world.model import Notification, World

KEPT = 20
# Describing the World has a price, so a run of news is looked at no more often than this.
_SOONEST_LOOK_S = 1.0
# Time alone can raise an alert, or end a snooze.
_LATEST_LOOK_S = 10.0


class Notifying:
    """All else is the source's own. With no settings, only pages are told, and nothing of the user's is touched."""

    def __init__(
        self,
        source: Source,
        settings: Settings | None,
        *,
        is_service: bool = False,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._is_service = is_service
        self._source, self._settings, self._clock = source, settings or Settings(), clock
        self._failures: queue.SimpleQueue[tuple[str, str]] = queue.SimpleQueue()
        self._courier = Courier(channels(settings) if settings else (), lambda *failure: self._failures.put(failure))
        self._memory = Memory()
        self._latest: tuple[Notification, ...] = ()
        self._looked_at = self._look_at = float("-inf")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._source, name)

    def poll(self) -> bool:
        """For one thread only."""
        before, has_news = self._latest, self._source.poll()
        if has_news:
            self._look_at = min(self._look_at, self._looked_at + _SOONEST_LOOK_S)
        if self._clock() >= self._look_at:
            self._look()
        while not self._failures.empty():
            self._tell_of_failure(*self._failures.get())
        return has_news or self._latest is not before

    def world(self) -> World:
        return replace(self._source.world(), notifications=self._latest, service=self._is_service)

    def close(self) -> None:
        self._courier.close()

    def _look(self) -> None:
        world = self._source.world()
        self._memory, due, next_at = decide(self._memory, world, self._settings)
        wait_s = (next_at - world.now).total_seconds() if next_at else _LATEST_LOOK_S
        self._looked_at = self._clock()
        self._look_at = self._looked_at + min(wait_s, _LATEST_LOOK_S)
        for alerts in due:
            message = about(alerts, world)
            self._show(message)
            self._courier.send(message)

    def _show(self, message: Message) -> None:
        if self._settings.notify_browser:
            self._latest = (*self._latest, message.for_pages())[-KEPT:]

    def _tell_of_failure(self, channel: str, problem: str) -> None:
        now = datetime.now(UTC)
        title = "Garrison's notification command failed" if channel == COMMAND else "Desktop notifications failed"
        body = f"{printable(problem)} `garrison service notify-test` tries it again."
        message = Message(id=f"{channel}-{int(now.timestamp() * 1000)}", at=now, title=title, body=body)
        # The terminal that started the server may be gone.
        with suppress(OSError):
            print(f"garrison: {title}: {body}", file=sys.stderr, flush=True)
        self._show(message)
        if channel == COMMAND:
            self._courier.send(message, only=DESKTOP)
