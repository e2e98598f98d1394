import json
import os
import plistlib
import re
import shlex
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from garrison.monitor.service import control
from garrison.monitor.service.launchd import Launchd
from garrison.monitor.service.manager import Job, job
from garrison.monitor.service.systemd import Systemd
from tests.support import systemctl
from tests.support.running import COMMAND, Server, eventually, free_port, garrison, require
from tests.support.writers import Claude

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, these would reach the real launchd")


def put_on_path(home, monkeypatch, name, script):
    (folder := home / "bin").mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


@pytest.fixture
def unit(home, monkeypatch):
    put_on_path(home, monkeypatch, "systemctl", f'exec {shlex.join([sys.executable, "-P", systemctl.__file__])} "$@"')
    yield home / ".config/systemd/user/garrison.service"
    systemctl.stop(home)


def status():
    done = garrison("service", "status", "--json")
    found = json.loads(done.stdout)
    return done.returncode, found["installed"], found["running"], found["port"]


def test_from_install_to_uninstall(unit, home, repo, config, monkeypatch, spawn):
    elsewhere, port = home / "100% my agents", free_port()
    agent = Claude(elsewhere, repo)
    agent.finish()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "100% my agents/.claude")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "hunter2")
    put_on_path(home, monkeypatch, "browser", f'echo "$1" > {home}/opened')
    unit.parent.mkdir(parents=True)
    unit.with_name("other.service").touch()

    link = garrison("service", "install", "--port", port).stdout.splitlines()[-1]
    token, service = config.with_name("token").read_text(), systemctl.running(home)
    assert (link, status()) == (f"http://127.0.0.1:{port}/?token={token}", (0, True, True, port))
    assert (home / "journal").read_text() == f"Garrison is watching at http://127.0.0.1:{port}/\n"
    assert not re.search(f"hunter2|{token}", unit.read_text())

    again = garrison("service", "install").stdout
    assert (again.split(":")[0], again.splitlines()[-1], systemctl.running(home)) == (
        "Already installed",
        link,
        service,
    )

    # One that is run by hand, elsewhere, does not take its place.
    by_hand = spawn(*COMMAND, "service", "run", "--port", str(free_port()), stdout=subprocess.PIPE)
    assert by_hand.stdout.readline()
    plain = garrison(env={**os.environ, "BROWSER": "browser"})
    assert (plain.returncode, plain.stdout, (home / "opened").read_text()) == (0, f"{link}\n", f"{link}\n")
    with Server(command=[*COMMAND, "--no-open"]) as opened, Server() as own:
        assert ([session["id"] for session in opened.state()["sessions"]], opened.port) == ([agent.id], port)
        assert (opened.state()["service"], own.state()["service"]) == (True, False)
    with Server(command=[*COMMAND, "--demo", "--no-open"]) as demo:
        assert demo.state()["demo"]

    assert garrison("service", "restart").stdout.splitlines()[-1] == link
    assert systemctl.running(home) not in (None, service)

    assert garrison("service", "uninstall").returncode == 0
    assert [path.name for path in unit.parent.rglob("*.service")] == ["other.service"]
    assert (systemctl.running(home), status()) == (None, (1, False, False, None))
    assert config.with_name("token").read_text() == token
    assert garrison("service", "uninstall").stdout == "The service is not installed.\n"


def test_it_never_drifts_to_another_port(unit, config):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for verb in ("install", "run"):
            done = garrison("service", verb, "--port", port)
            assert (done.returncode, f"Port {port} is taken" in done.stderr, unit.exists()) == (2, True, False)
    config.write_text("server.port = 0")
    assert "Name one with --port" in garrison("service", "install").stderr


def test_a_unit_of_the_users_own_is_left_alone(unit):
    unit.parent.mkdir(parents=True)
    unit.write_text("[Service]\n")
    for verb in ("install", "uninstall"):
        done = garrison("service", verb)
        assert (done.returncode, "left alone" in done.stderr, unit.read_text()) == (2, True, "[Service]\n")


def test_with_no_systemd_the_next_step_works(home, monkeypatch, spawn):
    put_on_path(home, monkeypatch, "systemctl", "echo 'Failed to connect to bus' >&2; exit 1")
    done = garrison("service", "install", "--port", port := free_port())
    assert (done.returncode, (home / ".config").exists()) == (2, False)
    spawn(*shlex.split(re.search("`(.*)`", done.stderr)[1]), stdout=subprocess.PIPE).stdout.readline()
    assert status() == (0, False, True, port)
    assert f"still answers on port {port}" in garrison("service", "uninstall").stdout


@contextmanager
def other_server(answer):
    """Some other program on a port of the test's. Yields the port, and all that was sent to it."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(f"{self.path} {self.headers}")
            self.wfile.write(answer(self.path))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port, heard
        server.shutdown()


def test_another_program_on_the_services_port_is_not_opened_and_gets_no_token(config, spawn):
    config.write_text(config.read_text() + "server.port = 0")
    spawn(*COMMAND, "service", "run", "--port", str(free_port()), stdout=subprocess.PIPE).stdout.readline()
    with Server(command=[*COMMAND, "--no-open"]) as real:
        answers = [
            lambda path: b"not HTTP\n",
            lambda path: b"HTTP/1.0 200 OK\r\n\r\n" + b"\xff" * 100,
            # A forwarder to the real one.
            lambda path: b"HTTP/1.0 200 OK\r\n\r\n" + real.request(path, Authorization=None).read(),
        ]
        for answer in answers:
            with other_server(answer) as (port, heard):
                config.with_name("service.port").write_text(str(port))
                with Server(command=[*COMMAND, "--no-open"]) as own:
                    assert own.port not in (port, real.port)
                assert (len(eventually(lambda: heard)), real.token in heard[0]) == (1, False)


def test_only_places_are_passed_on(home, monkeypatch):
    places = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "DSH_HOME", "GEMINI_CLI_HOME", "VIBE_HOME", "XDG_DATA_HOME"]
    for name in (*places, "GARRISON_HOME", "OPENAI_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "HTTPS_PROXY"):
        monkeypatch.setenv(name, "~/a")
    monkeypatch.setenv("OPENCODE_DB", "work.db")
    monkeypatch.setenv("PATH", "/bin:.:/bin::/usr/bin")
    absolute = dict.fromkeys((*places, "GARRISON_HOME"), str(home / "a"))
    assert job(1).variables == {**absolute, "OPENCODE_DB": "work.db", "PATH": "/bin:/usr/bin"}


@pytest.mark.parametrize("name", ["my tools 100%h é", 'o\'brien "$HOME" \\n ; {x}'])
def test_the_real_systemd_reads_the_unit_as_it_was_meant(home, name):
    analyze = require(Path(shutil.which("systemd-analyze") or "/usr/bin/systemd-analyze"))
    (home / name).mkdir()
    (program := home / name / "python").symlink_to(sys.executable)
    unit = home / "garrison.service"
    unit.write_bytes(Systemd().render(Job([str(program), "--port", "7"], {"CODEX_HOME": str(program.parent)})))

    def verify(**variables):
        environment = {**os.environ, "XDG_RUNTIME_DIR": str(home), **variables}
        command = [analyze, "--user", "--man=no", "--generators=no", "verify", unit]
        return subprocess.run(command, capture_output=True, text=True, env=environment, check=True)

    assert unit.name not in verify().stderr
    parsed = verify(SYSTEMD_LOG_LEVEL="debug").stdout
    assert re.search(r"Environment: CODEX_HOME=(.*)", parsed)[1] == str(program.parent)
    # It prints the command as a shell would take it, and makes $$ one dollar only when it runs it.
    words = shlex.split(re.search(r"Command Line: (.*)", parsed)[1].replace("\\$\\$", "$"))
    assert words[-3:] == [str(program), "--port", "7"]


def test_a_launchd_agent_is_loaded_once_and_removed(home, config, monkeypatch):
    script = f"""cd {home}; case "$1 $2" in
        "print gui/{os.getuid()}") ;;
        print*) test -e loaded && echo "state = running" ;;
        bootstrap*) test ! -e loaded && cp "$3" loaded ;;
        bootout*) rm loaded ;;
    esac"""
    put_on_path(home, monkeypatch, "launchctl", script)
    monkeypatch.setenv("CODEX_HOME", "/R&D <100%>")
    launchd = Launchd()
    for port in (7001, 7002):
        assert control.install(launchd, port, lambda port: None)
        agent = plistlib.loads((home / "loaded").read_bytes())
        assert (agent["ProgramArguments"][-1], agent["EnvironmentVariables"]["CODEX_HOME"]) == (
            str(port),
            "/R&D <100%>",
        )
    assert (launchd.is_running(), control.uninstall(launchd), launchd.is_running()) == (True, True, False)
    assert (list(launchd.file.parent.iterdir()), list(config.parent.iterdir())) == ([], [config])
