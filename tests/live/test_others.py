"""Mistral Vibe, DeepSeek Harness and OpenCode."""

import os
import signal
from threading import Event

import pytest

from garrison.rehearsal.model import Hold
from garrison.vendors.script import Ask, Delegate, Fail, Run, Write

pytestmark = pytest.mark.live


@pytest.mark.parametrize(("vendor", "dialog"), [("vibe", "rm -rf build"), ("opencode", "Permission required")])
def test_an_edit_an_approval_a_question_and_a_kill(stage, repo, vendor, dialog):
    release = Event()
    terminal = stage.terminal(vendor, stage.prompt(Write(repo / "a.py"), Run("rm -rf build"), Hold(release), Ask()))
    stage.await_screen(terminal, dialog)
    session = stage.session(vendor=vendor, model="scripted", waiting_for="approval", edited_files=[str(repo / "a.py")])
    assert (session["context_tokens"], session["context_window"]) == (20_000, 200_000)
    assert (session["activity"], session["worktree"]) == ("awaiting_input", str(repo))

    stage.press(terminal, "Enter")
    stage.session(activity="working")
    release.set()
    stage.alert("AgentAwaitingInput", reason="question")

    os.kill(session["pid"], signal.SIGKILL)
    stage.session(id=session["id"], activity="ended")
    assert stage.alert_kinds() == []


@pytest.mark.parametrize("vendor", ["vibe", "deepseek", "opencode"])
def test_a_subagents_edit_and_then_a_failure(stage, repo, vendor):
    child_may_end, parent_may_fail = Event(), Event()
    part = stage.prompt(Write(repo / "part.py"), Hold(child_may_end), prompt_tokens=5000)
    stage.headless(vendor, stage.prompt(Delegate(part), Hold(parent_may_fail), Fail(401)))
    child = stage.session(vendor=vendor, edited_files=[str(repo / "part.py")], activity="working", context_tokens=5000)
    parent = stage.session(id=child["parent_id"], activity="working", edited_files=[])
    assert parent["pid"] is not None

    child_may_end.set()
    stage.session(id=child["id"], activity="idle")
    parent_may_fail.set()
    stage.session(id=parent["id"], activity="ended")
    stage.alert("AgentFailed", sessions=[parent["id"]], reason="sign_in_expired")
