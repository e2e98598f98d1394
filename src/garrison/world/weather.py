"""The weather: the state of the machine now, in one word. Old trouble on a quiet session does not count."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from garrison.world.model import Alert, Session
from garrison.world.terms import Activity, Severity, Weather

STALE_AFTER = timedelta(seconds=15)
DORMANT_AFTER = timedelta(minutes=10)


def is_stale(read_at: datetime | None, now: datetime) -> bool:
    return read_at is not None and now - read_at > STALE_AFTER


def weather(sessions: Sequence[Session], alerts: Sequence[Alert], read_at: datetime | None, now: datetime) -> Weather:
    if is_stale(read_at, now):
        return Weather.FOG
    awake = {session.id for session in sessions if _is_awake(session, now)}
    working = {session.id for session in sessions if session.activity is Activity.WORKING}
    current = [a for a in alerts if a.severity is not Severity.NOTICE and awake.intersection(a.sessions)]
    if any(alert.severity is Severity.CRITICAL and working.intersection(alert.sessions) for alert in current):
        return Weather.THUNDERSTORM
    if current:
        return Weather.RAIN
    return Weather.CLEAR if awake else Weather.SNOW


def _is_awake(session: Session, now: datetime) -> bool:
    if session.activity is Activity.IDLE:
        return now - session.last_record_at < DORMANT_AFTER
    return session.activity is not Activity.ENDED
