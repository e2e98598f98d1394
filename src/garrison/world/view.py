"""Describe the state at a moment as the World."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain

from garrison.world import background, relay
from garrison.world.alerts import raise_alerts
from garrison.world.family import Family, families
from garrison.world.handoffs import shown_handoffs
from garrison.world.leases import LEASE_TERM, Lease, is_live
from garrison.world.model import HeldLease, Session, World
from garrison.world.outfits import outfit_for
from garrison.world.quota import quotas_at
from garrison.world.state import SessionState, State
from garrison.world.terms import LOCAL_HOST, Activity
from garrison.world.urgency import family_order, headline
from garrison.world.waves import shown_waves
from garrison.world.weather import is_stale, weather

# How long a session that no process is known to run stays in the World after its last record.
RECENT = timedelta(minutes=30)


def describe(state: State, now: datetime) -> World:
    shown = [
        family
        for family in families(state.sessions)
        if _is_seen_running(family.root) or any(_is_recent(member, now) for member in family.members)
    ]
    raised = raise_alerts(state, shown, now)
    alerts = tuple(alert for alert in raised if alert.silence is None)
    order = family_order(alerts)
    shown.sort(key=lambda family: order((member.id for member in family.members), family.activity(family.root)))

    vendors = {family.root.vendor for family in shown}
    readings = [(s.name, s.read_at) for s in state.sensors.values() if s.name in vendors and s.read_at]
    stale = {vendor for vendor, at in readings if is_stale(at, now)}
    read_at = min((at for _, at in readings), default=None)
    sessions = tuple(
        _session(member, family, state, now, stale=member.vendor in stale)
        for family in shown
        for member in family.members
        if member is family.root or _is_recent(member, now) or _is_busy(family.activity(member))
    )
    leases = tuple(lease for family in shown for lease in _held_leases(family, now))
    roots = {family.root.id for family in shown}
    batches = background.batches(state.background, now)
    worktrees = {thing.worktree for things in (sessions, leases, batches) for thing in things if thing.worktree}
    return World(
        now=now,
        read_at=read_at,
        weather=weather(sessions, alerts, read_at, now),
        headline=headline((session for session in sessions if session.id in roots), alerts),
        sessions=sessions,
        alerts=alerts,
        silenced_alerts=tuple(alert for alert in raised if alert.silence),
        leases=leases,
        handoff_streak=relay.streak(state.milestones),
        sensors=tuple(state.sensors.values()),
        handoffs=shown_handoffs(state.milestones, [family.root for family in shown], worktrees, now),
        connectors=background.connectors(state.background, {session.id for session in sessions}),
        processes=background.processes(state.background, now),
        batches=batches,
        load=state.load,
        quotas=quotas_at(state.quotas, now),
        waves=shown_waves(state.waves, now),
    )


def _is_recent(session: SessionState, now: datetime) -> bool:
    return now - session.last_record_at <= RECENT


def _is_seen_running(root: SessionState) -> bool:
    """A file's word that it runs, with no process checked, may be a leftover."""
    if root.worker:
        return not root.worker.ended
    return root.owner is not None and root.owner.process is not None and root.owner.process.start is not None


def _is_busy(activity: Activity) -> bool:
    return activity in (Activity.WORKING, Activity.AWAITING_INPUT)


def _session(member: SessionState, family: Family, state: State, now: datetime, *, stale: bool) -> Session:
    activity = Activity.UNKNOWN if stale else family.activity(member)
    owner = None if family.root.ended else family.root.owner
    location, wait, worker = member.location, family.wait(member), member.worker
    role = worker.role if worker else member.role
    usage = state.trees.get(member.id) if owner else None
    tool = member.calls[-1].kind if member.calls else member.last_tool
    return Session(
        vendor=member.vendor,
        id=member.id,
        name=member.name,
        parent_id=member.parent_id,
        role=role,
        host=LOCAL_HOST,
        pid=owner.process.pid if owner and owner.process else None,
        process_shared=owner is not None and owner.shared,
        tmux_pane=owner.tmux_pane if owner else None,
        cwd=member.cwd,
        worktree=location.worktree if location else None,
        # A worker's worktree goes with its sprint.
        repository=(location.repository if location else None) or (worker.repository if worker else None),
        branch=(location.branch if location else None) or member.recorded_branch,
        model=member.model,
        activity=activity,
        activity_source=_source(member, family),
        tool=tool if _is_busy(activity) and member.mid_turn else None,
        waiting_for=wait.need if wait else None,
        waiting_since=wait.since if wait else None,
        context_tokens=member.context_tokens,
        context_window=member.window_tokens,
        context_window_assumed=member.window.assumed if member.window else member.window_tokens is not None,
        context_goal=member.goal_tokens,
        context_stage=member.stage(member.last_record_at if family.root.ended else now),
        context_history=member.readings,
        compactions=member.compactions,
        edited_files=member.edited_files,
        history_complete=member.history_complete,
        handoff_from=relay.predecessor(member, state.milestones) if member is family.root else None,
        started_at=member.started_at,
        last_record_at=member.last_record_at,
        outfit=outfit_for(role, state.settings.outfits) if member.parent_id or worker else None,
        # A daemon's terminal is only where it was started, not where any of its sessions is typed into.
        terminal=owner.process.terminal if owner and owner.process and not owner.shared else None,
        cpu_percent=usage.cpu_percent if usage else None,
        memory_bytes=usage.memory_bytes if usage else None,
        sprint=worker.sprint if worker else None,
        denials=member.denials,
    )


def _source(member: SessionState, family: Family) -> str:
    if member.worker or (family.root.ended and family.root.owner_gone):
        return "process"
    if (wait := family.wait(member)) and wait.by_hook:
        return "vendor"
    return member.owner.status.source if member.owner and member.owner.status else "transcript"


def _held_leases(family: Family, now: datetime) -> Iterator[HeldLease]:
    worktrees: dict[str, list[Lease]] = {}
    for lease in (*family.leases(), *family.claims()):
        if is_live(lease, now) and not family.root.ended:
            worktrees.setdefault(lease.worktree, []).append(lease)
    edits = chain(*family.root.stored_edits, *(member.recent_edits for member in family.members))
    repositories = {edit.worktree: edit.repository for edit in edits}
    for worktree, leases in sorted(worktrees.items()):
        yield HeldLease(
            session=family.root.id,
            worktree=worktree,
            files=tuple(sorted({lease.file for lease in leases})),
            expires_at=max(lease.edited_at for lease in leases) + LEASE_TERM,
            repository=repositories[worktree],
        )
