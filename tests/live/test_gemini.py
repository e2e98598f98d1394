import os
import signal
import time
from threading import Event

import pytest

from garrison.rehearsal.model import Hold
from garrison.vendors.script import Ask, Delegate, Run, Write

pytestmark = pytest.mark.live


def test_an_approval_is_told_from_a_long_command_by_its_missing_process(stage):
    terminal = stage.terminal("gemini", stage.prompt(Run("python3 -c 'import time; time.sleep(600)'")))
    stage.await_screen(terminal, "Allow execution")
    stage.session(activity="awaiting_input", waiting_for="approval", activity_source="process", context_tokens=20_000)

    stage.press(terminal, "Enter")
    stage.session(activity="working", tool="shell")
    # Longer than it takes an unstarted command to count as waiting.
    time.sleep(5)
    assert stage.alert_kinds() == []

    stage.press(terminal, "Escape")
    stage.session(activity="idle")
    stage.type(terminal, stage.prompt(Ask()))
    stage.alert("AgentAwaitingInput", reason="question")


def test_of_two_in_one_folder_only_the_killed_one_ends(stage, repo):
    part = stage.prompt(Write(repo / "part.py"), Hold(Event()))
    stage.headless("gemini", stage.prompt(Delegate(part)))
    child = stage.session(edited_files=[str(repo / "part.py")], activity="working")
    first = stage.session(id=child["parent_id"], tool="delegate")

    stage.headless("gemini", stage.prompt(Write(repo / "other.py"), Hold(Event())))
    second = stage.session(edited_files=[str(repo / "other.py")], activity="working")
    stage.alert("WorktreeContested", sessions=[first["id"], second["id"]], severity="critical")

    os.kill(second["pid"], signal.SIGKILL)
    stage.session(id=second["id"], activity="ended")
    stage.session(id=first["id"], activity="working", pid=first["pid"])
