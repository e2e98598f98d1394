"""The lease table, both ways: hooks' claims come into the World, and unguarded sessions' edits go to the hooks."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection

from garrison.ledger import leases as table
from garrison.ledger.events import hooked_sessions
from garrison.ledger.leases import StoredLease
from garrison.ledger.machine import MachineStore
from garrison.sensors.stored import Reader
from garrison.sensors.worktrees import WorktreeSensor
from garrison.world import observations as o
from garrison.world.family import families
from garrison.world.leases import is_live
from garrison.world.state import State

# An edit that no hook of its session has come this close to was made with the hooks off.
_HOOKED_WITHIN_S = 5
_NONE = o.StoredEdits()


class LeaseSensor(Reader):
    def __init__(self, store: MachineStore, worktrees: WorktreeSensor, *, adds_edits: bool) -> None:
        super().__init__(store)
        self._worktrees, self._adds_edits = worktrees, adds_edits
        self._stored: dict[str, o.StoredEdits] = {}
        # Each session's last edit, when they were last added.
        self._added: list[o.FileEdited] = []

    def poll(self, state: State, now: datetime) -> Iterator[o.Observation]:
        if self._adds_edits:
            self._add(state, now)
        if self.has_news(now):
            self.use(lambda connection: self._read(connection, now), now)
        for session in state.sessions.values():
            if (edits := self._stored.get(session.id, _NONE)) != session.stored_edits:
                yield o.LeasesRead(session.id, now, edits)

    def _read(self, connection: Connection, now: datetime) -> None:
        rows: dict[str, list[StoredLease]] = {}
        for row in table.read_leases(connection, now.timestamp(), released=True):
            rows.setdefault(row.session, []).append(row)
        worktrees = {row.worktree for own in rows.values() for row in own}
        repositories = {worktree: self._worktrees.repository(Path(worktree)) for worktree in worktrees}

        def edit(row: StoredLease, at: float) -> o.FileEdited:
            moment = datetime.fromtimestamp(at, UTC)
            return o.FileEdited(row.session, moment, row.file, row.file, row.worktree, repositories[row.worktree])

        self._stored = {
            session: o.StoredEdits(
                made=tuple(edit(row, at) for row in own if (at := row.confirmed_at)),
                claimed=tuple(edit(row, row.edited_at) for row in own if row.claim and not row.released),
                released=tuple(edit(row, row.edited_at) for row in own if row.released),
            )
            for session, own in rows.items()
        }

    def _add(self, state: State, now: datetime) -> None:
        latest = [session.recent_edits[-1] for session in state.sessions.values() if session.recent_edits]
        if latest == self._added:
            return
        edits = [
            StoredLease(lease.worktree, lease.file, family.root.id, family.root.vendor, lease.edited_at.timestamp())
            for family in families(state.sessions)
            if not family.root.ended
            for lease in family.leases()
            if is_live(lease, now)
        ]
        if not edits or self.use(lambda connection: _add_unguarded(connection, edits, now.timestamp()), now):
            self._added = latest


def _add_unguarded(connection: Connection, edits: list[StoredLease], now: float) -> None:
    """A hook's own row is left alone: a transcript may stamp the same edit later, and so take the file back."""
    stored = {row.key(): row.edited_at for row in table.read_leases(connection, now, released=True)}
    hooked_at = {
        session: row.at
        for session in {edit.session for edit in edits}
        for row in hooked_sessions(connection, session).values()
    }
    new = [
        edit
        for edit in edits
        if edit.key() not in stored
        or edit.edited_at > max(stored[edit.key()], hooked_at.get(edit.session, 0) + _HOOKED_WITHIN_S)
    ]
    if new:
        with connection:
            table.add_edits(connection, new, now)
