"""Alerts about connectors that are down and processes that were left running. Either may have no session."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from garrison.world.background import OrphanSeen
from garrison.world.family import Family
from garrison.world.model import Alert
from garrison.world.observations import ProcessSeen
from garrison.world.raising import listed, new_alert
from garrison.world.state import Background, SessionState
from garrison.world.terms import Activity, AlertKind, ConnectorState, Severity


def downed_connectors(background: Background, families: Sequence[Family], now: datetime) -> Iterator[Alert]:
    for connector in background.connectors.values():
        if connector.state is not ConnectorState.DOWN:
            continue
        affected = list(_running(connector.sessions, families))
        summary = f"The {connector.name} connector is down"
        if affected:
            summary += f" for {listed([session.name for session, _ in affected])}"
        if connector.evidence:
            summary += f": {connector.evidence}"
        yield new_alert(
            AlertKind.CONNECTOR_DOWN,
            connector.id,
            connector.at,
            now,
            severity=Severity.CRITICAL if any(doing is Activity.WORKING for _, doing in affected) else Severity.WARNING,
            sessions=tuple(session.id for session, _ in affected),
            subject=connector.id,
            worktree=connector.worktree,
            summary=summary,
            advice=f"Check its entry in {connector.vendor}'s MCP settings"
            + (", then reconnect it or restart the session." if affected else "."),
        )


def orphans(background: Background, families: Sequence[Family], now: datetime) -> Iterator[Alert]:
    roots = {member.id: family.root for family in families for member in family.members}
    trees: dict[str, list[ProcessSeen]] = {}
    for key, seen in background.processes.items():
        # A browser's twenty helpers are one thing to deal with.
        under = seen.under if isinstance(seen, OrphanSeen) else None
        if seen.orphaned_at:
            trees.setdefault(under if under and under in background.processes else key, []).append(seen)
    for key, tree in trees.items():
        seen = background.processes[key]
        if seen.orphaned_at is None:
            continue
        pid, origin = seen.process.pid, roots.get(seen.session or "")
        summary = f"{seen.program} (pid {pid}) was left running by {origin.name if origin else 'an earlier session'}"
        if below := [member for member in tree if member is not seen]:
            # The top is often only a shell, and the largest says more of what this is.
            largest = max(below, key=lambda member: member.memory_bytes or 0).program
            summary += f", with {largest}" + (f" and {len(below) - 1} more" if len(below) > 1 else "")
        if ports := sorted({port for member in tree for port in member.ports}):
            summary += f", on port{'s' if len(ports) > 1 else ''} {listed([str(port) for port in ports])}"
        yield new_alert(
            AlertKind.ORPHAN_PROCESS,
            key,
            seen.orphaned_at,
            now,
            severity=Severity.WARNING,
            sessions=(origin.id,) if origin else (),
            subject=key,
            worktree=seen.worktree,
            summary=summary,
            advice=f"See what stopping it would do with `garrison orphans inspect {pid}`. "
            f"If it is meant to run, `garrison orphans keep {pid}`.",
        )


def _running(ids: Sequence[str], families: Sequence[Family]) -> Iterator[tuple[SessionState, Activity]]:
    for family in families:
        for member in family.members:
            if member.id in ids and (activity := family.activity(member)) is not Activity.ENDED:
                # An idle root will be prompted again; an idle subagent is done.
                is_done = activity is Activity.IDLE and member is not family.root
                if not is_done:
                    yield member, activity
