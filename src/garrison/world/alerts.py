"""What deserves a person's attention, in which words, and in which order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from garrison.world.background_alerts import downed_connectors, orphans
from garrison.world.family import Family
from garrison.world.leases import contests
from garrison.world.model import Alert
from garrison.world.observations import Duty
from garrison.world.raising import listed, new_alert
from garrison.world.relay import rotting_since
from garrison.world.state import SessionState, State
from garrison.world.terms import HANDOFF_FILE, Activity, AlertKind, Need, Outcome, Severity, Silence, Stage

_FILES_NAMED = 3
_NEEDS = {
    Need.QUESTION: "is waiting for your answer",
    Need.APPROVAL: "is waiting for your approval",
    Need.DIALOG: "has a dialog open",
}
_FAILURES = {
    Outcome.USAGE_LIMIT: ("hit a usage limit", "Wait for the limit to reset, then prompt it again."),
    Outcome.SIGN_IN_EXPIRED: ("has an expired or rejected sign-in", "Sign in again in its terminal."),
    Outcome.API_ERROR: ("stopped on an API error", "Read the error in its terminal, then prompt it again."),
}


def raise_alerts(state: State, families: Sequence[Family], now: datetime) -> list[Alert]:
    """Every alert, most urgent first, the silenced ones marked as such."""
    alerts = list(_contested(families, now))
    alerts += [*downed_connectors(state.background, families, now), *orphans(state.background, families, now)]
    for family in families:
        if family.root.worker:
            alerts += _worker(family.root, family.root.worker, now)
            continue
        alerts += [*_waiting(family, now), *_turn_ended(family, now)]
        if not family.root.ended:
            alerts += _context(family, now)
    return sorted((_with_silence(alert, state, now) for alert in alerts), key=urgency)


def urgency(alert: Alert) -> tuple[int, int, datetime, str]:
    # By age alone, last week's orphans would bury a session that waits.
    group = 0 if alert.kind is AlertKind.WORKTREE_CONTESTED else 1 if alert.subject is None else 2
    return list(Severity).index(alert.severity), group, alert.since, alert.id


def _about(session: SessionState, kind: AlertKind, since: datetime, now: datetime, **details: Any) -> Alert:
    worktree = session.location.worktree if session.location else None
    return new_alert(kind, session.id, since, now, **{"sessions": (session.id,), "worktree": worktree, **details})


def _contested(families: Sequence[Family], now: datetime) -> Iterator[Alert]:
    roots = {family.root.id: family for family in families}
    for contest in contests(
        (lease for family in families for lease in family.leases()),
        now,
        ended={root for root, family in roots.items() if family.root.ended},
        mid_turn=lambda root, moment: roots[root].was_mid_turn(moment),
    ):
        names = [roots[root].root.name for root in contest.sessions]
        files = [file.removeprefix(f"{contest.worktree}/") for file in contest.shared_files]
        if len(files) > _FILES_NAMED:
            files[_FILES_NAMED:] = [f"{len(files) - _FILES_NAMED} more"]
        summary = f"{listed(names)} are editing the same worktree"
        if files:
            summary += f", and {'both' if len(names) == 2 else 'more than one'} touched {listed(files)}"
        severity = Severity.CRITICAL if contest.holder_was_mid_turn else Severity.WARNING
        yield new_alert(
            AlertKind.WORKTREE_CONTESTED,
            # Silencing a warning must not hide the collision that follows it, nor one between others.
            f"{contest.worktree} {severity} {sorted(contest.sessions)}",
            contest.since,
            now,
            severity=severity,
            sessions=contest.sessions,
            worktree=contest.worktree,
            files=contest.shared_files,
            summary=summary,
            advice="Stop one of them, or give it a checkout of its own with `garrison worktree new`."
            if contest.holder_was_mid_turn
            else "The earlier turn had finished. Commit its work before the two get mixed up.",
        )


def _waiting(family: Family, now: datetime) -> Iterator[Alert]:
    root = family.root
    if wait := family.wait(root):
        subagent = None if wait.asker is root else wait.asker
        who = f"{root.name}'s subagent {subagent.name}" if subagent else root.name
        yield _about(
            root,
            AlertKind.AWAITING_INPUT,
            wait.since,
            now,
            severity=Severity.WARNING,
            sessions=(root.id, subagent.id) if subagent else (root.id,),
            subagent=subagent.id if subagent else None,
            reason=wait.need,
            summary=f"{who} {_NEEDS[wait.need]}",
            advice=f"Answer in {root.name}'s terminal.",
        )


def _turn_ended(family: Family, now: datetime) -> Iterator[Alert]:
    root = family.root
    if not root.turns or (ended_at := root.turns[-1].ended_at) is None:
        return
    outcome, activity = root.turns[-1].outcome, family.activity(root)
    # A headless run exits when it fails, and its failure is still news.
    if outcome in _FAILURES and activity in (Activity.IDLE, Activity.ENDED):
        what, advice = _FAILURES[outcome]
        exited = activity is Activity.ENDED
        yield _about(
            root,
            AlertKind.AGENT_FAILED,
            ended_at,
            now,
            severity=Severity.NOTICE if exited else Severity.WARNING,
            reason=outcome,
            summary=f"{root.name} {what}{' and has exited' if exited else ''}",
            advice="Deal with the cause, then start it again." if exited else advice,
        )
    elif outcome is Outcome.FINISHED and activity is Activity.IDLE:
        yield _about(
            root,
            AlertKind.TURN_FINISHED,
            ended_at,
            now,
            severity=Severity.NOTICE,
            summary=f"{root.name} finished its turn",
            advice="Look at the result, or give it the next task.",
        )


def _context(family: Family, now: datetime) -> Iterator[Alert]:
    for member in family.members:
        is_root = member is family.root
        fill = _fill(member)
        # A finished subagent's context is spent, and no subagent can hand off.
        if (since := rotting_since(member, now)) and (is_root or family.activity(member) is not Activity.IDLE):
            yield _about(
                member,
                AlertKind.CONTEXT_ROT,
                since,
                now,
                severity=Severity.CRITICAL,
                summary=f"{member.name}'s context is rotting: {fill}",
                advice=f"Have it write {HANDOFF_FILE} now, and go on in a fresh session."
                if is_root
                else f"Stop it from {family.root.name}'s terminal, and split its task.",
            )
        elif is_root and member.band_since and member.stage(now) is Stage.HANDOFF:
            yield _about(
                member,
                AlertKind.HANDOFF_DUE,
                member.band_since,
                now,
                severity=Severity.WARNING,
                summary=f"{member.name} should hand off soon: {fill}",
                advice=f"Have it finish this step and write {HANDOFF_FILE}.",
            )


def _worker(session: SessionState, duty: Duty, now: datetime) -> Iterator[Alert]:
    """Nobody prompts a worker, answers it or has it hand off: its sprint sees to all that."""
    who = f"{session.name}, {duty.role} of {duty.sprint},"
    if duty.failed_at:
        yield _about(
            session,
            AlertKind.AGENT_FAILED,
            duty.failed_at,
            now,
            severity=Severity.NOTICE,
            summary=f"{who} has failed",
            advice=f"See why with `garrison sprint status {duty.sprint}`.",
        )
    elif not duty.ended and (since := rotting_since(session, now)):
        yield _about(
            session,
            AlertKind.CONTEXT_ROT,
            since,
            now,
            severity=Severity.CRITICAL,
            summary=f"{who} has a rotting context: {_fill(session)}",
            advice=f"Stop it with `garrison sprint cancel {duty.sprint}`, and split its task.",
        )


def _fill(session: SessionState) -> str:
    return f"{(session.context_tokens or 0):,} tokens against a goal of {session.goal_tokens:,}"


def _with_silence(alert: Alert, state: State, now: datetime) -> Alert:
    if alert.kind in state.settings.muted_alerts:
        return replace(alert, silence=Silence.MUTED)
    silenced = state.silences.get(alert.id)
    if silenced is None:
        return alert
    over = silenced.until is not None and now >= silenced.until
    happened_again = silenced.silence is Silence.SEEN and alert.since > silenced.at
    return alert if over or happened_again else replace(alert, silence=silenced.silence, snoozed_until=silenced.until)
