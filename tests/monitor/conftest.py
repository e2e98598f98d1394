from datetime import UTC, datetime, timedelta

import pytest

from garrison.monitor.live import Monitor
from garrison.monitor.settings import user_settings
from garrison.vendors.reading import finder, log


@pytest.fixture
def watch(monkeypatch):
    """Start a monitor, and get a function that polls it for the World. Each poll does a full survey."""
    monkeypatch.setattr(log, "SETTLE_S", 0)
    monkeypatch.setattr(finder, "SWEEP_AT_MOST_EVERY_S", 0)
    monkeypatch.setattr(finder, "SWEEP_SHARE_OF_CORE", float("inf"))
    for name in ("transcripts.SURVEY_EVERY", "transcripts.RETRY_AFTER", "stored._LOOK_EVERY"):
        monkeypatch.setattr(f"garrison.sensors.{name}", timedelta(0))
    monkeypatch.setattr("garrison.sensors.worktrees.REFRESH_S", 0)
    monitors = []

    def watch():
        monitor = Monitor(user_settings())
        monitors.append(monitor)

        def look(**later):
            now = datetime.now(UTC) + timedelta(**later)
            monitor.poll(now)
            return monitor.world(now)

        return look

    yield watch
    for monitor in monitors:
        monitor.__exit__()
