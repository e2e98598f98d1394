"""What the holders of leases are doing now, as the map would show it: through the same sensors and reducer."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, cast

from garrison.base.config import Settings, load_settings
from garrison.base.errors import UserError
from garrison.ledger.leases import StoredLease
from garrison.processes.table import ProcessTable
from garrison.sensors.sites import sites
from garrison.sensors.transcripts import TranscriptSensor
from garrison.vendors import IDS
from garrison.vendors.contract import Site, Store, Transcript, Vendor
from garrison.world import observations as o
from garrison.world.family import Family, families
from garrison.world.reducer import reduce
from garrison.world.state import SessionState, State
from garrison.world.terms import Activity, AlertKind, Outfit, ToolKind

# The last few records decide what a session is doing, so a glance will do for those that may only be subagents.
_GLANCE_BYTES = 256 << 10


class Holder(NamedTuple):
    name: str
    activity: Activity
    mid_turn: bool
    # Those of its leases that stand.
    leases: list[StoredLease]


def read_holders(leases: Collection[StoredLease], names: Mapping[str, str]) -> dict[str, Holder]:
    """By session, from the files of their vendors alone. One that no sensor knows is left out."""
    settings, now = _any_settings(), datetime.now(UTC)
    sessions, vendors = {lease.session for lease in leases}, {lease.vendor for lease in leases}
    processes, state = ProcessTable(settings.root_pid), State(settings, names=names)
    for vendor, site in _sites(settings):
        if vendor.id in vendors:
            with closing(TranscriptSensor(cast(Vendor, _Glancing(vendor, sessions)), site, processes)) as sensor:
                state = reduce(state, sensor.poll(now), now)
    return holders(state, leases, now)


def read_everyone(names: Mapping[str, str], now: datetime) -> State:
    """Every vendor's sessions, with their edits placed."""
    from garrison.sensors.worktrees import WorktreeSensor

    settings = _user_settings()
    found, processes = list(_sites(settings)), ProcessTable(settings.root_pid)
    worktrees = WorktreeSensor(settings, [site.path for _, site in found], live=True)
    state = State(settings, names=names)
    for vendor, site in found:
        with closing(TranscriptSensor(vendor, site, processes)) as sensor:
            state = reduce(state, (fact for seen in sensor.poll(now) for fact in worktrees.enrich(seen)), now)
    return state


def holders(state: State, leases: Collection[StoredLease], now: datetime) -> dict[str, Holder]:
    found = {}
    for family in families(state.sessions):
        root = family.root
        if own := [lease for lease in leases if lease.session == root.id]:
            activity = family.activity(root)
            mid_turn = activity is Activity.WORKING or any(wait.blocks for wait in family.waits)
            found[root.id] = Holder(root.name, activity, mid_turn, _standing(family, own, state, now))
    return found


def agent_homes() -> list[str]:
    return [os.path.realpath(site.path) for _, site in _sites(_any_settings())]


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


def _standing(family: Family, leases: Iterable[StoredLease], state: State, now: datetime) -> list[StoredLease]:
    """The stored leases are folded in as edits, so that the map's own rule drops those of an earlier run."""
    root = family.root
    if root.ended:
        return []
    made = {}
    for lease in leases:
        if at := lease.edited_at if lease.claim is None or _may_be_made(family, lease) else lease.confirmed_at:
            made[lease.file] = StoredLease(*lease.key(), lease.vendor, at)
    edits = [o.FileEdited(root.id, _moment(e.edited_at), e.file, e.file, e.worktree) for e in made.values()]
    alone = reduce(State(state.settings, {root.id: root._replace(recent_edits=())}), edits, now)
    return [made[lease.file] for lease in families(alone.sessions)[0].leases()]


def _may_be_made(family: Family, claim: StoredLease) -> bool:
    """No hook follows an edit that the user refused, so the transcript has to say that the call is over."""
    claimed_at = _moment(claim.edited_at)

    def may_be_at_it(member: SessionState) -> bool:
        if not member.calls:
            return member.mid_turn and member.last_record_at <= claimed_at
        return any(
            call.kind is ToolKind.EDIT or (call.kind is not ToolKind.DELEGATE and call.at <= claimed_at)
            for call in member.calls
        )

    edited = (edit.path for member in family.members for edit in member.recent_edits)
    return (
        all(member.last_record_at <= claimed_at or not member.turns for member in family.members)
        or any(map(may_be_at_it, family.members))
        or claim.file in map(os.path.realpath, edited)
    )


def _moment(at: float) -> datetime:
    return datetime.fromtimestamp(at, UTC)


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
        return self._store.follow(key, tail_bytes if named else _GLANCE_BYTES)
