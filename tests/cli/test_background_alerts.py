"""Alerts with no session, through the commands. No sensor reports their causes, so the test does."""

import json
from datetime import UTC, datetime
from itertools import chain

import pytest
from click.testing import CliRunner

from garrison.cli.main import garrison
from garrison.sensors.worktrees import WorktreeSensor
from garrison.world import observations as o
from garrison.world.terms import ConnectorState, Evidence


@pytest.fixture(autouse=True)
def trouble(monkeypatch):
    at, poll = datetime.now(UTC), WorktreeSensor.poll
    facts = [
        o.ProcessSeen(o.Process(40, "1"), "[red]vite\x1b[2J", at, orphaned_at=at),
        o.ConnectorSeen("c", at, "github", "claude", ConnectorState.DOWN, Evidence.EXITED),
    ]
    monkeypatch.setattr(WorktreeSensor, "poll", lambda sensor, now: chain(poll(sensor, now), facts))


def run(*arguments):
    result = CliRunner().invoke(garrison, arguments, catch_exceptions=False)
    assert result.exit_code == 0
    return result.output


def test_status_reports_them():
    report = run("status")
    assert report.startswith("2 need you  (weather: snow)")
    assert "[red]vite\\x1b[2J (pid 40) was left running by an earlier session" in report
    assert "The github connector is down: its process has exited" in report


@pytest.mark.parametrize("verb", ["seen", "snooze", "mute"])
def test_they_can_be_silenced_and_restored(verb):
    def ids(key):
        return [alert["id"] for alert in json.loads(run("status", "--json"))[key]]

    first, second = ids("alerts")
    run("alert", verb, first)
    run("alert", verb, second)
    assert (ids("alerts"), ids("silenced_alerts")) == ([], [first, second])
    run("alert", "restore", second)
    assert ids("alerts") == [second]
