"""Put wishes to a host. Both steps of a cleanup run there, so no pid is ever judged or signalled from here."""

import threading
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from itertools import count
from typing import Any, Self, TypeVar

import msgspec

from garrison.base.errors import UserError
from garrison.monitor.remote import wishes
from garrison.monitor.remote.wishes import Wish
from garrison.sensors.remote import wire
from garrison.sensors.remote.connection import Connection
from garrison.sensors.remote.ssh import LinkError, Target, closed
from garrison.world.cleanup import Inspection, Leftovers, RecordedStop, StopReport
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
                        return _result(message, wish, connection)
        except LinkError as error:
            raise _unanswered(wish, target.name, error) if is_asked else error from None


class Questions:
    """Those that are open on a lasting connection. Any thread asks, and the one that reads it delivers and leaves."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._ids, self._lock = connection, count(), threading.Lock()
        self._open: dict[int, Future[wire.Answer]] = {}
        self._is_over = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        cause = error if isinstance(error, LinkError) else closed(self._connection.name)
        with self._lock:
            self._is_over = True
            for future in self._open.values():
                future.set_exception(cause)

    def ask(self, wish: Wish) -> Any:
        name = self._connection.name
        with self._lock:
            if self._is_over:
                raise UserError(f"{name} is not connected, so nothing was done.", hint="Try again in a moment.")
            ask = wire.Ask(next(self._ids), wish)
            future = self._open[ask.id] = Future()
        self._connection.ask(ask)
        try:
            return _result(future.result(), wish, self._connection)
        except LinkError as error:
            raise _unanswered(wish, name, error) from error

    def deliver(self, answers: Iterable[wire.Answer]) -> None:
        with self._lock:
            for answer in answers:
                if future := self._open.pop(answer.id, None):
                    future.set_result(answer)


def _result(answer: wire.Answer, wish: Wish, connection: Connection) -> Any:
    host = connection.name
    if answer.refusal:
        message, hint = answer.refusal
        raise UserError(f"{host}: {message}", hint=advice_for(hint, host))
    try:
        return wire.shifted(msgspec.convert(answer.result, wish.answer), -connection.skew)
    except ValueError as error:
        raise UserError(f"The answer of {host} cannot be read.", hint="Run one version on both ends.") from error


def _unanswered(wish: Wish, host: str, cause: UserError) -> UserError:
    look = f"`garrison orphans --host {host} stops` says" if isinstance(wish, wishes.Stop) else "Look"
    return UserError(f"{cause.message} It had been asked, but had not answered.", hint=f"{look} whether it was done.")


class RemoteCleanup:
    """As `Cleanup` is on the host itself, but with advice that can be followed from here."""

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

    def stops(self, limit: int) -> tuple[RecordedStop, ...]:
        recorded: tuple[RecordedStop, ...] = self._ask(wishes.ListStops(limit))
        return tuple(replace(stop, report=stop.report and self._advised(stop.report)) for stop in recorded)

    def _advised(self, outcome: Outcome) -> Outcome:
        refusals = (replace(refusal, advice=advice_for(refusal.advice, self._host)) for refusal in outcome.refusals)
        return replace(outcome, refusals=tuple(refusals))
