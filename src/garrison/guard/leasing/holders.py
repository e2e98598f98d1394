"""What the holders of leases are doing now, as the map would show it: through the same sensors and reducer."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, cast

from garrison.base.config import Settings, load_settings
from garrison.base.errors import UserError
from garrison.ledger.leases import StoredLease
from garrison.ledger.machine import MachineStore
from garrison.processes.table import ProcessTable
from garrison.sensors.hooks import HookSensor
from garrison.sensors.leases import LeaseSensor
from garrison.sensors.sites import sites
from garrison.sensors.transcripts import TranscriptSensor
from garrison.sensors.workers import WorkerSensor
from garrison.sensors.worktrees import WorktreeSensor
from garrison.vendors import IDS
from garrison.vendors.contract import Site, Store, Transcript, Vendor
from garrison.world import observations as o
from garrison.world.family import Family, families
from garrison.world.leases import Lease, is_live
from garrison.world.reducer import reduce
from garrison.world.state import State
from garrison.world.terms import Activity, AlertKind, Outfit

# The last few records decide what a session is doing. Others than the holders matter only if they are their subagents.
_HOLDERS_TAIL_BYTES = 2 << 20
_OTHERS_TAIL_BYTES = 128 << 10


class Holder(NamedTuple):
    name: str
    activity: Activity
    mid_turn: bool
    # Those that stand, one for each file.
    leases: list[StoredLease]


def read_holders(leases: Collection[StoredLease]) -> dict[str, Holder]:
    """By root session, from the files of these leases' vendors alone. One that no sensor knows is left out."""
    sessions, vendors = {lease.session for lease in leases}, {lease.vendor for lease in leases}
    settings = _any_settings()
    glances = [(cast(Vendor, _Glancing(v, sessions)), site) for v, site in _sites(settings) if v.id in vendors]
    return _read(settings, glances)


def read_everyone() -> dict[str, Holder]:
    settings = _user_settings()
    return _read(settings, list(_sites(settings)))


def agent_homes() -> list[str]:
    return [os.path.realpath(site.path) for _, site in _sites(_any_settings())]


def _read(settings: Settings, wanted: Collection[tuple[Vendor, Site]]) -> dict[str, Holder]:
    """One poll of a monitor that has only the sensors which bear on leases."""
    now, processes = datetime.now(UTC), ProcessTable(settings.root_pid)
    worktrees = WorktreeSensor(settings, [site.path for _, site in _sites(settings)], live=True)
    with ExitStack() as stack:
        store = stack.enter_context(closing(MachineStore()))
        state, hooks = reduce(State(settings), [store.read()], now), HookSensor(store, processes)
        hooks.catch_up(now)
        for vendor, site in wanted:
            sensor = stack.enter_context(closing(TranscriptSensor(vendor, site, processes, hooks.sessions_of)))
            state = reduce(state, (fact for seen in sensor.poll(now) for fact in worktrees.enrich(seen)), now)
        workers = WorkerSensor(store, processes, worktrees)
        workers.catch_up(now)
        state = reduce(state, workers.poll(state, now), now)
        stored = LeaseSensor(store, worktrees, adds_edits=False)
        state = reduce(state, [*hooks.poll(state, now), *stored.poll(state, now)], now)
    return {family.root.id: _holder(family, now) for family in families(state.sessions)}


def _holder(family: Family, now: datetime) -> Holder:
    root, activity = family.root, family.activity(family.root)
    standing = [] if root.ended else sorted([*family.leases(), *_claims(family)], key=lambda lease: lease.edited_at)
    latest = {
        lease.file: StoredLease(lease.worktree, lease.file, root.id, root.vendor, lease.edited_at.timestamp())
        for lease in standing
        if is_live(lease, now)
    }
    mid_turn = activity is Activity.WORKING or any(wait.blocks for wait in family.waits)
    return Holder(root.name, activity, mid_turn, list(latest.values()))


def _claims(family: Family) -> Iterator[Lease]:
    """A hook can be ahead of its transcript, which then has not said that the call is over, nor even begun."""
    yield from family.claims()
    last_record_at = max(member.last_record_at for member in family.members)
    stored = family.root.stored_edits
    ahead = o.StoredEdits(made=tuple(edit for edit in stored.claimed if edit.at >= last_record_at))
    yield from Family(family.root._replace(stored_edits=ahead, recent_edits=()), {}).leases()


def _user_settings() -> Settings:
    return load_settings(vendor_ids=IDS, alert_kinds=list(AlertKind), outfits=list(Outfit))


def _any_settings() -> Settings:
    """A wrong key about something else switches no guard off."""
    try:
        return _user_settings()
    except UserError:
        return Settings()


def _sites(settings: Settings) -> Iterator[tuple[Vendor, Site]]:
    return sites(Path.home(), os.environ, settings.homes, live=True)


class _Glancing:
    """A vendor whose store reads at length only the transcripts that are named after one of these sessions."""

    def __init__(self, vendor: Vendor, sessions: Collection[str]) -> None:
        self.id, self._vendor, self._sessions = vendor.id, vendor, sessions

    def open(self, site: Site) -> Store:
        self._store = store = self._vendor.open(site)
        self.changed_since, self.census, self.close = store.changed_since, store.census, store.close
        return cast(Store, self)

    def follow(self, key: str, tail_bytes: int | None) -> Transcript:
        # One vendor names a file after no more than the start of the id.
        named = any(session[:8] in key for session in self._sessions)
        return self._store.follow(key, _HOLDERS_TAIL_BYTES if named else _OTHERS_TAIL_BYTES)
