"""Real MCP servers under the real CLIs."""

import json
import os
import signal
from threading import Event

import psutil
import pytest

from garrison.rehearsal.model import Hold
from garrison.vendors.script import Use
from tests.live.stage import PATIENCE_S
from tests.support.connectors import SECRET, SERVER, USER_FILES, configure, kept_anywhere, serve, update
from tests.support.running import eventually, garrison, git

pytestmark = pytest.mark.live

# What lets each call a tool unasked, and wait for a slow start.
FLAGS = {"claude": ["--allowedTools", "mcp__stock,mcp__web"], "vibe": ["--auto-approve"]}
OPTIONS = {"gemini": {"trust": True}, "vibe": {"startup_timeout_sec": 60}, "codex": {"startup_timeout_sec": 60}}
RECORDS_A_FAILED_START = ("claude", "opencode")
FAILING = "its calls are failing"


def add(stage, vendor, name, target):
    stage.environment(vendor)
    configure(vendor, stage.home / USER_FILES[vendor], name, target, **OPTIONS.get(vendor, {}))


def listed(*arguments):
    done = garrison("connectors", "--json", *arguments)
    report = json.loads(done.stdout)
    assert (report["problems"], SECRET in done.stdout + done.stderr) == ([], False)
    return {row["name"]: row for row in report["connectors"]}


@pytest.mark.parametrize("vendor", USER_FILES)
def test_a_server_goes_down_under_its_agent(stage, config, tmp_path, vendor):
    # It starts only while the script is there, or DeepSeek Harness would bring it back at once.
    script = tmp_path / "server.py"
    script.symlink_to(SERVER[1])
    add(stage, vendor, "stock", [SERVER[0], str(script), f"--token={SECRET}", f"--ready={tmp_path}/ready"])
    add(stage, vendor, "never-starts", ["/bin/sh", "-c", f"read request; echo {SECRET} >&2"])
    started, finish = Event(), Event()
    # The first call may answer a request that was sent before the server's tools were known.
    calls = [Use("stock", "count")] * 2 + [Use("stock", "refuse")] * 3
    prompt = stage.prompt(Hold(started), *calls, Hold(finish))
    stage.headless(vendor, prompt, *FLAGS.get(vendor, ()))
    session = stage.session(vendor=vendor, activity="working")
    # Vibe starts a server when it is first called.
    if vendor != "vibe":
        stage.connector("stock", state="up", evidence="its process is running", sessions=[session["id"]])
        eventually((tmp_path / "ready").exists, PATIENCE_S)
    started.set()
    stage.await_steps(prompt)
    server = stage.connector("stock", state="degraded", evidence=FAILING)
    stage.connector("never-starts", state="down" if vendor in RECORDS_A_FAILED_START else "unknown")

    script.unlink()
    os.kill(server["pid"], signal.SIGKILL)
    alert = stage.alert("ConnectorDown", subject=server["id"], sessions=[session["id"]], severity="critical")
    assert alert["summary"].endswith("its connection was closed" if vendor == "opencode" else "its process has exited")
    assert SECRET not in json.dumps(stage.world())
    # DeepSeek Harness is trying to start it again, so one look may meet a process.
    if vendor != "deepseek":
        assert listed()["stock"]["state"] == "down"

    finish.set()
    stage.connector("stock", state="unused", sessions=[])
    assert "ConnectorDown" not in stage.alert_kinds()
    assert kept_anywhere(config.parent) == []


def test_vibe_records_only_a_start_that_failed_on_a_closed_pipe(stage):
    # Closed before the answer, so that Vibe's next write is sure to find it closed.
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "deaf", "version": "1"}}
    answer = json.dumps({"jsonrpc": "2.0", "id": 0, "result": greeting})
    add(stage, "vibe", "deaf", ["/bin/sh", "-c", f"read request; exec <&-; echo '{answer}'; exec sleep 60"])
    add(stage, "vibe", "missing", ["/no/such/program"])
    prompt = stage.prompt(Hold(Event()))
    stage.headless("vibe", prompt)
    stage.await_steps(prompt)
    stage.connector("deaf", state="down")
    stage.connector("missing", state="unknown")


@pytest.mark.parametrize("vendor", USER_FILES)
def test_a_remote_server_is_known_by_its_calls(stage, spawn, vendor):
    process, port = serve(spawn)
    add(stage, vendor, "web", f"http://127.0.0.1:{port}/mcp?key={SECRET}")
    # Gemini CLI takes five calls of one tool for a loop.
    stopped, calls, later = Event(), [Use("web", "count")] * 3, [Use("web", "refuse")] * 3
    prompt = stage.prompt(*calls, Hold(stopped), *later, Hold(Event()))
    stage.headless(vendor, prompt, *FLAGS.get(vendor, ()))
    # Gemini CLI goes on waiting for a call whose server died in mid-answer, so none may be under way.
    stage.await_steps(prompt, left=len(later) + 1)
    stage.connector("web", state="up", evidence="its last call was answered", pid=None)

    process.kill()
    process.wait()
    stopped.set()
    # DeepSeek Harness writes its own failure to connect just as it would the server's error.
    stage.connector("web", state="degraded" if vendor == "deepseek" else "down")
    assert SECRET not in json.dumps(stage.world())


def test_a_server_started_by_npx_goes_down_under_the_codex_daemon(stage, tmp_path):
    package = tmp_path / "stock-mcp"
    update(package / "package.json", name="stock-mcp", version="1.0.0", bin="run")
    (package / "run").write_text(f"#!/bin/sh\nexec {' '.join(SERVER)} --ready={tmp_path}/ready\n")
    (package / "run").chmod(0o755)
    add(stage, "codex", "stock", ["npx", "-y", "--offline", str(package), "--token", SECRET])
    started = Event()
    calls = [Use("stock", "count")] * 2 + [Use("stock", "crash")]
    stage.terminal("codex", stage.prompt(Hold(started), *calls, Hold(Event())))
    session = stage.session(process_shared=True)
    stage.connector("stock", state="up", evidence="its process is running")
    eventually((tmp_path / "ready").exists, PATIENCE_S)
    started.set()
    stage.alert("ConnectorDown", sessions=[session["id"]])


def test_two_claude_terminals_and_only_one_loses_its_server(stage):
    add(stage, "claude", "stock", SERVER)
    lucky = stage.terminal("claude", stage.prompt())
    first = stage.connector("stock", state="up")
    stage.terminal("claude", stage.prompt())
    sessions = eventually(lambda: len(found := stage.connector("stock")["sessions"]) == 2 and found, PATIENCE_S)
    second = stage.session(id=(set(sessions) - set(first["sessions"])).pop(), activity="idle")

    def has_connected():
        logs = stage.home.glob(".cache/claude-cli-nodejs/*/mcp-logs-stock/*")
        return sum("Successfully connected" in log.read_text() for log in logs) == 2

    eventually(has_connected, PATIENCE_S)
    stage.type(lucky, "/clear")
    stage.session(id=first["sessions"][0], activity="ended")
    assert "ConnectorDown" not in stage.alert_kinds()

    (server,) = (child for child in psutil.Process(second["pid"]).children() if child.cmdline() == SERVER)
    server.kill()
    assert stage.alert("ConnectorDown")["sessions"] == [second["id"]]


def test_what_claude_mcp_add_writes(stage, repo, home):
    linked = home / "linked"
    git(repo, "worktree", "add", linked)
    for scope in ("user", "local", "project"):
        stage.command("claude", "mcp", "add", scope, "-s", scope, "-e", f"KEY={SECRET}", "--", *SERVER, cwd=linked)
    stage.command("claude", "mcp", "add", "-t", "sse", "web", f"http://127.0.0.1:1/{SECRET}", "-H", f"Key: {SECRET}")
    assert {name: (c["worktree"], c["transport"], c["evidence"]) for name, c in listed("-d", linked).items()} == {
        "user": (None, "stdio", "no running session has it"),
        "local": (str(linked), "stdio", "no running session has it"),
        "project": (str(linked), "stdio", "it has not been approved for this project"),
        "web": (str(linked), "sse", "no running session has it"),
    }


def test_what_the_others_write(stage, repo):
    url = f"http://127.0.0.1:1/{SECRET}"
    stage.command("codex", "mcp", "add", "c1", "--env", f"KEY={SECRET}", "--", *SERVER)
    stage.command("codex", "mcp", "add", "c2", "--url", url, "--bearer-token-env-var", "TOKEN")
    stage.command("gemini", "mcp", "add", "g1", "true")
    stage.command("gemini", "mcp", "add", "-s", "user", "-t", "http", "g2", url)
    # Its `mcp disable` finds no server at all (0.72.0), but it does heed the file which that would write.
    update(stage.home / ".gemini/mcp-server-enablement.json", g2={"enabled": False})
    assert "Disabled" in stage.command("gemini", "mcp", "list")
    stage.command("opencode", "mcp", "add", "o1", "--url", url)
    stage.command("vibe", "mcp", "add", "v1", "--url", url, "--header", f"Key={SECRET}")
    found = listed("-d", repo)
    assert {name: (c["vendor"], c["worktree"], c["transport"]) for name, c in found.items()} == {
        "c1": ("codex", None, "stdio"),
        "c2": ("codex", None, "http"),
        "g1": ("gemini", str(repo), "stdio"),
        "g2": ("gemini", None, "http"),
        "o1": ("opencode", None, "http"),
        "v1": ("vibe", None, "http"),
    }
    assert [(name, c["evidence"]) for name, c in found.items() if "no running" not in c["evidence"]] == [
        ("g2", "it is switched off")
    ]
