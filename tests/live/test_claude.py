from threading import Event

import pytest

from garrison.rehearsal.model import Hold
from garrison.vendors.script import Ask, Delegate, Fail, Read, Run, Write

pytestmark = pytest.mark.live


def test_a_permission_dialog_is_waiting_and_the_long_command_after_it_is_not(stage, repo):
    terminal = stage.terminal("claude", stage.prompt(Run("python3 -c 'import time; time.sleep(600)'")))
    stage.await_screen(terminal, "Do you want to proceed?")
    session = stage.session(activity="awaiting_input", waiting_for="approval", context_tokens=20_000, tool="shell")
    assert (session["worktree"], session["branch"], session["activity_source"]) == (str(repo), "main", "vendor")
    assert session["tmux_pane"] == "%0"
    assert session["terminal"].startswith(("pts/", "ttys"))
    stage.alert("AgentAwaitingInput", sessions=[session["id"]], subagent=None)

    stage.press(terminal, "Enter")
    stage.session(activity="working", tool="shell")
    assert stage.alert_kinds() == []

    stage.press(terminal, "Escape")
    stage.session(activity="idle")
    assert stage.alert_kinds() == []

    stage.type(terminal, stage.prompt(Ask()))
    stage.alert("AgentAwaitingInput", reason="question")


def test_a_subagents_edit_and_its_dialog_roll_up_to_its_parent(stage, repo):
    release = Event()
    part = stage.prompt(Write(repo / "part.py"), Hold(release), Run("python3 -c 'print(1)'"), prompt_tokens=5000)
    terminal = stage.terminal("claude", stage.prompt(Delegate(part)))
    child = stage.session(edited_files=[str(repo / "part.py")], activity="working", context_tokens=5000)
    parent = stage.session(id=child["parent_id"], activity="working", edited_files=[], context_tokens=20_000)
    assert child["role"] == "general-purpose"
    assert [lease["session"] for lease in stage.world()["leases"]] == [parent["id"]]

    release.set()
    alert = stage.alert("AgentAwaitingInput", subagent=child["id"], reason="approval")
    assert child["name"] in alert["summary"]

    stage.press(terminal, "Enter")
    stage.session(id=child["id"], activity="idle")
    stage.alert("TurnFinished", sessions=[parent["id"]])


def test_a_handoff_is_picked_up_after_clear_and_a_limit_is_named(stage, repo):
    terminal = stage.terminal("claude", stage.prompt(Write(repo / "HANDOFF.md"), prompt_tokens=210_000))
    writer = stage.session(activity="idle", context_stage="handoff", edited_files=[str(repo / "HANDOFF.md")])
    stage.alert("HandoffDue")
    assert stage.world()["handoff_streak"] == 1

    stage.type(terminal, "/clear")
    stage.session(id=writer["id"], activity="ended")
    stage.type(terminal, stage.prompt(Read(repo / "HANDOFF.md"), Fail(429)))
    reader = stage.session(handoff_from=writer["id"], pid=writer["pid"])
    stage.alert("AgentFailed", sessions=[reader["id"]], reason="usage_limit")
