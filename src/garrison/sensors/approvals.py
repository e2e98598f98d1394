"""Which of the approvals that a session's hooks asked for are still open.

Few vendors have a hook for the answer. So an approval also ends with its call, with its turn, or when its command's
process appears. A refusal shows only in the transcript, which `world.family` holds these against.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from sqlite3 import Connection
from typing import NamedTuple

from garrison.ledger.events import StoredEvent, latest_events
from garrison.processes.tree import system
from garrison.vendors.contract import Processes
from garrison.vendors.hooking import Moment
from garrison.vendors.marks import PREFIXES, is_command
from garrison.world.observations import Approval, Process
from garrison.world.terms import Need, ToolKind

_MAX_ASKS = 20
_MAX_LATER = 200
# A process's start is rounded down to a clock tick.
_START_SLACK_S = 0.02


class Ask(NamedTuple):
    event: StoredEvent
    # How many other commands have begun since, and may be running. None if no process can be the answer.
    rivals: int | None

    def approval(self, now: datetime) -> Approval:
        details = self.event.details
        need = Need.QUESTION if details.tool is ToolKind.ASK else Need.APPROVAL
        return Approval(min(datetime.fromtimestamp(self.event.at, UTC), now), need, details.agent)


def open_asks(connection: Connection, session: str) -> list[Ask]:
    """Judged anew from the events' own times, so their order of arrival does not matter."""
    asks = latest_events(connection, session, Moment.APPROVAL_ASKED, _MAX_ASKS)

    def later(moment: Moment) -> list[StoredEvent]:
        return latest_events(connection, session, moment, _MAX_LATER, since=asks[0].at) if asks else []

    for moment in (Moment.SESSION_END, Moment.TURN_END, Moment.SUBAGENT_END):
        for end in later(moment):
            # A subagent that is not named may be one of several.
            if moment is not Moment.SUBAGENT_END or end.details.agent:
                asks = [a for a in asks if not (_follows(end, a) or (moment is Moment.SESSION_END and a.at <= end.at))]
    answers, ended, begun = later(Moment.APPROVAL_ANSWERED), later(Moment.AFTER_TOOL), later(Moment.BEFORE_TOOL)
    accounted_for = {event.details.tag for event in (*asks, *ended)}
    for event in sorted(answers + ended, key=lambda event: event.at):
        if answered := next((ask for ask in asks if _answers(event, ask)), None):
            asks.remove(answered)
    running = [
        event.at
        for event in begun
        if event.details.tool is ToolKind.SHELL and not event.details.outcome and event.details.tag not in accounted_for
    ]
    # Where the vendor tells of answers, a new process may be that of a command which was approved a moment ago.
    return [
        Ask(ask, sum(at > ask.at for at in running) if ask.details.tool is ToolKind.SHELL and not answers else None)
        for ask in asks
    ]


def started_commands(asks: Sequence[Ask], agent: Process, processes: Processes) -> dict[int, Process]:
    """The process of each ask's command, if it has appeared, by the ask's id. A process answers only one."""
    since, vendor = asks[0].event.at - _START_SLACK_S, asks[0].event.vendor
    commands = {
        child: child.started_at.timestamp()
        for child in processes.children(agent)
        if child.started_at and child.started_at.timestamp() >= since
        if is_command(vendor, system.variables(child.pid, PREFIXES))
    }
    started: dict[int, Process] = {}
    for ask in asks:
        new = [c for c, at in commands.items() if at >= ask.event.at - _START_SLACK_S and c not in started.values()]
        if ask.rivals is not None and len(new) > ask.rivals:
            started[ask.event.id] = min(new, key=commands.__getitem__)
    return started


def _follows(event: StoredEvent, ask: StoredEvent) -> bool:
    return event.at >= ask.at and event.details.agent == ask.details.agent


def _answers(event: StoredEvent, ask: StoredEvent) -> bool:
    said, asked = event.details, ask.details
    if not _follows(event, ask):
        return False
    if said.call and asked.call:
        return said.call == asked.call
    if event.kind == Moment.APPROVAL_ANSWERED:
        return True
    return said.tool == asked.tool and (said.tag == asked.tag or asked.tool not in (ToolKind.SHELL, ToolKind.EDIT))
