"""`garrison doctor --live` with each real CLI, and with guards that are broken on purpose."""

import json
import os
import subprocess

import pytest

from garrison.vendors import IDS
from garrison.vendors.script import Write
from tests.live.stage import PATH, PROGRAMS
from tests.support.running import COMMAND, garrison, require

pytestmark = pytest.mark.live

CHECKS = ("lease", "distill", "context", "pointer", "marker", "record")


def doctor(vendor, tmp_path, sabotage=None):
    """`sabotage` is a script that runs before the CLI, in the scratch home."""
    program, scratch = require(PROGRAMS[vendor]), tmp_path / "t"
    scratch.mkdir()
    if sabotage:
        program = tmp_path / program.name
        program.write_text(f"#!/bin/sh\n{sabotage}\nexec '{PROGRAMS[vendor]}' \"$@\"\n")
        program.chmod(0o755)
    environment = os.environ | {"PATH": f"{program.parent}:{PATH}", "TMPDIR": str(scratch), "SHELL": "/bin/bash"}
    command = [*COMMAND, "doctor", vendor, "--live", "--json"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=400)
    report = json.loads(done.stdout)
    assert done.returncode == bool(report["problems"])
    assert (os.listdir(scratch), os.listdir(os.environ["HOME"])) == ([], [])
    return {check["name"]: check["outcome"] for check in report["vendors"][0]["live"]}, report


@pytest.mark.parametrize("vendor", IDS)
def test_each_guard_acts(vendor, tmp_path):
    outcomes, report = doctor(vendor, tmp_path)
    assert (outcomes, report["ok"]) == (dict.fromkeys(CHECKS, "passed"), True), json.dumps(report)


def test_every_check_fails_without_the_launcher(tmp_path):
    outcomes, report = doctor("claude", tmp_path, 'rm -f "$HOME/.claude/garrison/run"')
    assert (outcomes, report["ok"]) == (dict.fromkeys(CHECKS, "failed"), False)


def test_a_lease_that_only_warns_fails_that_check_alone(tmp_path):
    settings = '"$GARRISON_HOME/config.toml"'
    outcomes, _ = doctor("claude", tmp_path, f"grep -q warn {settings} || echo 'guard.leases = \"warn\"' >>{settings}")
    assert outcomes == dict.fromkeys(CHECKS, "passed") | {"lease": "failed"}


@pytest.mark.parametrize(
    ("vendor", "switch"),
    [
        ("claude", {"disableAllHooks": True}),
        ("codex", "features.hooks = false\n"),
        ("gemini", {"hooksConfig": {"enabled": False}}),
        ("gemini", {"hooksConfig": {"disabled": ["garrison"]}}),
    ],
)
def test_a_switch_that_doctor_blames_really_stops_the_hooks(stage, home, repo, vendor, switch):
    stage.install(vendor)
    settings = home / f".{vendor}" / ("config.toml" if vendor == "codex" else "settings.json")
    text = settings.read_text()
    settings.write_text(switch + text if vendor == "codex" else json.dumps(json.loads(text) | switch))
    stage.run(vendor, Write(repo / "a.py"))
    report = json.loads(garrison("doctor", vendor, "--json", env=stage.environment(vendor)).stdout)
    assert (repo / "a.py").exists()
    assert report["vendors"][0]["last_seen_at"] is None
    assert ["switches the hooks off" in problem["cause"] for problem in report["problems"]] == [True]
