"""One hook call, as a rule sees it."""

import time

from garrison.ledger.guards import GuardStore
from garrison.vendors.hooking import Event, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Call:
    def __init__(self, event: Event, store: GuardStore | None = None, now: float | None = None) -> None:
        self.event = event
        self.reply = Reply()
        self.store = store or GuardStore()
        self.now = time.time() if now is None else now
        # The guards that did something, for the telemetry.
        self.acted: list[str] = []
        # Work that the agent need not wait for. It runs after the reply, in a process of its own.
        self.afterwards: list[Callable[[], None]] = []
        self._settings: dict[str, Any] | None = None

    def setting(self, name: str) -> "Any":
        """A field of `base.config.Settings` that starts with `guard_`, from the user's file alone."""
        if self._settings is None:
            from garrison.guard.settings import guard_settings

            self._settings = guard_settings(self.store)
        return self._settings[name]

    def first_time(self, what: str) -> bool:
        """True once for each session, however many hooks ask at the same moment."""
        return self.store.remember_once(self.event.session, what, self.now)
