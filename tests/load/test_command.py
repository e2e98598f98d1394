"""`garrison load`, on this machine's own /proc."""

import json
import os
import signal
import subprocess
import sys
from datetime import datetime

import pytest

from garrison.monitor.live import Monitor
from garrison.monitor.settings import user_settings
from tests.support.running import COMMAND, eventually, garrison
from tests.support.tmux import Tmux
from tests.support.writers import Claude

HOG = "held = b'x' * (200 << 20); print(flush=True)\nwhile True: pass"


@pytest.fixture
def hog(home, repo, spawn):
    """A session whose own process only waits, for a child that takes memory and a core."""
    process = spawn("sh", "-c", '"$0" -c "$1"; :', sys.executable, HOG, stdout=subprocess.PIPE, start_new_session=True)
    process.stdout.readline()
    agent = Claude(home, repo)
    agent.call("delegate")
    agent.subagent().call("shell")
    agent.status(process.pid, "busy")
    yield agent.id, process.pid
    os.killpg(process.pid, signal.SIGKILL)


def test_one_run_has_a_rate_for_the_machine_and_for_each_sessions_tree(hog):
    report = json.loads(garrison("load", "--json").stdout)
    assert 0 < report["cpu"]["percent"] <= 100
    assert 200 << 20 < report["ram"]["used_bytes"] < report["ram"]["total_bytes"]
    assert datetime.fromisoformat(report["at"]).utcoffset() is not None
    [session] = report["sessions"]
    assert (session["id"], session["pid"]) == hog
    assert 200 << 20 < session["memory_bytes"] < 300 << 20
    assert session["cpu_percent"] > 0


def test_the_sessions_are_under_the_box_unless_it_is_compact(hog):
    garrison("rename", hog[0], "[red]李")
    full, compact = garrison("load").stdout.splitlines(), garrison("load", "--compact").stdout.splitlines()
    name, cpu, memory, *rest = full[-1].split()
    assert (full[0][:7], name, cpu[-1], memory[-1]) == ("╭─ Load", "[red]李", "%", "M")
    assert rest == [str(hog[1]), "claude", "shop"]
    assert [line[:3] for line in compact] == ["CPU", "RAM", *["GPU"] * (len(compact) - 2)]


def test_a_session_whose_process_is_not_known_takes_an_unknown_amount(home, repo):
    Claude(home, repo).call("shell")
    assert garrison("load").stdout.splitlines()[-1].split()[1:] == ["unknown"] * 3 + ["claude", "shop"]


def test_a_terminal_without_unicode_gets_a_box_of_ascii(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    monkeypatch.setenv("COLUMNS", "80")
    *box, last = garrison("load").stdout.splitlines()
    assert ({len(line) for line in box}, box[0][:7], last) == ({80}, "+- Load", "No agent is running.")


def test_a_watch_prints_a_line_of_json_for_each_reading_until_nobody_listens(spawn):
    watch = spawn(*COMMAND, "load", "--watch", "--compact", "--json", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    first, second = (json.loads(watch.stdout.readline()) for _ in range(2))
    assert (second["ram"]["history"][:-1], "sessions" in second) == (first["ram"]["history"], False)
    watch.stdout.close()
    assert watch.stderr.read() == b""


def test_a_watch_in_tmux_follows_the_width_and_ends_cleanly(home):
    with Tmux(home / "tmux") as tmux:
        # Python's readline leaves a size in the environment, which would override the terminal's.
        pane = tmux.open("env", "-u", "COLUMNS", "-u", "LINES", *COMMAND, "load", "--watch", size=(80, 24))
        tmux.wait_for(pane, "╰" + "─" * 78 + "╯", "No agent is running.")
        tmux("resize-window", "-t", pane, "-x", 50)
        assert tmux.wait_for(pane, "╰" + "─" * 48 + "╯").count("CPU ") == 1
        tmux.press(pane, "C-c")
        assert eventually(lambda: tmux.ask(pane, "pane_dead_status")) == "0"
        assert tmux.ask(pane, "alternate_on") == "0"


def test_the_monitor_puts_the_load_in_the_world():
    def load():
        monitor.poll()
        return monitor.world().load

    with Monitor(user_settings()) as monitor:
        assert (load().cpu.percent, load().cpu.threads) == (None, os.cpu_count())
        eventually(lambda: load().cpu.percent is not None)
