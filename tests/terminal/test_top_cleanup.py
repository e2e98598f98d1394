"""Real orphans, cleaned up from `garrison top` in a real tmux."""

import re
import sys

import psutil
import pytest

from tests.support.running import COMMAND, eventually
from tests.support.tmux import Tmux
from tests.support.writers.claude import Claude

LISTENER = """
import socket, subprocess, sys, time
tcp, unix = socket.create_server(("127.0.0.1", 0)), socket.create_server("s", family=socket.AF_UNIX)
child = subprocess.Popen(["sleep", "600"])
print(tcp.getsockname()[1], child.pid, flush=True)
time.sleep(600)
"""
# The command, with inspections that last two seconds.
HASTY = """
from datetime import timedelta
from garrison.monitor import cleanup
from garrison.__main__ import main
cleanup.TOKEN_LIFE = timedelta(seconds=2)
main()
"""


@pytest.fixture
def tmux(home):
    with Tmux(home.parent / "a") as server:
        yield server


@pytest.fixture
def leave(home, spawn):
    """Start a process as the child of a session that has ended would be: with that session's variables."""
    writer, agent = Claude(home, home), spawn()
    writer.prompt()
    writer.status(agent.pid, "busy")
    agent.kill()
    agent.wait()
    variables = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": writer.id, "PATH": "/usr/bin:/bin"}
    return lambda *command, **options: spawn(*command, env=variables, start_new_session=True, **options)


def test_a_listener_is_stopped_only_once_its_sockets_are_named_and_the_stop_confirmed(tmux, leave):
    server = leave(sys.executable, "-c", LISTENER, stdout=-1, text=True)
    port, child = server.stdout.readline().split()
    sleeper = psutil.Process(int(child))
    pane = tmux.open(*COMMAND, "top")
    try:
        tmux.wait_for(pane, "» # Orphan", "Orphans", port, "enter inspect")
        tmux.press(pane, "Enter")
        tmux.wait_for(pane, "Refused", f"{child} ", f"type what may be closed: unix, {port}")
        tmux.press(pane, "y", "Enter", "1", "Enter")
        tmux.wait_for(pane, "Nothing here listens on 1.")
        tmux.press(pane, port, "Enter")
        tmux.wait_for(pane, "may be closed: unix ")
        tmux.press(pane, "unix", "Enter")
        tmux.wait_for(pane, "Stop these 2 processes?")
        assert (server.poll(), sleeper.is_running()) == (None, True)

        tmux.press(pane, "y")
        tmux.wait_for(pane, "2 stopped and seen to be gone", f"(pid {server.pid}) is gone, after TERM")
        assert server.poll() is not None
        tmux.press(pane, "Escape")
        eventually(lambda: "Orphan" not in tmux.screen(pane))
    finally:
        if sleeper.is_running():
            sleeper.kill()


def test_one_is_kept_and_the_rest_are_stopped_together(tmux, leave):
    processes = [leave() for _ in range(3)]
    pane = tmux.open(*COMMAND, "top")
    tmux.wait_for(pane, "3 need you", "a all orphans")
    tmux.press(pane, "End", "Enter")
    tmux.wait_for(pane, "Stop this process?")
    tmux.press(pane, "K")
    screen = tmux.wait_for(pane, "sleep is kept", "2 need you")
    [kept] = [process for process in processes if f"--undo {process.pid}`" in screen]

    tmux.press(pane, "a")
    tmux.wait_for(pane, "Stop these 2 processes?")
    tmux.press(pane, "y")
    tmux.wait_for(pane, "2 stopped")
    assert [process for process in processes if process.poll() is None] == [kept]


def test_a_long_inspection_scrolls_and_keeps_its_question_in_sight(tmux, leave):
    last = [leave() for _ in range(25)][-1]
    pane = tmux.open(*COMMAND, "top")
    tmux.wait_for(pane, "25 need you")
    tmux.press(pane, "a")
    row = re.compile(rf"│ sleep +{last.pid} ")
    assert not row.search(tmux.wait_for(pane, "Stop these 25 processes?", "↑↓ more"))
    tmux.press(pane, "NPage", "NPage")
    eventually(lambda: row.search(tmux.screen(pane)))


def test_an_expired_inspection_stops_nothing(tmux, leave):
    process = leave()
    pane = tmux.open(sys.executable, "-c", HASTY, "top")
    tmux.wait_for(pane, "» # Orphan")
    tmux.press(pane, "Enter")
    assert "y stop" not in tmux.wait_for(pane, "This inspection has expired")
    tmux.press(pane, "y", "Escape")
    tmux.wait_for(pane, "q quit")
    assert process.poll() is None
