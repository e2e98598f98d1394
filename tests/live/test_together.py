"""Several real CLIs in one checkout."""

import json
import os
import signal
from threading import Event

import pytest

from garrison.rehearsal.model import Hold
from garrison.vendors.script import Write
from tests.support.running import eventually, garrison

pytestmark = pytest.mark.live


def test_two_vendors_contest_a_worktree_until_the_first_is_killed(stage, repo):
    cart = repo / "cart.py"
    stage.terminal("claude", stage.prompt(Write(cart), Hold(Event())))
    claude = stage.session(vendor="claude", edited_files=[str(cart)], activity="working")
    assert stage.alert_kinds() == []

    stage.headless("codex", stage.prompt(Write(cart, "second\n"), Hold(Event())))
    codex = stage.session(vendor="codex", edited_files=[str(cart)], activity="working")
    contest = stage.alert("WorktreeContested")
    assert cart.read_text() == "second\n"
    assert (contest["severity"], contest["sessions"]) == ("critical", [claude["id"], codex["id"]])
    assert (contest["worktree"], contest["files"]) == (str(repo), [str(cart)])
    assert stage.world()["weather"] == "thunderstorm"
    assert json.loads(garrison("status", "--json").stdout)["alerts"][0]["id"] == contest["id"]

    os.kill(claude["pid"], signal.SIGKILL)
    stage.session(id=claude["id"], activity="ended", pid=None)
    assert stage.alert_kinds() == []


def test_a_finished_holder_draws_a_warning_and_a_cleared_one_none(stage, repo):
    terminal = stage.terminal("gemini", stage.prompt(Write(repo / "a.py")))
    gemini = stage.session(vendor="gemini", activity="idle", edited_files=[str(repo / "a.py")])

    stage.headless("claude", stage.prompt(Write(repo / "b.py"), Hold(Event())))
    stage.alert("WorktreeContested", severity="warning", files=[])

    stage.type(terminal, "/clear")
    stage.session(id=gemini["id"], activity="ended")
    stage.session(vendor="gemini", activity="idle", pid=gemini["pid"], edited_files=[])
    eventually(lambda: "WorktreeContested" not in stage.alert_kinds())
    assert json.loads(garrison("status", "--json").stdout)["alerts"] == []
