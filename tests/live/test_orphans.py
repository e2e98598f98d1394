"""What the real CLIs leave behind."""

import json
import os
import shlex
import signal
from contextlib import suppress

import psutil
import pytest

from garrison.vendors.script import Run, Write
from tests.live.test_connectors import add
from tests.orphans.yard import running
from tests.support.connectors import SERVER
from tests.support.running import eventually, garrison

pytestmark = pytest.mark.live

# What lets each run a command without asking, and outside a sandbox that would end with it.
UNATTENDED = {
    "claude": ["--allowedTools=Bash"],
    "codex": ["--sandbox", "danger-full-access"],
    "gemini": ["--allowed-tools", "run_shell_command"],
    "vibe": ["--agent", "auto-approve"],
    "opencode": [],
}


def orphans(*arguments, code=0):
    result = garrison("orphans", *arguments, "--json")
    assert result.returncode == code, result.stdout + result.stderr
    return json.loads(result.stdout)


def sleeper(seconds):
    def find():
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if process.cmdline() == ["sleep", str(seconds)]:
                    return process.pid
        return None

    return eventually(find, 40)


def test_claude_is_killed_during_a_command_and_what_it_left_is_cleaned_up(stage, repo):
    command = "setsid -f sleep 701; python3 -m http.server 8123 --bind 127.0.0.1 & sleep 702"
    terminal = stage.terminal("claude", stage.prompt(Run(command)))
    stage.await_screen(terminal, "Do you want to proceed?")
    stage.press(terminal, "Enter")
    detached, attached, session = sleeper(701), sleeper(702), stage.session(activity="working", tool="shell")
    eventually(lambda: stage.session(id=session["id"])["cpu_percent"] is not None, 30)
    assert stage.session(id=session["id"])["memory_bytes"] > 50_000_000
    refusals = orphans("inspect", detached, attached, code=1)["refusals"]
    assert [f"the live session {session['name']}" in refusal["reason"] for refusal in refusals] == [True, True]
    assert orphans()["orphans"] == []

    os.kill(session["pid"], signal.SIGKILL)
    stage.alert("OrphanProcess", sessions=[session["id"]], worktree=str(repo))
    left = {orphan["pid"]: orphan for orphan in orphans()["orphans"]}
    assert {detached, attached} < left.keys()
    assert {orphan["session"] for orphan in left.values()} == {session["id"]}
    assert [refusal["ports"] for refusal in orphans("inspect", "--all", code=1)["refusals"]] == [[8123]]

    report = orphans("stop", orphans("inspect", "--all", "--allow-port", 8123)["token"])
    assert {member["pid"] for member in report["stopped"]} == left.keys()
    assert not any(map(running, left))
    eventually(lambda: stage.alert_kinds() == [])


def test_what_an_mcp_server_detaches_after_a_clear_belongs_to_the_next_session(stage, tmp_path):
    server, go = tmp_path / "server", tmp_path / "go"
    later = f"(until [ -e {go} ]; do sleep 0.2; done; setsid -f sleep 707) </dev/null >/dev/null 2>&1 &"
    server.write_text(f"#!/bin/bash\n{later}\nexec {shlex.join(SERVER)}\n")
    server.chmod(0o755)
    add(stage, "claude", "stock", [str(server)])
    terminal = stage.terminal("claude", stage.prompt())
    first = stage.session(activity="idle")
    stage.type(terminal, "/clear")
    stage.session(id=first["id"], activity="ended")
    stage.type(terminal, "hello there")
    second = stage.session(activity="idle")
    go.touch()
    pid = sleeper(707)
    assert psutil.Process(pid).environ()["CLAUDE_CODE_SESSION_ID"] == first["id"]
    assert f"the live session {second['name']}" in orphans("inspect", pid, code=1)["refusals"][0]["reason"]


@pytest.mark.parametrize("vendor", UNATTENDED)
def test_what_each_cli_left_is_found_by_its_variables_alone(stage, repo, vendor):
    stage.server.stop()
    stage.environment(vendor)["OPENCODE_PERMISSION"] = '{"bash": "allow"}'
    (repo / "leave.sh").write_text("setsid -f sleep 703 </dev/null >/dev/null 2>&1\nsleep 0.2\n")
    agent = stage.headless(vendor, stage.prompt(Run("sh leave.sh")), *UNATTENDED[vendor])
    pid = sleeper(703)
    assert agent.wait(120) == 0
    orphan = next(orphan for orphan in orphans()["orphans"] if orphan["pid"] == pid)
    assert (orphan["vendor"], orphan["worktree"]) == (vendor, str(repo))
    assert orphan["session_name"] or vendor not in ("claude", "codex")


def test_codexs_daemon_is_no_orphan_and_each_command_belongs_to_its_own_session(stage, repo):
    names, pids = [], []
    for seconds in (704, 705):
        steps = Write(repo / f"{seconds}.py"), Run(f"setsid -f sleep {seconds}; sleep 600", escalate=True)
        terminal = stage.terminal("codex", stage.prompt(*steps))
        stage.await_screen(terminal, "Would you like to run")
        stage.press(terminal, "Enter")
        session = stage.session(edited_files=[str(repo / f"{seconds}.py")], process_shared=True)
        names.append(session["name"])
        pids.append(sleeper(seconds))
    refusals = orphans("inspect", *pids, code=1)["refusals"]
    assert [refusal["reason"].rpartition("the live session ")[2] for refusal in refusals] == [f"{n}." for n in names]
    assert orphans()["orphans"] == []

    os.kill(session["pid"], signal.SIGKILL)
    eventually(lambda: set(pids) <= {orphan["pid"] for orphan in orphans()["orphans"]}, 30)


def test_a_command_in_deepseeks_sandbox_belongs_to_its_session(stage):
    stage.headless("deepseek", stage.prompt(Run("sleep 706")))
    pid, session = sleeper(706), stage.session(vendor="deepseek", activity="working")
    assert f"the live session {session['name']}" in orphans("inspect", pid, code=1)["refusals"][0]["reason"]
