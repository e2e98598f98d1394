"""One hook call, as a rule sees it."""

import time

from garrison.guard import workers
from garrison.guard.rules import RULES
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
        # The guards that are consulted, in order.
        self.rules = [rule for rule, moments in RULES.items() if event.moment in moments]
        self.has_ledger = True
        if workers.is_worker():
            self.has_ledger = not workers.is_read_only(self.store.path)
            kept = workers.RULES if self.has_ledger else workers.RULES_WITHOUT_LEDGER
            self.rules = [rule for rule in self.rules if rule in kept]
        # The guards that did something, for the telemetry.
        self.acted: list[str] = []
        # Work that the agent need not wait for. It runs after the reply, in a process of its own.
        self.afterwards: list[Callable[[], None]] = []
        self._settings: dict[str, Any] | None = None

    def setting(self, name: str) -> "Any":
        """A field of `base.config.Settings` that starts with `guard_`, from the user's file alone."""
        if self._settings is None:
            from garrison.guard.settings import guard_settings, parsed_settings

            self._settings = guard_settings(self.store) if self.has_ledger else parsed_settings()
        return self._settings[name]

    def first_time(self, what: str) -> bool:
        """True once for each session, however many hooks ask at the same moment."""
        return self.store.remember_once(self.event.session, what, self.now)
