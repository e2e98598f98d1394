"""Jumping, with real tmux servers and clients. The test itself is outside tmux, as the page's server is."""

import json
import shlex
import sys
from dataclasses import replace
from datetime import timedelta

import psutil
import pytest

from garrison.monitor import live
from garrison.monitor.jump import go_to
from garrison.monitor.settings import user_settings
from tests.support.running import COMMAND, eventually, garrison
from tests.support.tmux import Tmux
from tests.support.writers.claude import Claude


@pytest.fixture
def tmux(home):
    with Tmux(home / "a") as server:
        yield server


@pytest.fixture
def outer(home):
    with Tmux(home / "b") as server:
        yield server


def session_of(home, pid, **fields):
    writer = Claude(home, home)
    writer.prompt()
    writer.status(pid, "busy", **fields)
    return writer


def jump(writer):
    done = garrison("jump", writer.id, "--json")
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def test_it_finds_the_server_window_and_pane_whatever_the_vendor_recorded(home, tmux, outer):
    start, other = tmux.open(), tmux.open(name="a;b ##(touch made) $x")
    pane = tmux.add("split-window", tmux.add("new-window", other))
    tmux.attach(start, outer)
    writer = session_of(home, tmux.pid(pane), tmux=f"0:@0.{start}")
    subagent = writer.subagent()
    subagent.prompt()

    said = jump(subagent)
    assert said["focused"]
    assert "a;b #(touch made)" in said["message"]
    assert ":1.1. Turn to the terminal that shows tmux." in said["message"]
    assert tmux.shown() == [pane]
    assert not (home / "made").exists()


def test_from_a_pane_it_moves_the_client_that_shows_that_pane(home, tmux, outer):
    shell, bystander, pane = tmux.open("sh", "-i"), tmux.open(), tmux.open()
    tmux.attach(shell, outer)
    tmux.attach(bystander, outer)
    writer = session_of(home, tmux.pid(pane))
    tmux.press(shell, shlex.join([*COMMAND, "jump", writer.id]), "Enter")
    assert "Turn to" not in tmux.wait_for(shell, "Focused")
    assert tmux.shown() == [pane, bystander]


def test_a_client_that_is_in_the_session_already_is_used_and_no_other_is_moved(home, tmux, outer):
    near, far = tmux.open(), tmux.open()
    pane = tmux.add("new-window", near)
    tmux.attach(near, outer)
    tmux.attach(far, outer)
    assert jump(session_of(home, tmux.pid(pane)))["focused"]
    assert tmux.shown() == [pane, far]


def test_in_grouped_sessions_only_the_clients_own_changes_window(home, tmux, outer):
    start = tmux.open(name="first")
    pane = tmux.add("new-window", start)
    tmux("new-session", "-d", "-s", "second", "-t", "first")
    tmux.attach("second", outer)
    assert jump(session_of(home, tmux.pid(pane)))["focused"]
    assert (tmux.shown(), tmux.ask("first:", "pane_id")) == ([pane], start)


def test_with_no_client_it_gives_a_command_that_works(home, outer, monkeypatch):
    with Tmux(home / "a b;") as tmux:
        pane = tmux.add("new-window", tmux.open())
        path = tmux.process.args[0].parent
        monkeypatch.setenv("PATH", "/usr/sbin")
        said = jump(session_of(home, tmux.pid(pane)))
        assert not said["focused"]
        outer.open("/bin/sh", "-c", f"unset TMUX; PATH={path}; {said['message'].partition('Run: ')[2]}")
        eventually(lambda: tmux.shown() == [pane])


def test_a_terminal_that_was_only_started_from_a_pane_is_not_that_pane(home, tmux, outer):
    start = tmux.open()
    pane = tmux.add("new-window", start, sys.executable, "-c", "import pty; pty.spawn(['sleep', '600'])")
    tmux.attach(start, outer)
    [child] = eventually(lambda: [c for c in psutil.Process(tmux.pid(pane)).children() if c.name() == "sleep"])
    said = jump(session_of(home, child.pid, tmux=f"0:@1.{pane}"))
    assert "is in no tmux pane. Look in python" in said["message"]
    assert f"(pid {child.pid}, in {home})" in said["message"]
    assert tmux.shown() == [start]


def test_another_server_on_the_same_socket_is_left_alone(home, tmux, outer):
    writer = session_of(home, tmux.pid(tmux.add("new-window", tmux.open())))
    tmux.socket.unlink()
    with Tmux(tmux.socket) as usurper:
        start = usurper.open()
        usurper.add("new-window", start)
        usurper.attach(start, outer)
        assert "a tmux that does not answer. Look on terminal" in jump(writer)["message"]
        assert usurper.shown() == [start]


def test_a_process_younger_than_the_reading_is_not_the_session(home, tmux):
    writer = session_of(home, tmux.pid(tmux.open()))
    world = live.status(user_settings())
    assert "is in tmux pane" in go_to(world, writer.id).message
    assert "has ended" in go_to(replace(world, read_at=world.now - timedelta(hours=1)), writer.id).message


def test_it_says_where_to_look_for_a_session_with_no_terminal_or_no_process(home, spawn):
    process = spawn(start_new_session=True)
    writer = session_of(home, process.pid)
    assert f"has no terminal. It runs as pid {process.pid} in {home}" in garrison("jump", writer.id).stdout
    process.kill()
    process.wait()
    assert f"has ended. It ran in {home}." in garrison("jump", writer.id).stdout


def test_an_unknown_name_is_an_error():
    done = garrison("jump", "nobody")
    assert (done.returncode, done.stdout) == (2, "")
    assert "There is no session 'nobody' now. `garrison status` lists" in done.stderr
