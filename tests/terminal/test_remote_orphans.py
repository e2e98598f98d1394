"""The reports of `garrison orphans --host NAME`."""

import re

import pytest

from garrison.terminal import orphans
from garrison.world.cleanup import (
    Candidate,
    Inspection,
    Leftover,
    Leftovers,
    Member,
    RecordedStop,
    Refusal,
    Stopped,
    StopReport,
)
from tests.support.worlds import T0

# The commands in a refusal's advice name their host before they get here: see tests/remote/test_cleanup.py.
REFUSAL = Refusal(pid=7, reason="vite is kept.", advice="Leave it running.")
REPORT = StopReport(stopped=(Stopped(pid=7, program="vite"),), survivors=(Member(pid=8, program="node"),))


def leftovers(worktree):
    unknown = dict.fromkeys(("parent_pid", "session", "session_name", "orphaned_at", "cpu_percent"))
    row = Leftover(pid=7, program="vite", vendor="claude", worktree=worktree, started_at=T0, **unknown)
    return Leftovers(now=T0, orphans=(row,), kept=(row,))


def inspection(worktree):
    vite = Candidate(pid=7, program="vite", vendor="claude", worktree=worktree)
    return Inspection(processes=(vite,), token="t0ken", expires_at=T0)


@pytest.mark.parametrize(
    ("view", "value", "commands"),
    [
        (orphans.leftovers, leftovers("/shop"), 2),
        (orphans.leftovers, Leftovers(now=T0, orphans=(), kept=()), 0),
        (orphans.inspection, inspection("/shop"), 1),
        (orphans.inspection, Inspection(refusals=(REFUSAL,)), 0),
        (orphans.stop, REPORT, 1),
        (orphans.stop, StopReport(refusals=(REFUSAL,)), 0),
        (orphans.stops, [RecordedStop(at=T0, inspected=inspection(None).processes, report=REPORT)], 1),
        (orphans.stops, [], 0),
    ],
)
def test_every_report_and_every_command_in_it_names_the_host(view, value, commands):
    text = view(value, host="build")
    assert " on build" in text
    assert re.findall(r"garrison orphans(.{0,13})", text) == [" --host build"] * commands
    assert text.replace(" on build", "").replace(" --host build", "") == view(value)


@pytest.mark.parametrize(("view", "value"), [(orphans.leftovers, leftovers), (orphans.inspection, inspection)])
def test_only_a_local_path_is_shortened(home, view, value):
    assert "~/shop" in view(value(f"{home}/shop"))
    assert "~" not in view(value(f"{home}/shop"), host="build")
