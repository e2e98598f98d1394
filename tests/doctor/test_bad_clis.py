"""`--live` with a program that is no working CLI. The real ones are in tests/live."""

import json
import os
import signal
import subprocess

import psutil
import pytest

from tests.support.running import COMMAND, eventually, garrison


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def fake_claude(tmp_path, monkeypatch):
    def write(script):
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/claude").write_text(script)
        (tmp_path / "bin/claude").chmod(0o755)

    monkeypatch.setenv("PATH", f"{tmp_path}/bin:/usr/bin:/bin")
    return write


@pytest.fixture
def hanging(fake_claude, tmp_path):
    """It ignores TERM, and has a child. Gives a function that waits for their pids."""
    pids = tmp_path / "pids"
    fake_claude(f"#!/bin/sh\ntrap '' TERM\nsleep 600 &\necho Signing in\necho $$ $! >'{pids}'\nwait\n")
    return lambda: list(map(int, eventually(lambda: pids.exists() and pids.read_text(), 60).split()))


def stopped(*flags):
    done = garrison("doctor", "claude", "--live", "--json", *flags)
    report = json.loads(done.stdout)
    assert done.returncode == 1
    assert "claude: a first session" in done.stderr
    assert {check["outcome"] for check in report["vendors"][0]["live"]} == {"not_run"}
    (problem,) = report["problems"]
    return problem["cause"]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("#!/bin/sh\nprintf '\\033[1mNo such flag' >&2; exit 7", 'exit code 7. Its last words: "No such flag"'),
        ("#!/bin/sh\n", "ended too early, with exit code 0."),
        ("#!/no/such/interpreter\n", "could not be started"),
    ],
)
def test_a_cli_that_fails_is_a_finding_with_its_reason(fake_claude, scratch, script, said):
    fake_claude(script)
    assert said in stopped()
    assert not os.listdir(scratch)


def test_the_cli_gets_nothing_of_the_users_but_path(fake_claude, scratch, home, tmp_path, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "HTTPS_PROXY"):
        monkeypatch.setenv(name, str(home / "sesame"))
    fake_claude(f"#!/bin/sh\nenv >'{tmp_path}/env'\n")
    stopped()
    given = (tmp_path / "env").read_text()
    assert f"\nHOME={scratch.resolve()}/" in f"\n{given}"
    assert str(home) not in given
    assert (os.listdir(home), os.listdir(home.parent / "garrison")) == ([], ["config.toml"])


def test_a_cli_that_hangs_is_stopped_with_its_children(hanging, scratch):
    assert 'claude hung, and was stopped after 1 s. Its last words: "Signing in"' in stopped("--timeout", "1")
    assert not any(map(psutil.pid_exists, hanging()))
    assert not os.listdir(scratch)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_nothing(hanging, scratch, spawn, number):
    doctor = spawn(*COMMAND, "doctor", "claude", "--live", stderr=subprocess.PIPE, text=True)
    pids = hanging()
    doctor.send_signal(number)
    assert "Traceback" not in doctor.communicate(timeout=30)[1]
    assert doctor.returncode == 128 + number
    assert not any(map(psutil.pid_exists, pids))
    assert not os.listdir(scratch)


def test_a_cli_that_is_not_on_path_fails_only_if_it_was_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    named, unnamed = garrison("doctor", "vibe", "--live"), garrison("doctor", "--live")
    assert (named.returncode, unnamed.returncode) == (1, 0)
    assert "not on PATH" in named.stdout


def test_a_missing_git_is_not_blamed_on_the_cli(fake_claude, tmp_path, monkeypatch):
    fake_claude("#!/bin/sh\n")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    (problem,) = json.loads(garrison("doctor", "claude", "--live", "--json").stdout)["problems"]
    assert "git could not be started" in problem["cause"]
    assert "needs git" in problem["fix"]
