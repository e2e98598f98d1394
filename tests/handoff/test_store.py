import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from garrison.handoff.api import Handoffs, State
from garrison.ledger.work import WorkStore
from tests.handoff.shop import brief, refusal, report

# It waits for a line, so that all writers start at once.
WRITER = """
import sys
from garrison.handoff.api import Handoffs, UserError
name, shared = sys.argv[1:]
handoffs = Handoffs()
print(flush=True)
input()
for number in range(4):
    id = handoffs.brief({"agent": f"{name}-{number}", "task": "Look.", "scope": ["src"], "output_format": "Text."}).id
    print(id, handoffs.submit(id, {"status": "complete", "summary": f"{name}-{number}"}).marker)
try:
    shared and handoffs.submit(shared, {"status": "complete", "summary": name})
except UserError as error:
    assert "immutable" in error.message
"""
KILLED_MIDWAY = """
import os, sys
from garrison.handoff import stops
from garrison.handoff.api import Handoffs
stops.stop_if_stuck = lambda *_: os.kill(os.getpid(), 9)
Handoffs().submit(sys.argv[1], {"status": "complete", "summary": "Never stored."})
"""


@pytest.fixture
def path():
    return WorkStore().path


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def race(spawn, shop, shared):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": shop}
    writers = [spawn(sys.executable, "-c", WRITER, f"w{number}", shared, **pipes) for number in range(6)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        print(file=writer.stdin, flush=True)
    lines = [line for writer in writers for line in writer.communicate(timeout=120)[0].splitlines()]
    assert [writer.returncode for writer in writers] == [0] * 6
    return dict(line.split(" ", 1) for line in lines)


def test_writers_that_race_to_make_the_store_lose_nothing(handoffs, shop, spawn, path):
    assert not path.exists()
    markers = race(spawn, shop, "")
    assert len(markers) == 24
    for id, marker in markers.items():
        assert handoffs.check_marker(id, marker).valid
        assert [each.report.summary for each in handoffs.reports(id)] == [handoffs.assignment(id).brief.agent]
    assert [len(status.assignments) for status in handoffs.wave_status()] == [24]


@pytest.mark.usefixtures("engine")
def test_of_writers_that_race_for_one_assignment_one_counts_and_all_are_kept(handoffs, shop, spawn):
    id = handoffs.brief(brief()).id
    race(spawn, shop, id)
    reports = handoffs.reports(id)
    assert sorted(each.report.summary for each in reports) == [f"w{number}" for number in range(6)]
    assert [each.id for each in reports if not each.late] == [handoffs.assignment(id).report]


@pytest.mark.usefixtures("engine")
def test_a_writer_killed_in_its_transaction_leaves_nothing_half_done(handoffs, shop):
    id = handoffs.brief(brief()).id
    assert subprocess.run([sys.executable, "-c", KILLED_MIDWAY, id], cwd=shop).returncode == -9
    assert (handoffs.assignment(id).state, handoffs.reports(id), handoffs.artifacts()) == (State.OPEN, [], [])
    assert handoffs.submit(id, report()).late is None


@pytest.mark.usefixtures("sqlite_only")
def test_a_store_of_version_1_opens_whole(repo, path):
    shutil.copy(Path(__file__).with_name("work-1.db"), path)
    for table in ("wave", "assignment", "report", "artifact", "artifact_text", "receipt"):
        sql(path, f"UPDATE {table} SET repository = '{repo / '.git'}'")
    handoffs = Handoffs(repo)
    stopped, merged = handoffs.wave_status(closed=True)
    assert [(each.wave, each.state) for each in (stopped, merged)] == [("search", "stopped"), ("first", "merged")]
    assert (stopped.signals[0].kind, len(stopped.constraints)) == ("agent_tennis", 1)
    assert [member.state for member in merged.assignments] == ["superseded", "reported", "cancelled"]
    for member in (*stopped.assignments, *merged.assignments):
        for each in handoffs.reports(member.assignment):
            assert handoffs.check_marker(member.assignment, each.marker).valid
    exported = list(handoffs.export_artifacts())
    assert {each["kind"] for each in exported} == {"text", "report", "debug_log", "escape_note", "merge"}
    assert [len(each["text"]) for each in exported] == [each["chars"] for each in exported]
    assert handoffs.check_gate(live=True).receipt.command[0] == "sh"


@pytest.mark.usefixtures("sqlite_only")
def test_the_store_is_private_and_in_wal_mode(handoffs, path):
    handoffs.brief(brief())
    assert path.stat().st_mode & 0o777 == 0o600
    assert (sql(path, "PRAGMA journal_mode"), sql(path, "PRAGMA user_version")) == ([("wal",)], [(4,)])


@pytest.mark.parametrize(
    ("harm", "named"),
    [
        (lambda path: sql(path, "PRAGMA user_version = 99"), "written by a newer Garrison"),
        (lambda path: path.write_bytes(b"not a database" * 100), "file is not a database"),
        (lambda path: path.write_bytes(path.read_bytes()[:8_192]), "malformed"),
        (lambda path: sql(path, "UPDATE assignment SET body = '{}'"), "missing required field"),
    ],
)
@pytest.mark.usefixtures("sqlite_only")
def test_a_newer_or_damaged_store_is_refused_and_left_untouched(handoffs, path, harm, named):
    id = handoffs.brief(brief()).id
    harm(path)
    before = path.read_bytes()
    for message in (refusal(handoffs.brief, brief()), refusal(handoffs.submit, id, report())):
        assert str(path) in message
        assert named in message
    assert path.read_bytes() == before


@pytest.mark.usefixtures("sqlite_only")
def test_a_store_that_cannot_take_a_receipt_runs_no_command(handoffs, shop, path):
    path.mkdir()
    assert "cannot be used" in refusal(handoffs.run_gate, ["touch", "ran"])
    assert not (shop / "ran").exists()
