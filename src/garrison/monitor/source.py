"""What the server needs of whatever it shows: this machine, or the demo."""

from typing import Protocol

from garrison.world.model import World
from garrison.world.terms import Silence


class Source(Protocol):
    """Called from several threads. A wish that cannot be granted is a UserError."""

    def poll(self) -> bool:
        """Catch up, and say whether there was anything new."""

    def world(self) -> World: ...
    def silence(self, alert_id: str, silence: Silence | None, minutes: int) -> None: ...
    def rename(self, session_id: str, name: str | None) -> None: ...
