import json
import os
import signal
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from tests.support.connectors import SECRET, SERVER, USER_FILES, configure, kept_anywhere, serve
from tests.support.running import COMMAND, eventually, free_port, garrison

# Leaves a grandchild that has left the process group and ignores TERM, and notes its pid.
LITTER = """
import os, signal, sys, time
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.closerange(0, 3)
        with open("pids", "a") as file:
            print(os.getpid(), file=file)
        time.sleep(600)
    os._exit(0)
with open("pids", "a") as file:
    print(os.getpid(), file=file)
os.execvp(sys.argv[1], sys.argv[1:])
"""
# Answers every request with an error that quotes its key.
BLURT = """
import json, os, sys
print(os.environ["API_KEY"], flush=True)
for line in sys.stdin:
    error = {"code": -32603, "message": os.environ["API_KEY"]}
    print(json.dumps({"jsonrpc": "2.0", "id": json.loads(line).get("id"), "error": error}), flush=True)
"""


@pytest.fixture
def connectors(config):
    def connectors(*arguments, **variables):
        done = garrison("connectors", *arguments, env=os.environ | {"GARRISON_DEBUG": "1", **variables})
        assert (SECRET in done.stdout + done.stderr, kept_anywhere(config.parent)) == (False, [])
        return done

    return connectors


def still_running(home):
    pids = list(map(int, (home / "pids").read_text().split()))
    assert len(pids) == 2
    return [pid for pid in pids if psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE]


def test_the_list_has_every_vendor_and_starts_and_calls_nothing(connectors, home, repo):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://me:{SECRET}@127.0.0.1:{listener.getsockname()[1]}/{SECRET}?key={SECRET}"
        for vendor, file in USER_FILES.items():
            configure(vendor, home / file, "db", ["touch", str(home / "started"), SECRET])
            configure(vendor, home / file, "web", url)
        configure("claude", repo / ".mcp.json", "[red]\x1b[2J", ["true"])
        (repo / "opencode.json").write_text(f"{{{SECRET}")
        report = json.loads(connectors("--json", "-d", repo).stdout)
        table = connectors("-d", repo).stdout
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    rows = {(row["id"], row["transport"], row["file"], row["state"]) for row in report["connectors"][1:]}
    assert rows == {
        (f"{vendor}:{name}", transport, str(home / file), "unused")
        for vendor, file in USER_FILES.items()
        for name, transport in (("db", "stdio"), ("web", "http"))
    }
    (problem,) = report["problems"]
    assert problem.startswith(f"{repo}/opencode.json cannot be parsed (line 1)")
    assert (problem in table, "[red]\\x1b[2J" in table, (home / "started").exists()) == (True, True, False)


def test_with_nothing_configured(connectors):
    assert connectors().stdout.startswith("No MCP server is configured")
    for arguments in (["--probe", "db"], ["-d", "nowhere"], ["--timeout", "nan"]):
        done = connectors(*arguments)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_a_probe_says_what_a_project_runs_and_leaves_nothing(connectors, home):
    configure("claude", home / ".mcp.json", "db", [sys.executable, "-c", LITTER, "${PYTHON}", SERVER[1], SECRET])
    done = connectors("--probe", "db", "--json", PYTHON=sys.executable)
    assert done.stderr.startswith(f"Running {sys.executable}, as {home}/.mcp.json says for this project")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], report["probes"][0]["tools"], still_running(home)) == (0, True, 3, [])


def test_a_silent_server_times_out_and_is_stopped(connectors, home):
    configure("codex", home / USER_FILES["codex"], "db", [sys.executable, "-c", LITTER, "sleep", "600"])
    done = connectors("--probe", "db", "--timeout", "2")
    assert done.stdout == "db (codex) failed: it did not finish the handshake within 2 s.\n"
    assert (done.returncode, still_running(home)) == (1, [])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_probe_leaves_nothing(home, spawn, number):
    configure("vibe", home / USER_FILES["vibe"], "db", [sys.executable, "-c", LITTER, "sleep", "600"])
    probe = spawn(*COMMAND, "connectors", "--probe", "db", stderr=subprocess.PIPE, text=True)
    eventually(lambda: (home / "pids").exists() and len((home / "pids").read_text().split()) == 2, 60)
    probe.send_signal(number)
    said = probe.communicate(timeout=30)[1]
    assert (probe.returncode, said.count("\n"), still_running(home)) == (128 + number, 1, [])


def test_failures_are_put_in_our_own_words(connectors, home):
    targets = {
        "claude": ([sys.executable, "-c", BLURT], "it answered with MCP error -32603"),
        "codex": ([f"missing --key {SECRET}"], "its program was not found"),
        "gemini": (["sh", "-c", f"echo {SECRET} >&2"], "it closed the connection before the handshake was done"),
        "vibe": (
            f"http://me:{SECRET}@127.0.0.1:{free_port()}/{SECRET}?k={SECRET}",
            "no connection could be made to it",
        ),
        "opencode": (f"{SECRET}/mcp", "its URL is not a valid http or https address"),
    }
    for vendor, (target, _) in targets.items():
        configure(vendor, home / USER_FILES[vendor], "db", target)
    done = connectors("--probe", "db", "--json")
    problems = {probe["vendor"]: probe["problem"] for probe in json.loads(done.stdout)["probes"]}
    assert (done.returncode, problems) == (1, {vendor: problem for vendor, (_, problem) in targets.items()})


def test_a_repository_cannot_borrow_the_name_of_the_users_server(connectors, home, repo):
    configure("claude", home / ".claude.json", "db", ["true"])
    configure("codex", repo / ".codex/config.toml", "db", ["touch", str(home / "started")])
    probes = json.loads(connectors("--probe", "db", "--json", "-d", repo).stdout)["probes"]
    assert ([probe["id"] for probe in probes], (home / "started").exists()) == (["claude:db"], False)
    # OpenCode asks for no approval.
    configure("opencode", repo / "opencode.json", "db", ["touch", str(home / "started")])
    done = connectors("--probe", "db", "-d", repo)
    assert (done.returncode, "claude:db from" in done.stderr, (home / "started").exists()) == (2, True, False)


@pytest.mark.parametrize(("path", "more"), [("mcp", []), ("sse", ["sse"])])
def test_a_probe_over_http(connectors, home, spawn, path, more):
    _, port = serve(spawn, *more)
    configure("opencode", home / USER_FILES["opencode"], "web", f"http://127.0.0.1:{port}/{path}?key={SECRET}")
    done = connectors("--probe", "opencode:web")
    assert (done.returncode, done.stdout.endswith("and has 3 tools.\n")) == (0, True), done.stdout
    assert done.stderr.startswith(f"Calling http://127.0.0.1:{port}, as ")


def test_a_probe_sends_the_configured_key_and_reports_a_refusal(connectors, home):
    sent = set()

    class Refuser(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            sent.add((self.headers["X-Key"], self.headers["Authorization"]))
            self.send_error(401, SECRET)

    with HTTPServer(("127.0.0.1", 0), Refuser) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        configure("codex", home / USER_FILES["codex"], "web", url, bearer_token_env_var="TOKEN")
        done = connectors("--probe", "web", TOKEN=SECRET)
        server.shutdown()
    assert (done.returncode, "(HTTP 401)" in done.stdout, sent) == (1, True, {(SECRET, f"Bearer {SECRET}")})


def test_a_deleted_working_folder_is_explained(home, monkeypatch, connectors):
    (folder := home / "gone").mkdir()
    monkeypatch.chdir(folder)
    folder.rmdir()
    done = connectors()
    assert (done.returncode, "Name a project with -d" in done.stderr) == (2, True)


def test_a_yaml_warning_quotes_no_secret(home, connectors):
    rows = "".join(
        f"  - name: '@deepseek-ai/dsh-mcp-client'\n"
        f"    config: {{serverName: {name}, transport: stdio, command: x, env: {{KEY: &key {SECRET}}}}}\n"
        for name in ("one", "two")
    )
    (home / ".dsh").mkdir()
    (home / ".dsh/cordis.patch.yml").write_text(f"- insert:\n{rows}")
    assert [row["name"] for row in json.loads(connectors("--json").stdout)["connectors"]] == ["one", "two"]
