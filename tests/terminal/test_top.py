"""`garrison top`, driven in a real tmux."""

import os
import re
import shlex
import signal
import sys

import psutil
import pytest

from garrison.terminal.top.start import START_TIMES
from tests.support.running import COMMAND, eventually, garrison
from tests.support.tmux import Tmux
from tests.support.writers.claude import Claude

# The demo, with its clock stopped at a second.
DEMO_AT = """
import sys
from garrison.monitor.demo.player import Demo
from garrison.terminal.top.app import Top
Top(Demo(lambda: int(sys.argv[1]))).show()
"""


@pytest.fixture
def tmux(home):
    with Tmux(home.parent / "a") as server:
        yield server


def in_a_shell(tmux, *arguments):
    """Afterwards, the pane says how the command ended and whether the terminal is as it was."""
    script = 'before=$(stty -g); "$@"; code=$?; [ "$before" = "$(stty -g)" ] && echo "restored $code"; sleep 600'
    return tmux.open("sh", "-c", f"trap : INT; {script}", "sh", *COMMAND, *arguments)


def selected(tmux, pane):
    return next((line for line in tmux.screen(pane).splitlines() if line.startswith("»")), "")


def session_in(tmux, home, name, status="busy"):
    pane, writer = tmux.open(), Claude(home, home)
    writer.prompt()
    writer.call("shell", tokens=130_000)
    writer.status(tmux.pid(pane), status)
    assert garrison("rename", writer.id, name).returncode == 0
    return pane, writer


def test_the_demo_fits_80x24_resizes_and_writes_nothing(tmux, home, config):
    tmux("set-environment", "-g", "COLUMNS", 80)
    pane = in_a_shell(tmux, "top", "--demo")
    screen = tmux.wait_for(pane, "Garrison demo", "q quit", "● working", "├ ", "RAM")
    assert screen.index("Alerts") < screen.index("Sessions") < screen.index("Load")
    assert "Model" not in screen
    tmux("resize-window", "-t", pane, "-x", 160, "-y", 45)
    tmux.wait_for(pane, "Model", "╭─ Load")
    tmux.press(pane, "?")
    tmux.wait_for(pane, "handoff goal")
    tmux.press(pane, "q")
    tmux.wait_for(pane, "q quit")
    tmux.press(pane, "q")
    assert tmux.wait_for(pane, "restored 0").strip() == "restored 0"
    assert (list(home.iterdir()), list(config.parent.iterdir())) == ([], [config])


def test_the_selection_survives_a_reordering_then_snoozes_and_jumps(tmux, home):
    (first, writer), (second, _) = session_in(tmux, home, "Early"), session_in(tmux, home, "Late")
    pane = tmux.open(*COMMAND, "top")
    with Tmux(home.parent / "b") as outer:
        tmux.attach(pane, outer)
        row = re.compile(r"Early +● working +■+·+ 130k loaded +\d+% +\d+[KM]")
        eventually(lambda: row.search(tmux.screen(pane)), 20, lambda: tmux.screen(pane))
        if "Late" not in selected(tmux, pane):
            tmux.press(pane, "Down")
        eventually(lambda: "Late" in selected(tmux, pane))

        writer.status(tmux.pid(first), "waiting", "permission prompt")
        tmux.wait_for(pane, "? Waiting", "? waiting")
        assert "Late" in selected(tmux, pane)
        tmux.press(pane, "Enter")
        eventually(lambda: tmux.shown() == [second])

    tmux.wait_for(pane, "Focused Late")
    tmux.press(pane, "Home", "s")
    assert "? Waiting" not in tmux.wait_for(pane, "Snoozed for")
    assert "silenced alerts: 1" in garrison("status").stdout
    tmux.press(pane, "u")
    tmux.wait_for(pane, "? Waiting")


def test_it_paints_before_the_heavy_imports_with_a_bar_paced_by_earlier_starts(tmux, home, config):
    times, gate = config.with_name(START_TIMES), home / "gate"
    times.write_text("2 4\n")
    os.mkfifo(gate)
    held_up = f"""
import sys
class Gate:
    def find_spec(self, name, *rest):
        if name in ("textual", "rich", "garrison.monitor"):
            sys.meta_path.remove(self)
            open({str(gate)!r}).read()
sys.meta_path.insert(0, Gate())
from garrison.__main__ import main
main()
"""
    pane = tmux.open(sys.executable, "-c", held_up, "top")
    screen = tmux.wait_for(pane, "Garrison", "Looking for your agents", "■■", "usually 3.0s")
    assert "·" in screen
    gate.write_text("")
    assert "Looking for" not in tmux.wait_for(pane, "No agents running", "~/.claude", "q quit")
    assert len(times.read_text().split()) == 3


def test_without_colour_the_selection_and_the_states_still_show(tmux):
    pane = tmux.open("env", "NO_COLOR=1", sys.executable, "-c", DEMO_AT, 66)
    tmux.wait_for(pane, "» x Down", "● working", "○ idle", "Connectors", "postgres", "q quit")
    codes = {int(code) for run in re.findall(r"\x1b\[([\d;]+)m", tmux.screen(pane, "-e")) for code in run.split(";")}
    assert 7 in codes
    assert not codes & {*range(30, 39), *range(40, 49), *range(90, 108)}


def test_a_terminal_without_unicode_gets_ascii(tmux):
    pane = tmux.open("env", "PYTHONIOENCODING=ascii", sys.executable, "-c", DEMO_AT, 66)
    assert tmux.wait_for(pane, "* working", "###.", "q quit").isascii()
    tmux.press(pane, "a")
    screen = tmux.wait_for(pane, "type what may be closed")
    assert screen.isascii()
    assert "\\u" not in screen


@pytest.mark.parametrize("how", ["Ctrl-C", "kill"])
def test_it_leaves_the_terminal_as_it_was(tmux, how):
    pane = in_a_shell(tmux, "top")
    tmux.wait_for(pane, "q quit")
    if how == "kill":
        psutil.Process(tmux.pid(pane)).children()[0].send_signal(signal.SIGTERM)
    else:
        tmux.press(pane, "C-c")
    tmux.wait_for(pane, "restored 0")
    assert (tmux.ask(pane, "alternate_on"), tmux.ask(pane, "cursor_flag")) == ("0", "1")


def test_it_is_whole_again_after_ctrl_z(tmux):
    pane = tmux.open("bash", "--norc", "--noprofile")
    tmux.press(pane, shlex.join([*COMMAND, "top"]), "Enter")
    tmux.wait_for(pane, "Looked in", "q quit")
    tmux.press(pane, "C-z")
    assert "q quit" not in tmux.wait_for(pane, "Stopped")
    tmux.press(pane, "fg", "Enter")
    tmux.wait_for(pane, "Looked in", "q quit")


def test_a_bug_is_logged_and_not_dumped_on_the_screen(tmux, config):
    broken = "import garrison.terminal.top.cursor as c, garrison.__main__ as m; c.Cursor.leap = None; m.main()"
    pane = tmux.open("sh", "-c", '"$@"; sleep 600', "sh", sys.executable, "-c", broken, "top")
    tmux.wait_for(pane, "q quit")
    tmux.press(pane, "Tab")
    assert tmux.wait_for(pane, "This is a bug in Garrison (TypeError)").startswith("garrison: ")
    assert "action_leap" in config.with_name("garrison.log").read_text()


def test_a_mistake_in_the_settings_is_left_on_the_screen(tmux, config):
    config.write_text("not toml")
    pane = in_a_shell(tmux, "top")
    assert "garrison: " in tmux.wait_for(pane, "restored 2")
    assert (tmux.ask(pane, "alternate_on"), tmux.ask(pane, "cursor_flag")) == ("0", "1")


def test_without_a_terminal_it_says_so(tmux):
    done = garrison("top", input="")
    assert (done.returncode, done.stdout) == (2, "")
    assert "needs a terminal, and its input is not one. Over SSH, use `ssh -t`." in done.stderr
    pane = tmux.open("sh", "-c", f"{shlex.join(COMMAND)} top | cat; sleep 600")
    tmux.wait_for(pane, "its output is not one")
