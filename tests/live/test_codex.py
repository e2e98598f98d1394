import os
import signal
from threading import Event

import pytest

from garrison.rehearsal.model import Hold
from garrison.vendors.script import Delegate, Fail, Run, Write
from tests.support.running import eventually

pytestmark = pytest.mark.live


def test_the_daemon_tells_an_approval_from_a_long_command(stage, repo):
    terminal = stage.terminal("codex", stage.prompt(Write(repo / "a.py"), Run("sleep 600", escalate=True)))
    stage.await_screen(terminal, "Would you like to run")
    session = stage.session(activity="awaiting_input", waiting_for="approval", edited_files=[str(repo / "a.py")])
    assert (session["process_shared"], session["context_window_assumed"]) == (True, False)

    stage.press(terminal, "Enter")
    stage.session(activity="working", tool="shell", activity_source="vendor")
    assert stage.alert_kinds() == []

    stage.press(terminal, "Escape")
    stage.session(activity="idle")
    stage.type(terminal, "/clear")
    stage.await_screen(terminal, "Ask Codex")
    stage.type(terminal, stage.prompt(Fail(401)))
    stage.alert("AgentFailed", reason="sign_in_expired")
    # The daemon still holds the cleared thread.
    eventually(lambda: [s for s in stage.world()["sessions"] if (s["id"], s["activity"]) == (session["id"], "ended")])


def test_without_the_daemon_a_cleared_thread_contests_nothing(stage, repo):
    terminal = stage.terminal("codex", stage.prompt(Write(repo / "a.py")), "--no-daemon")
    first = stage.session(activity="idle", edited_files=[str(repo / "a.py")], process_shared=False)
    stage.type(terminal, "/clear")
    stage.await_screen(terminal, "Ask Codex")
    stage.type(terminal, stage.prompt(Write(repo / "b.py")))
    stage.session(activity="idle", edited_files=[str(repo / "b.py")], pid=first["pid"])
    stage.session(id=first["id"], activity="ended")
    assert stage.alert_kinds() == ["TurnFinished"]


def test_a_subagents_edit_is_its_own_and_a_killed_run_has_ended(stage, repo):
    part = stage.prompt(Write(repo / "part.py"), Hold(Event()), prompt_tokens=5000)
    stage.headless("codex", stage.prompt(Write(repo / "main.py"), Delegate(part), Hold(Event())))
    child = stage.session(edited_files=[str(repo / "part.py")], activity="working", context_tokens=5000)
    parent = stage.session(id=child["parent_id"], edited_files=[str(repo / "main.py")], process_shared=False)
    assert stage.alert_kinds() == []

    os.kill(parent["pid"], signal.SIGKILL)
    stage.session(id=parent["id"], activity="ended")
    stage.session(id=child["id"], activity="ended")
