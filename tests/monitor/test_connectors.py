"""The connector sensor, with real processes standing in for an agent and its servers."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from datetime import timedelta
from itertools import count

import psutil
import pytest

from garrison.processes.arguments import ANY, runs
from garrison.world.terms import Evidence
from tests.support.connectors import SECRET, configure, update
from tests.support.running import eventually
from tests.support.worlds import kinds, sensor
from tests.support.writers import Claude

LOCAL = [sys.executable, "-c", "import time; time.sleep(600)", SECRET]
URL = f"https://example.invalid/{SECRET}"
PARENT = """
import json, subprocess, sys
for line in sys.stdin:
    print(subprocess.Popen(json.loads(line)).pid, flush=True)
"""


@pytest.fixture
def start(home, repo, spawn):
    """Start a session whose `run` gives it a child."""
    children = []

    def start():
        process = spawn(sys.executable, "-c", PARENT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

        def run(command):
            print(json.dumps(command), file=process.stdin, flush=True)
            children.append(psutil.Process(int(process.stdout.readline())))
            return children[-1]

        agent = Claude(home, repo)
        agent.prompt()
        agent.status(process.pid, "busy")
        agent.run, agent.process = run, process
        return agent

    yield start
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()


@pytest.fixture
def look(watch):
    """Each look comes long enough after the last to be a new one."""
    once, steps = watch(), count()

    def look():
        world = once(seconds=6 * next(steps))
        assert SECRET not in repr(world)
        return world

    return look


def states(world):
    return {connector.name: (connector.state, connector.evidence) for connector in world.connectors}


def kill(child):
    child.send_signal(signal.SIGKILL)
    eventually(lambda: child.status() == psutil.STATUS_ZOMBIE)


def delta(agent, **lists):
    agent.row("attachment", attachment={"type": "deferred_tools_delta", "failedMcpServers": [], **lists})


def failing_call(agent, server, text):
    call = agent.call(f"mcp__{server}__query")
    agent.user([{"type": "tool_result", "tool_use_id": call, "content": text, "is_error": True}])


def test_the_life_of_a_local_server(home, start, look):
    configure("claude", home / ".claude.json", "db", LOCAL)
    assert states(look()) == {"db": ("unused", Evidence.NO_SESSION)}
    agent = start()
    assert states(look()) == {"db": ("unknown", None)}
    server = agent.run(LOCAL)
    assert [(c.state, c.pid, c.sessions) for c in look().connectors] == [("up", server.pid, (agent.id,))]
    kill(server)
    assert states(look()) == {"db": ("unknown", None)}
    world = look()
    assert (states(world), kinds(world)) == ({"db": ("down", Evidence.EXITED)}, ["ConnectorDown"])
    agent.run(LOCAL)
    assert states(look()) == {"db": ("up", Evidence.RUNNING)}
    update(home / ".claude.json", mcpServers={})
    assert look().connectors == ()


@pytest.mark.parametrize("why", ["switched off", "edited", "session ended"])
def test_an_exit_that_is_no_fault(home, repo, start, look, why):
    configure("claude", home / ".claude.json", "db", LOCAL)
    agent = start()
    server = agent.run(LOCAL)
    agent.result(agent.call("mcp__db__query"))
    assert states(look())["db"][0] == "up"
    kill(server)
    if why == "switched off":
        update(home / ".claude.json", projects={str(repo): {"disabledMcpServers": ["db"]}})
    elif why == "edited":
        configure("claude", home / ".claude.json", "db", ["other"])
    else:
        agent.process.kill()
        agent.process.wait()
    assert "ConnectorDown" not in kinds(look()) + kinds(look()) + kinds(look())


def test_a_process_that_may_be_a_subagents_can_end_with_it(home, start, look):
    configure("claude", home / ".claude.json", "db", LOCAL)
    agent = start()
    child = Claude(home, agent.cwd, parent=agent, start=look().now - timedelta(seconds=1))
    child.result(child.call("mcp__db__query"))
    server = agent.run(LOCAL)
    assert states(look())["db"][0] == "up"
    kill(server)
    assert "ConnectorDown" not in kinds(look()) + kinds(look()) + kinds(look())


def test_the_alert_names_only_the_session_whose_server_is_gone(home, start, look):
    configure("claude", home / ".claude.json", "db", LOCAL)
    lucky, unlucky = start(), start()
    lucky.run(LOCAL)
    server = unlucky.run(LOCAL)
    assert look().connectors[0].sessions == tuple(sorted([lucky.id, unlucky.id]))
    kill(server)
    look()
    assert [alert.sessions for alert in look().alerts] == [(unlucky.id,)]


def test_one_look_knows_of_an_exit_unless_a_child_could_be_the_server(home, start, watch):
    configure("claude", home / ".claude.json", "db", ["launcher-that-hides"])
    agent = start()
    child = agent.run(LOCAL)
    agent.result(agent.call("mcp__db__query"))
    assert states(watch()()) == {"db": ("up", Evidence.CALL_ANSWERED)}
    kill(child)
    assert states(watch()()) == {"db": ("down", Evidence.EXITED)}


def test_the_vendors_own_record_of_failure_and_recovery(home, repo, start, look):
    configure("claude", home / ".claude.json", "my.web", URL)
    configure("claude", repo / ".mcp.json", "unapproved", URL)
    agent = start()
    delta(agent, failedMcpServers=[{"name": name, "error": SECRET} for name in ("my.web", "unapproved")])
    unapproved = {"unapproved": ("unused", Evidence.NOT_APPROVED)}
    assert states(look()) == {"my.web": ("down", Evidence.NOT_CONNECTED), **unapproved}
    delta(agent, needsAuthMcpServers=["my.web"])
    assert states(look()) == {"my.web": ("degraded", Evidence.NEEDS_SIGN_IN), **unapproved}
    delta(agent, addedNames=["mcp__my_web__search"])
    assert states(look()) == {"my.web": ("up", Evidence.CONNECTED), **unapproved}


def test_a_failure_from_before_a_resume_is_over(home, repo, spawn, look):
    configure("claude", home / ".claude.json", "web", URL)
    agent = Claude(home, repo, start=look().now.replace(year=2020))
    agent.prompt()
    delta(agent, failedMcpServers=[{"name": "web"}])
    agent.status(spawn().pid, "idle")
    assert states(look()) == {"web": ("unknown", None)}


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("Connection closed", "down"),
        (f"Connection closed by the database at {SECRET}", "degraded"),
        ("The user doesn't want to proceed with this tool use.", "unknown"),
        ("Claude requested permissions to use mcp__web__query, but you haven't granted it yet.", "unknown"),
        ("<tool_use_error>InputValidationError</tool_use_error>", "unknown"),
    ],
)
def test_three_failing_calls_of_a_subagent(home, start, look, text, state):
    configure("claude", home / ".claude.json", "web", URL)
    child = start().subagent()
    for _ in range(3):
        failing_call(child, "web", text)
    assert states(look())["web"][0] == state


def test_a_file_that_breaks_degrades_a_sensor_until_it_is_mended(repo, start, look):
    configure("claude", file := repo / ".mcp.json", "db", LOCAL)
    start()
    look()
    good = file.read_text()
    file.write_text(good[:-1])
    world = look()
    broken = sensor(world, "connectors")
    assert (broken.health, broken.looked_in, list(states(world))) == ("degraded", str(file), ["db"])
    file.write_text(good)
    assert sensor(look(), "connectors").health == "ok"


@pytest.mark.parametrize(
    ("command_line", "command", "fits"),
    [
        (["/usr/bin/python3.12", "db.py"], ["python", "db.py"], True),
        (["python", "db.py", "--read-only"], ["python", "db.py"], False),
        (["python", "other.py"], ["python", "db.py"], False),
        (["node", "/bin/db-mcp", "--key", "k[1]"], ["db-mcp", "--key", ANY], True),
        (["npm exec @x/db@latest --port 1"], ["npx", "-y", "@x/db@latest", "--port", "1"], True),
        (["/bin/uv", "tool", "uvx", "db"], ["uvx", "db"], True),
        (["/My Tools/db", "a b"], ["/My Tools/db", "a b"], True),
        (["bash", "-c", "cat db.py"], ["python", "db.py"], False),
        (["anything"], [ANY], False),
    ],
)
def test_which_command_lines_are_a_commands(monkeypatch, command_line, command, fits):
    monkeypatch.setattr("garrison.processes.arguments.system.command_line", lambda pid: command_line)
    assert runs(os.getpid(), command) is fits


def test_a_remote_entry_that_becomes_a_local_one_has_not_exited(home, start, look):
    configure("claude", home / ".claude.json", "docs", URL)
    agent = start()
    agent.result(agent.call("mcp__docs__search"))
    assert states(look())["docs"][0] == "up"
    configure("claude", home / ".claude.json", "docs", LOCAL)
    assert "down" not in [states(look())["docs"][0] for _ in range(3)]


def test_a_project_with_no_list_of_servers_hides_no_others(home, look):
    configure("claude", home / ".claude.json", "docs", URL)
    update(home / ".claude.json", projects={"/elsewhere": {"mcpServers": None}})
    assert list(states(look())) == ["docs"]
