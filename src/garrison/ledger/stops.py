"""The tokens of inspections, and the record of every stop."""

import secrets
from datetime import datetime, timedelta
from hashlib import sha256
from typing import NamedTuple

import msgspec

from garrison.ledger.machine import MachineStore, as_text
from garrison.world.cleanup import Candidate, RecordedStop, StopReport

# Long after it expires, so that a late token is told that it is late.
_TOKEN_REMEMBERED = timedelta(days=1)


class Plan(msgspec.Struct, frozen=True):
    """What an inspection showed, which is all that its token can stop."""

    boot: str
    processes: tuple[Candidate, ...]
    # Of those processes and their children, by pid.
    starts: dict[int, str]
    allowed_ports: frozenset[int]


class Redeemed(NamedTuple):
    plan: Plan
    issued_at: datetime
    used_before: bool


class StopStore:
    def __init__(self, store: MachineStore) -> None:
        self._store = store

    def issue(self, plan: Plan, now: datetime) -> str:
        # In hex, so that it never looks like a flag.
        token = secrets.token_hex(12)
        with self._store.open() as connection, connection:
            connection.execute("DELETE FROM token WHERE at < ?", (as_text(now - _TOKEN_REMEMBERED),))
            connection.execute("INSERT INTO token VALUES (?, ?, 0, ?)", (_hash(token), as_text(now), _json(plan)))
        return token

    def redeem(self, token: str) -> Redeemed | None:
        """Of any number who try at once, one finds it unused."""
        if not self._store.exists():
            return None
        with self._store.open() as connection, connection:
            spent = connection.execute("UPDATE token SET used = 1 WHERE hash = ? AND NOT used", (_hash(token),))
            row = connection.execute("SELECT plan, at FROM token WHERE hash = ?", (_hash(token),)).fetchone()
            if row is None:
                return None
            return Redeemed(msgspec.json.decode(row[0], type=Plan), datetime.fromisoformat(row[1]), not spent.rowcount)

    def begin(self, inspected: tuple[Candidate, ...], now: datetime) -> int | None:
        """Comes before the first signal, so that nothing is stopped without a record."""
        with self._store.open() as connection, connection:
            row = as_text(now), _json(inspected)
            return connection.execute("INSERT INTO stop (at, inspected) VALUES (?, ?)", row).lastrowid

    def finish(self, stop: int | None, report: StopReport) -> None:
        with self._store.open() as connection, connection:
            connection.execute("UPDATE stop SET report = ? WHERE id = ?", (_json(report), stop))

    def latest(self, limit: int) -> tuple[RecordedStop, ...]:
        """Newest first."""
        if not self._store.exists():
            return ()
        with self._store.open() as connection:
            rows = connection.execute("SELECT at, inspected, report FROM stop ORDER BY id DESC LIMIT ?", (limit,))
            return tuple(
                RecordedStop(
                    at=datetime.fromisoformat(at),
                    inspected=msgspec.json.decode(inspected, type=tuple[Candidate, ...]),
                    report=report and msgspec.json.decode(report, type=StopReport),
                )
                for at, inspected, report in rows
            )


def _hash(token: str) -> str:
    return sha256(token.strip().encode(errors="replace")).hexdigest()


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
