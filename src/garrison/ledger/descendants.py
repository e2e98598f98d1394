"""What is remembered of the processes that sessions started."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from garrison.base.text import encodable
from garrison.ledger.machine import MachineStore, as_text, expired_before

# A pid and its start.
Key = tuple[int, str]


class Origin(NamedTuple):
    vendor: str
    session: str | None = None
    worktree: str | None = None
    # The agent's process, where that is known and serves nobody else.
    agent: Key | None = None
    # It was started by a daemon that serves several sessions.
    shared: bool = False


class Descendant(NamedTuple):
    origin: Origin
    orphaned_at: datetime | None = None


class Memory(NamedTuple):
    descendants: Mapping[Key, Descendant] = {}
    kept: Collection[Key] = ()
    # A session's variables, to the start of the first terminal or editor that was seen to have them.
    passed_on: Mapping[str, str] = {}


class DescendantStore:
    def __init__(self, store: MachineStore, boot: str) -> None:
        self._store, self._boot = store, boot

    def read(self) -> Memory:
        if not self._store.exists():
            return Memory()
        with self._store.open() as connection:
            descendants = {
                (pid, start): Descendant(
                    Origin(vendor, session, worktree, (agent, agent_start) if agent else None, bool(shared)),
                    orphaned_at and datetime.fromisoformat(orphaned_at),
                )
                for _, pid, start, vendor, session, worktree, agent, agent_start, shared, orphaned_at, _ in (
                    connection.execute("SELECT * FROM descendant WHERE boot = ?", (self._boot,))
                )
            }
            kept = set(connection.execute("SELECT pid, start FROM kept WHERE boot = ?", (self._boot,)))
            passed_on = dict(connection.execute("SELECT mark, start FROM passed_on WHERE boot = ?", (self._boot,)))
        return Memory(descendants, kept, passed_on)

    def update(self, before: Memory, after: Memory, now: datetime) -> None:
        """Write only what differs, since another Garrison may be writing too."""
        boot, at = self._boot, as_text(now)
        changed = [
            (boot, *key, *_row(d), at) for key, d in after.descendants.items() if before.descendants.get(key) != d
        ]
        ended = [(boot, *key) for key in before.descendants if key not in after.descendants]
        marks = [(boot, *mark, at) for mark in after.passed_on.items() - before.passed_on.items()]
        unused = [(boot, mark) for mark in before.passed_on.keys() - after.passed_on.keys()]
        if not (changed or ended or marks or unused):
            return
        with self._store.open() as connection, connection:
            connection.executemany(f"INSERT OR REPLACE INTO descendant VALUES ({', '.join('?' * 11)})", changed)
            connection.executemany("INSERT OR REPLACE INTO passed_on VALUES (?, ?, ?, ?)", marks)
            connection.executemany("DELETE FROM passed_on WHERE boot = ? AND mark = ?", unused)
            for table in ("descendant", "kept"):
                connection.executemany(f"DELETE FROM {table} WHERE boot = ? AND pid = ? AND start = ?", ended)
            # Not at once: another "boot" may be a container that shares this home.
            for table in ("descendant", "kept", "passed_on"):
                cutoff = expired_before(connection, table, now)
                connection.execute(f"DELETE FROM {table} WHERE boot != ? AND at < ?", (boot, cutoff))

    def keep(self, key: Key, now: datetime) -> None:
        with self._store.open() as connection, connection:
            connection.execute("INSERT OR IGNORE INTO kept VALUES (?, ?, ?, ?)", (self._boot, *key, as_text(now)))

    def release(self, key: Key) -> None:
        with self._store.open() as connection, connection:
            connection.execute("DELETE FROM kept WHERE boot = ? AND pid = ? AND start = ?", (self._boot, *key))


def _row(descendant: Descendant) -> tuple[object, ...]:
    (vendor, session, worktree, agent, shared), orphaned_at = descendant
    when = orphaned_at and as_text(orphaned_at)
    return vendor, session, worktree and encodable(worktree), *(agent or (None, None)), shared, when
