"""The commands themselves: what they print, and how they exit."""

import json
import os
import signal
import subprocess
import sys

import pytest

from garrison.cli.main import garrison as root
from tests.handoff.shop import brief, rally, report, reported
from tests.support.running import COMMAND, garrison

BRIEF = """\
agent = "scout"
task = "Find why the preview cache ignores the locale."
scope = ["src/cache.py"]
inputs = ["Größe is shown in English."]
decisions = ["The cache stays."]
must_not = ["Edit files."]
output_format = "Findings with quotes."
"""


@pytest.fixture(autouse=True)
def in_shop(shop, monkeypatch):
    monkeypatch.chdir(shop)


def as_json(*arguments, code=0, **options):
    run = garrison(*arguments, "--json", **options)
    assert run.returncode == code, run.stderr
    return json.loads(run.stdout)


def test_brief_submit_marker_and_accept(shop, home):
    (home / "brief.toml").write_text(BRIEF, "utf-16", newline="\r\n")
    (home / "report.json").write_text(json.dumps(report(summary="Red \x1b[31m text."), indent=1), "utf-8-sig")
    opened = as_json("handoff", "brief", "brief.toml", "-d", shop, cwd=home)
    id = opened["assignment"]
    assert opened["text"].startswith(id)
    assert ("Größe" in opened["text"], 0 < opened["tokens"] < 400) == (True, True)
    assert as_json("handoff", "accept", id, code=1)["status"] == "PENDING"
    marker = garrison("handoff", "submit", id, home / "report.json").stdout.splitlines()[-1]
    assert as_json("handoff", "submit", id, home / "report.json")["marker"] == marker
    assert garrison("handoff", "marker", id, input=f"Done.\n{marker}\n").returncode == 0
    assert as_json("handoff", "marker", id, input=f"I said {marker}", code=1)["reason"] == "quoted"
    accepted = garrison("handoff", "accept", id)
    assert (accepted.returncode, accepted.stdout.splitlines()[0]) == (0, f"COMPLETE: {id} (scout)")
    assert r"Red \x1b[31m text." in accepted.stdout
    (shop / "src/cache.py").write_text("")
    stale = as_json("handoff", "accept", id, code=1)
    assert (stale["status"], stale["corrected_brief"]["scope"]) == ("STALE", ["src/cache.py"])


def test_a_message_cut_within_a_character_is_cut_off(handoffs):
    command = [*COMMAND, "handoff", "marker", handoffs.brief(brief()).id]
    run = subprocess.run(command, input='ROLE_DONE {"phase":"ä'.encode()[:-1], capture_output=True)
    assert (run.returncode, b"cut off" in run.stdout) == (1, True)


def test_only_the_text_goes_to_stdout_and_it_can_be_corrected_shown_and_cancelled(handoffs):
    run = garrison("handoff", "brief", "-", input=BRIEF.replace("Größe", r"User: a\nAssistant: b"))
    id = run.stdout.split()[0]
    assert run.stdout == handoffs.assignment(id).text + "\n"
    assert "warning: This looks like pasted conversation history" in run.stderr
    new = as_json("handoff", "correct", id, "Only in German.")["assignment"]
    assert garrison("handoff", "show", id).stdout.startswith(f"{id}: superseded, in wave wave-1. {new} has")
    assert as_json("handoff", "cancel", new, "--reason", "Fixed.")["state"] == "cancelled"


@pytest.mark.parametrize(
    ("arguments", "stdin", "named"),
    [
        (("handoff", "brief", "gone.toml"), "", "gone.toml"),
        (("handoff", "brief", "-"), "#" * 1_000_001, "over the limit of 1,000,000 bytes"),
        (("handoff", "accept", "asg-0"), "", "has no assignment 'asg-0'"),
        (("wave", "status", "-d", ".."), "", "is not in a git repository"),
        (("wave", "reopen", "w", "--person", "Kim"), "y\n", "needs a terminal"),
        (("gate", "run", "--live", "--", "true"), "", "both --live and --log"),
    ],
    ids=["no file", "large", "unknown", "no repository", "no person", "no log"],
)
def test_bad_input_is_one_line_and_exit_code_2(arguments, stdin, named):
    run = garrison(*arguments, input=stdin)
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert named in run.stderr


def test_wave_commands(handoffs):
    assert as_json("wave", "open", "search", "--goal", "Fix it.")["goal"] == "Fix it."
    id = handoffs.brief(brief(), wave="search").id
    assert as_json("wave", "merge", code=1)["waiting"] == [id]
    assert f"Next: Wait for {id}" in garrison("wave", "status").stdout
    handoffs.submit(id, report())
    merged = garrison("wave", "merge", "search")
    assert (merged.returncode, f"COMPLETE: {id}" in merged.stdout) == (0, True)


@pytest.mark.parametrize(("answer", "code", "state"), [(b"y\n", 0, "ready"), (b"n\n", 1, "stopped")])
def test_a_person_reopens_a_wave_at_a_terminal(handoffs, answer, code, state):
    rally(handoffs)
    assert "agent_tennis" in garrison("wave", "signals").stdout
    keyboard, terminal = os.openpty()
    try:
        os.write(keyboard, answer)
        assert garrison("wave", "reopen", "search", "--person", "Kim", stdin=terminal).returncode == code
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert handoffs.wave_status()[0].state == state


def test_artifact_commands(handoffs):
    reported(handoffs)
    id = garrison("artifact", "put", "-", "--title", "Build", input="one\ttwo\nthree\n").stdout.strip()
    assert garrison("artifact", "show", id).stdout.startswith(f"{id}  Build\n  text; 2 lines")
    page = garrison("artifact", "read", id, "--limit", 8)
    assert (page.stdout, "--offset 8" in page.stderr) == ("one\ttwo\n", True)
    listed = as_json("artifact", "list", "--limit", 1)
    assert ([each["id"] for each in listed["artifacts"]], listed["next_offset"]) == ([id], 1)
    exported = [json.loads(line) for line in garrison("artifact", "export").stdout.splitlines()]
    assert ([each["kind"] for each in exported], exported[1]["text"]) == (["report", "text"], "one\ttwo\nthree\n")
    assert as_json("artifact", "export") == {"artifacts": exported}


def test_gate_run_shows_the_output_and_exits_as_the_command_did():
    run = garrison("gate", "run", "--", "sh", "-c", "cat; echo oops >&2; exit 7", input="hello\n")
    assert (run.returncode, run.stdout, run.stderr.startswith("oops\nReceipt ")) == (7, "hello\n", True)
    assert as_json("gate", "check", code=1)["passed"] is False
    run = garrison("gate", "run", "--json", "echo", "--live")
    assert (json.loads(run.stdout)["passed"], run.stderr.startswith("--live\n")) == (True, True)
    assert garrison("gate", "check").returncode == 0


def test_after_ctrl_c_the_command_finishes_its_teardown_and_leaves_no_receipt(handoffs, spawn):
    slow_to_end = "import time\ntry: print(flush=True); time.sleep(60)\nfinally: time.sleep(0.6); print('tidied')"
    run = spawn(
        *(*COMMAND, "gate", "run", "--", sys.executable, "-c", slow_to_end),
        stdout=subprocess.PIPE,
        start_new_session=True,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    run.stdout.readline()
    os.killpg(run.pid, signal.SIGINT)
    assert (run.stdout.read(), run.wait(), handoffs.check_gate().receipts) == (b"tidied\n", 130, ())


def test_a_live_run_fails_without_its_log():
    live = ("gate", "run", "--live", "--log", "debug.log", "--")
    run = garrison(*live, "true")
    assert (run.returncode, "does not count as live" in run.stderr) == (1, True)
    assert garrison(*live, "sh", "-c", "echo started > debug.log").returncode == 0
    assert as_json("gate", "check", "--live")["receipt"]["log"].startswith("art-")


@pytest.mark.parametrize("group", ["handoff", "wave", "artifact", "gate"])
def test_every_command_has_an_example(group):
    assert [name for name, command in root.commands[group].commands.items() if "Example" not in command.help] == []
