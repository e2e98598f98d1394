import json
import subprocess
from threading import Event

import pytest

from garrison.rehearsal.model import Hold, dialect
from garrison.vendors.script import Write
from tests.live.stage import PROGRAMS, TMUX
from tests.support.running import eventually, garrison, require
from tests.support.tmux import Tmux

pytestmark = pytest.mark.live


def tmux(stage, *arguments):
    command = [TMUX, "-S", stage.home / "tmux", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def jump(session):
    return json.loads(garrison("jump", session["id"], "--json").stdout)


@pytest.mark.parametrize("vendor", PROGRAMS)
def test_a_jump_reaches_the_pane_of_each_vendor(stage, repo, vendor):
    prompt = stage.prompt(Write(repo / "a.py"), Hold(Event()))
    if vendor == "deepseek":
        # It has no terminal interface, but can be run in a pane like any command.
        terminal, environment = "dsh", stage.environment(vendor)
        command = [*map("=".join, environment.items()), require(PROGRAMS[vendor]), *dialect(vendor).headless(prompt)]
        tmux(stage, "new-session", "-d", "-s", terminal, "-c", repo, "env", *command)
    else:
        terminal = stage.terminal(vendor, prompt)
    session = stage.session(vendor=vendor)
    eventually(lambda: stage.session(id=session["id"])["pid"], 60)

    with Tmux(stage.home / "outer") as outer:
        outer.open("env", "-u", "TMUX", TMUX, "-S", stage.home / "tmux", "new-session", "-s", "mine", "sleep", "600")
        eventually(lambda: tmux(stage, "list-clients"))
        said = jump(session)
        assert said["focused"], said
        assert tmux(stage, "list-clients", "-F", "#{session_name}") == terminal

        if session["process_shared"]:
            second = stage.terminal(vendor, stage.prompt(Write(repo / "b.py"), Hold(Event())))
            said = jump(stage.session(edited_files=[str(repo / "b.py")], process_shared=True))
            assert not said["focused"]
            assert f"Look in tmux pane {terminal}:0.0 or tmux pane {second}:0.0." in said["message"]
