"""What the server and the terminal view need of whatever they show: this machine, a fleet, or the demo."""

from collections.abc import Collection
from typing import Protocol, cast

from garrison.base.errors import UserError
from garrison.world.cleanup import Inspection, StopReport
from garrison.world.model import World
from garrison.world.terms import LOCAL_HOST, Silence


class Cleaner(Protocol):
    """A refusal is an answer, and not an error."""

    def inspect(self, pids: Collection[int], allow_ports: Collection[int] = ()) -> Inspection: ...
    def stop(self, token: str) -> StopReport: ...
    def keep(self, pid: int) -> None: ...


class Source(Protocol):
    """Called from several threads. A wish that cannot be granted is a UserError."""

    def poll(self) -> bool:
        """Catch up, and say whether there was anything new."""

    def world(self) -> World: ...
    def silence(self, alert_id: str, silence: Silence | None, minutes: int) -> None: ...
    def rename(self, session_id: str, name: str | None) -> None: ...
    def cleanup(self) -> Cleaner: ...
    def jump(self, session_id: str) -> str:
        """Says what was done, or where to look."""


class Hosted(Source, Protocol):
    """A source whose World has remote hosts."""

    def cleanup_on(self, host: str) -> Cleaner: ...


def cleaner(source: Source, host: str) -> Cleaner:
    """For the processes of that host, and never for another's."""
    if host == LOCAL_HOST:
        return source.cleanup()
    if not any(known.name == host for known in source.world().hosts):
        raise UserError(f"No host {host!r} is being watched.", hint="Start Garrison with `--host NAME`.")
    # Only a Hosted source has hosts. `isinstance` cannot say so, since `Notifying` forwards what it does not define.
    return cast(Hosted, source).cleanup_on(host)
