"""Which alerts the user is to be told of now. Pure: the time is the World's.

An alert's id says what it is about, not which time it happened: every wait of one session has one id. Its `since`
is no better alone, for that moves while a contest goes on and at each flap of a connector. So there are two sorts:

- An *event* (a wait, the end of a turn) happens again when its `since` moves on. If that is hard on the heels of the
  last one, it must stand for SETTLE before it is told: a flap never does, and a wait that is left alone is not lost.
- A *condition* (all the rest) happens again only once it has been away for CLEARED_AFTER.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from garrison.base.config import Settings
from garrison.world.model import Alert, World
from garrison.world.terms import AlertKind, Link, Severity

SETTLE = timedelta(minutes=1)
CLEARED_AFTER = timedelta(minutes=10)
# No more than BURST notifications in any BURST_WINDOW. The last one takes all the alerts that are left.
BURST = 4
BURST_WINDOW = timedelta(seconds=30)
# Of the alerts that have gone.
REMEMBERED = 500

_EVENTS = (AlertKind.AWAITING_INPUT, AlertKind.TURN_FINISHED, AlertKind.AGENT_FAILED)
# A transcript and a status file put slightly different times on one wait.
_SAME_MOMENT = timedelta(seconds=2)


class Known(NamedTuple):
    alert: Alert
    # None once there is nothing more to tell.
    due_at: datetime | None
    gone_at: datetime | None = None
    # Whether it came back hard on the heels of one that the user knows of.
    is_echo: bool = False


class Memory(NamedTuple):
    started_at: datetime | None = None
    known: Mapping[str, Known] = {}
    sent_at: tuple[datetime, ...] = ()


class Decision(NamedTuple):
    memory: Memory
    # A notification for each group, most urgent first.
    due: tuple[tuple[Alert, ...], ...]
    # When to decide again, should nothing happen before.
    next_at: datetime | None


def decide(memory: Memory, world: World, settings: Settings) -> Decision:
    now = world.now
    # min(), since the clock can be set back.
    started_at = min(memory.started_at or now, now)
    known = {}
    for alert in (*world.alerts, *world.silenced_alerts):
        before = memory.known.get(alert.id)
        # A slow sensor can bring an old alert after the first World.
        is_old = memory.started_at is None or (before is None and alert.since < started_at)
        is_wanted = settings.notify_kinds is None or alert.kind in settings.notify_kinds
        if is_old or not is_wanted or _is_covered(alert, memory, now):
            known[alert.id] = Known(alert, None)
        else:
            delay = timedelta(seconds=settings.notify_delays_s.get(alert.kind, settings.notify_delay_s))
            known[alert.id] = _followed(alert, before, delay, now)

    sent_at = tuple(at for at in memory.sent_at if at <= now < at + BURST_WINDOW)
    ripe = [alert for alert in world.alerts if (at := known[alert.id].due_at) and at <= now]
    due = _grouped(ripe, BURST - len(sent_at))
    known |= {alert.id: Known(alert, None) for group in due for alert in group}
    sent_at += (now,) * len(due)

    next_at = min((at for alert in world.alerts if (at := known[alert.id].due_at)), default=None)
    if next_at and len(sent_at) == BURST:
        next_at = max(next_at, sent_at[0] + BURST_WINDOW)
    # What a host that is not heard had raised is out of sight, and has not gone.
    unheard = {host.name for host in world.hosts if host.link is not Link.CONNECTED}
    known |= {key: old for key, old in memory.known.items() if old.alert.host in unheard and not old.gone_at}
    gone = [old._replace(gone_at=old.gone_at or now) for key, old in memory.known.items() if key not in known]
    # Those that are there come first in the memory, so the rest are in order of having left, the latest first.
    known |= {old.alert.id: old for old in gone[:REMEMBERED]}
    return Decision(Memory(started_at, known, sent_at), due, next_at)


def _followed(alert: Alert, before: Known | None, delay: timedelta, now: datetime) -> Known:
    if before is None:
        return Known(alert, now + delay)
    is_told, away = before.due_at is None, now - (before.gone_at or now)
    if alert.since <= before.alert.since + _SAME_MOMENT and (is_told or before.gone_at is None):
        return before._replace(alert=alert, gone_at=None)
    if alert.kind in _EVENTS:
        is_echo = away < SETTLE and (is_told or before.is_echo)
        return Known(alert, now + (max(delay, SETTLE) if is_echo else delay), is_echo=is_echo)
    is_same = before.gone_at is None or (is_told and away < CLEARED_AFTER)
    return Known(alert, before.due_at if is_same else now + delay)


def _is_covered(alert: Alert, memory: Memory, now: datetime) -> bool:
    """A contest gets a new id when it cools down or a session leaves it, and neither is news."""
    rank = list(Severity).index
    return alert.kind is AlertKind.WORKTREE_CONTESTED and any(
        (old.alert.kind, old.alert.worktree) == (alert.kind, alert.worktree)
        and old.due_at is None
        and now - (old.gone_at or now) < CLEARED_AFTER
        and set(alert.sessions) <= set(old.alert.sessions)
        and rank(alert.severity) >= rank(old.alert.severity)
        for old in memory.known.values()
    )


def _grouped(alerts: list[Alert], room: int) -> tuple[tuple[Alert, ...], ...]:
    if room == 0:
        return ()
    groups = [*((alert,) for alert in alerts[: room - 1]), tuple(alerts[room - 1 :])]
    return tuple(group for group in groups if group)
