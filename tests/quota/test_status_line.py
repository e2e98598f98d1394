"""The installed status line under real shells, and what it records."""

import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from garrison.base.config import Settings
from garrison.base.errors import UserError
from garrison.guard.doctor.checkup import examine
from garrison.guard.install import install, uninstall
from garrison.sensors.quota import read_quotas
from garrison.vendors.claude.quota_record import record, record_file
from tests.support.full_disk import no_room
from tests.support.running import eventually, garrison
from tests.support.writers.base import SECRET
from tests.support.writers.claude import Claude

NOW = datetime.now(UTC).replace(microsecond=0)
RESET = int(NOW.timestamp()) + 3600
MINE = """cat; echo "it's $0" >&2; exit 3 # a comment"""


@pytest.fixture
def settings(home):
    (home / ".claude").mkdir()
    return home / ".claude/settings.json"


def set_up(home, *extras):
    return install(["claude"], home=home, environ=os.environ, extras=extras)


def take_down(home):
    uninstall(["claude"], home=home, environ=os.environ)


def with_line(command):
    return json.dumps({"statusLine": {"type": "command", "command": command, "padding": 2}}, indent=4)


def line(settings):
    return json.loads(settings.read_text()).get("statusLine")


def replied(home, minutes_ago):
    session = Claude(home, home, start=NOW - timedelta(minutes=minutes_ago))
    session.prompt()
    session.finish()
    return session


def payload(session, **percents):
    limits = {name: {"used_percentage": used, "resets_at": RESET, "note": SECRET} for name, used in percents.items()}
    return {"transcript_path": str(session.path), "session_name": SECRET, "rate_limits": limits}


def figures():
    quotas = read_quotas(Settings(), NOW)
    return [(q.window_minutes, q.used_percent, round((NOW - q.read_at).total_seconds() / 60)) for q in quotas]


def run(shell, command, data):
    done = subprocess.run([shell, "-c", command], input=data, capture_output=True, timeout=20)
    return done.stdout, done.stderr, done.returncode


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_users_line_runs_as_before_whatever_becomes_of_garrison(home, settings, shell):
    settings.write_text(with_line(MINE))
    set_up(home, "quota")
    data = json.dumps({**payload(replied(home, 5), five_hour=29), "cwd": "é %s \\ $(x)"}, ensure_ascii=False).encode()
    command, launcher = line(settings)["command"], home / ".claude/garrison/run"
    for given in (data + b"\n", data, b"", b"garbage" * 30_000):
        assert run(shell, command, given) == (given, f"it's {shell}\n".encode(), 3)
    eventually(lambda: figures() == [(300, 29, 5)])
    os.mkfifo(hold := home / "hold")
    launcher.write_text("#!/bin/sh\necho noise; echo noise >&2; read _ <~/hold; exit 1\n")
    assert run(shell, command, data) == run(shell, MINE, data)
    hold.write_text("\n")
    shutil.rmtree(launcher.parent)
    assert run(shell, command, data) == run(shell, MINE, data)


@pytest.mark.parametrize("before", [with_line(MINE), with_line(""), '{"model": "opus"}\n'])
def test_it_is_opt_in_installs_once_and_leaves_no_trace(home, settings, before):
    settings.write_text(before)
    set_up(home)
    assert line(settings) == json.loads(before).get("statusLine")
    set_up(home, "quota")
    assert line(settings)["type"] == "command"
    assert "record-quota" in line(settings)["command"]
    assert set_up(home, "quota").changes == set_up(home).changes == []
    take_down(home)
    assert settings.read_text() == before


def test_with_no_line_of_the_users_it_shows_nothing(home, settings):
    set_up(home, "quota")
    assert run("sh", line(settings)["command"], b"{}") == (b"", b"", 0)


@pytest.mark.parametrize(("before", "old"), [(with_line("echo old"), "echo old"), ("{}", "cat >/dev/null\\n")])
@pytest.mark.parametrize("has_receipt", [True, False])
def test_a_command_that_was_edited_in_place_comes_back_as_edited(home, settings, before, old, has_receipt):
    settings.write_text(before)
    set_up(home, "quota")
    settings.write_text(settings.read_text().replace(old, "echo new" + "\\n" * old.endswith("\\n")))
    assert set_up(home).changes == []
    if not has_receipt:
        shutil.rmtree(home / ".claude/garrison")
    take_down(home)
    assert (line(settings)["type"], line(settings)["command"]) == ("command", "echo new")


def test_a_wrapper_round_ours_is_left_alone(home, settings):
    set_up(home, "quota")
    wrapper = f"({line(settings)['command']}) | head -1"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | json.loads(with_line(wrapper))))
    assert set_up(home).changes == []
    take_down(home)
    assert line(settings)["command"] == wrapper


def test_a_line_of_the_wrong_shape_is_refused_only_if_it_is_asked_for(home, settings, repo):
    settings.write_text('{"statusLine": "mine"}')
    set_up(home)
    with pytest.raises(UserError, match="statusLine"):
        set_up(home, "quota")
    assert garrison("install", "claude", "--with", "quota", "-d", str(repo), "--yes").returncode == 2


def test_doctor_knows_when_it_is_missing_hidden_or_replaced(home, settings, repo):
    def state():
        report = examine(["claude"], repo)
        return report.vendors[0].quota.state, [finding.cause for finding in (*report.problems, *report.warnings)]

    set_up(home)
    assert state() == ("not_installed", [])
    set_up(home, "quota")
    (repo / ".claude").mkdir()
    (theirs := repo / ".claude/settings.json").write_text(with_line("echo project"))
    assert state() == ("on", [f"statusLine in {theirs} replaces yours, so sessions here record no quota."])
    settings.write_text(json.dumps(json.loads(settings.read_text()) | json.loads(with_line("echo other"))))
    assert state() == ("broken", ["Missing: ~/.claude/settings.json: statusLine.command."])
    set_up(home)
    take_down(home)
    assert line(settings)["command"] == "echo other"


def test_an_idle_sessions_redraw_neither_replaces_nor_freshens_a_reading(home):
    idle, busy = replied(home, 50), replied(home, 10)
    record(payload(idle, five_hour=10, seven_day=40))
    record(payload(busy, five_hour=28.999999999999996))
    idle.wait(minutes=49)
    idle.prompt()
    record(payload(idle, five_hour=10, seven_day=40))
    assert figures() == [(300, 29, 10), (10_080, 40, 50)]

    child = idle.subagent()
    child.prompt()
    child.finish()
    record(payload(idle, five_hour=35, seven_day=41))
    assert figures() == [(300, 35, 1), (10_080, 41, 1)]


def test_only_sound_numbers_are_kept_and_a_damaged_record_is_replaced(home):
    session, path = replied(home, 5), Path(record_file(str(home / ".claude")))
    for bad in (-1, "5", True, None, float("nan"), 1e300):
        record(payload(session, five_hour=bad, **{SECRET: 5}))
    record(payload(session, five_hour=5) | {"transcript_path": None})
    assert not path.exists()
    path.parent.mkdir()
    path.write_text('{"five_hour": {"used_percentage": 1, "resets_at": 1e99')
    assert figures() == []
    record(payload(session, five_hour=5, **{SECRET: 5}))
    assert figures() == [(300, 5, 5)]
    assert SECRET not in path.read_text()


def test_the_recorder_imports_little(home):
    data = json.dumps(payload(replied(home, 5), five_hour=5))
    command = [sys.executable, "-X", "importtime", "-m", "garrison", "record-quota", "claude"]
    imports = subprocess.run(command, input=data, capture_output=True, text=True, check=True).stderr
    ours = {line.rpartition("|")[2].strip() for line in imports.partition("| garrison\n")[2].splitlines()}
    assert "garrison.vendors.claude.quota_record" in ours
    assert not ours & {"click", "msgspec", "dataclasses", "json", "pathlib", "typing"}


def test_a_full_disk_leaves_the_last_reading(home):
    record(payload(replied(home, 10), five_hour=20))
    newer = payload(replied(home, 5), five_hour=30)
    with pytest.raises(OSError, match="too large"), no_room():
        record(newer)
    assert figures() == [(300, 20, 10)]
    record(newer)
    assert figures() == [(300, 30, 5)]
