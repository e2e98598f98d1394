"""Short ways to get at a World."""

from datetime import UTC, datetime, timedelta

from garrison.base.config import Settings
from garrison.monitor.replay import replay

T0 = datetime(2026, 3, 1, 9, tzinfo=UTC)


def minutes(count):
    return T0 + timedelta(minutes=count)


def replayed(home, at=None):
    return replay(home, at or minutes(1), Settings())


def find(world, writer):
    return next(session for session in world.sessions if session.id == writer.id)


def kinds(world):
    return [alert.kind for alert in world.alerts]


def sensor(world, name):
    return next(sensor for sensor in world.sensors if sensor.name == name)
