"""Put wishes to a host. Both steps of a cleanup run there, so no pid is ever judged or signalled from here."""

from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from typing import Any, TypeVar

import msgspec

from garrison.base.errors import UserError
from garrison.monitor.remote import wishes
from garrison.monitor.remote.wishes import Wish
from garrison.sensors.remote import wire
from garrison.sensors.remote.connection import Connection
from garrison.sensors.remote.ssh import LinkError, Target
from garrison.world.cleanup import Inspection, Leftovers, StopReport
from garrison.world.hosts import advice_for

Outcome = TypeVar("Outcome", Inspection, StopReport)


def ask_once(target: Target, wish: Wish) -> Any:
    """Over a connection of its own."""
    with closing(Connection(target)) as connection:
        is_asked = False
        try:
            for messages in connection.messages():
                # Not before the greeting, or a login script could swallow it.
                if connection.version and not is_asked:
                    connection.ask(wire.Ask(0, wish))
                    is_asked = True
                for message in messages:
                    if isinstance(message, wire.Answer):
                        return result_of(message, wish, target.name, connection.skew)
        except LinkError as error:
            raise unanswered(wish, target.name, error) if is_asked else error from None


def result_of(answer: wire.Answer, wish: Wish, host: str, skew: timedelta) -> Any:
    if answer.refusal:
        message, hint = answer.refusal
        raise UserError(f"{host}: {message}", hint=advice_for(hint, host))
    try:
        return wire.shifted(msgspec.convert(answer.result, wish.answer), -skew)
    except ValueError as error:
        raise UserError(f"The answer of {host} cannot be read.", hint="Run one version on both ends.") from error


def unanswered(wish: Wish, host: str, cause: UserError) -> UserError:
    look = f"`garrison orphans --host {host} stops` says" if isinstance(wish, wishes.Stop) else "Look"
    return UserError(f"{cause.message} It had been asked, but had not answered.", hint=f"{look} whether it was done.")


class RemoteCleanup:
    """As `Cleanup` is on the host itself."""

    def __init__(self, host: str, ask: Callable[[Wish], Any]) -> None:
        self._host, self._ask = host, ask

    def leftovers(self) -> Leftovers:
        found: Leftovers = self._ask(wishes.ListOrphans())
        return found

    def inspect(self, pids: Collection[int], allow_ports: Collection[int] = ()) -> Inspection:
        inspection: Inspection = self._ask(wishes.Inspect(tuple(pids), tuple(allow_ports)))
        return self._advised(inspection)

    def inspect_all(self, allow_ports: Collection[int] = ()) -> Inspection:
        inspection: Inspection = self._ask(wishes.Inspect(None, tuple(allow_ports)))
        return self._advised(inspection)

    def stop(self, token: str, grace_s: float | None = None) -> StopReport:
        report: StopReport = self._ask(wishes.Stop(token, grace_s))
        return self._advised(report)

    def keep(self, pid: int) -> None:
        self._ask(wishes.Keep(pid))

    def release(self, pid: int) -> None:
        self._ask(wishes.Keep(pid, undo=True))

    def _advised(self, outcome: Outcome) -> Outcome:
        refusals = (replace(refusal, advice=advice_for(refusal.advice, self._host)) for refusal in outcome.refusals)
        return replace(outcome, refusals=tuple(refusals))
