"""How waves stand, as rows of the event table that belong to no session. A wave's next row replaces its last."""

import time
from collections.abc import Iterable
from contextlib import closing, suppress
from sqlite3 import Connection

import msgspec

from garrison.ledger.appending import append_event
from garrison.ledger.guards import GuardStore
from garrison.world.waves import Wave

_KIND = "wave"
_OURS = f"FROM event WHERE session = '' AND kind = '{_KIND}'"
_OWN = f"{_OURS} AND json_extract(body, '$.id') = ?"


def announce(waves: Iterable[Wave]) -> None:
    with closing(GuardStore()) as store, store as connection:
        for wave in waves:
            at = wave.updated_at.timestamp()
            # Of two that race, the later look wins. A row from the future is only a clock that has been set back.
            if not store.read(f"SELECT 1 {_OWN} AND at > ? AND at <= ?", wave.id, at, time.time()):
                connection.execute(f"DELETE {_OWN}", (wave.id,))
                append_event(connection, at, "", "", _KIND, msgspec.to_builtins(wave))


def waves_since(connection: Connection, since: float) -> tuple[Wave, ...]:
    found = []
    for (body,) in connection.execute(f"SELECT body {_OURS} AND at >= ?", (since,)):
        with suppress(msgspec.DecodeError):
            found.append(msgspec.json.decode(body, type=Wave))
    return tuple(found)
