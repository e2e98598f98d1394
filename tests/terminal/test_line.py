"""`garrison status --line`"""

import json
import shlex
import subprocess
import sys
from dataclasses import replace

import pytest

from garrison.monitor.demo.player import world_at
from garrison.terminal.line import status_line
from garrison.world.terms import Health
from tests.support.running import COMMAND, garrison
from tests.support.tmux import Tmux
from tests.support.worlds import T0, minutes
from tests.support.writers.claude import Claude


@pytest.mark.parametrize(
    ("second", "line"),
    [
        (20, "! 5 need you, 6 working, 1 idle | Iliwin contested 8s"),
        (66, "! 2 need you, 6 working, 1 idle | postgres down 2s"),
        (73, "! 1 needs you, 6 working, 1 idle | vite orphan 1m"),
        (98, "? stale 18s | 4 working, 1 idle, 1 unknown"),
        (116, "1 idle"),
    ],
)
def test_the_line_gives_the_counts_and_the_most_urgent_alert(second, line):
    assert status_line(world_at(second, T0)) == line


def test_it_never_looks_calm_when_it_cannot_see():
    calm = replace(world_at(116, T0), sessions=(), headline="No agents running", read_at=None)
    assert status_line(replace(calm, now=minutes(12))) == "? stale 10m | No agents running"
    blind = replace(calm.sensors[0], health=Health.DEGRADED, read_at=None)
    assert status_line(replace(calm, sensors=(blind,))) == "? claude degraded | No agents running"


def test_a_name_means_nothing_to_a_real_status_bar(home, spawn):
    writer = Claude(home, home)
    writer.prompt()
    writer.status(spawn().pid, "waiting", "permission prompt")
    assert garrison("rename", writer.id, r"#[a]#S%`$\é").returncode == 0
    wanted = "! 1 needs you | __a__S____é waiting "
    assert json.loads(garrison("status", "--line", "--json").stdout)["line"].startswith(wanted)
    with Tmux(home / "a") as tmux, Tmux(home / "b") as outer:
        tmux("set", "-g", "status", "on", ";", "set", "-g", "status-right-length", 70)
        tmux("set", "-g", "status-right", f"#({shlex.join(COMMAND)} status --line)")
        outer.wait_for(tmux.attach(tmux.open(), outer), wanted)


def test_an_error_is_a_line_too(config):
    config.write_text("not toml")
    done = garrison("status", "--line")
    assert (done.returncode, done.stdout) == (2, "? error | run garrison status\n")
    assert str(config) in done.stderr


def test_a_reading_that_hangs_is_a_stale_line():
    stuck = """
import importlib, threading
from garrison.monitor import live
from garrison.__main__ import main
live.status = lambda settings: threading.Event().wait()
importlib.import_module("garrison.cli.status").LINE_PATIENCE_S = 0.1
main()
"""
    done = subprocess.run([sys.executable, "-c", stuck, "status", "--line"], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (1, "? stale | no reading in 0.1s\n")
