"""The real server, with real transcripts and a real command."""

import json
import sys

import psutil
import pytest

from tests.support.running import Server, eventually
from tests.support.writers import Claude
from tests.support.writers.base import SECRET


@pytest.fixture
def inbox(home, config):
    """Returns what the user's command has been given so far."""
    path = home / "inbox"
    path.touch()
    configure(config, command=["sh", "-c", 'cat >> "$0"', str(path)])
    return lambda: [json.loads(line) for line in path.read_text().splitlines()]


def configure(config, **values):
    with config.open("a") as file:
        file.writelines(f"notifications.{key} = {json.dumps(value)}\n" for key, value in values.items())


def finished(home, repo):
    agent = Claude(home, repo)
    agent.finish()
    return agent


def told(messages):
    return [who["id"] for message in messages for alert in message["alerts"] for who in alert["sessions"]]


def test_a_new_alert_reaches_open_pages_and_the_command_and_an_old_one_neither(home, repo, config, inbox):
    configure(config, delay_s=1)
    finished(home, repo)
    with Server() as server, server.request("/api/events") as stream:
        worlds = (json.loads(line.removeprefix(b"data: ")) for line in stream if line.strip())
        assert next(worlds)["notifications"] == []
        agent = finished(home, repo)
        world = eventually(lambda: (world := next(worlds))["notifications"] and world)
        (message,) = eventually(inbox)
    (shown,), (alert,) = world["notifications"], message["alerts"]
    name = next(session["name"] for session in world["sessions"] if session["id"] == agent.id)
    assert (shown["title"], shown["body"].splitlines()[0]) == (f"shop (main) · {name}", f"{name} finished its turn")
    assert (message["id"], message["body"], alert["id"]) == (shown["id"], shown["body"], shown["alert_id"])
    assert (alert["kind"], alert["repository"], alert["branch"]) == ("TurnFinished", str(repo), "main")
    assert alert["sessions"] == [{"id": agent.id, "name": name, "vendor": "claude"}]
    assert SECRET not in json.dumps(message)


def test_of_two_servers_one_speaks_and_the_other_takes_over(home, repo, config, inbox):
    configure(config, delay_s=0)
    with Server() as first, Server() as second:
        one = finished(home, repo)
        eventually(lambda: inbox() and second.state()["notifications"])
        first.stop()
        two = finished(home, repo)
        eventually(lambda: two.id in told(inbox()))
    assert told(inbox()) == [one.id, two.id]


def test_a_command_that_hangs_holds_nothing_up_and_ends_with_the_server(home, repo, config):
    configure(config, delay_s=0, timeout_s=300, command=["sh", "-c", "sleep 600 & wait"])
    with Server() as server:
        for count in (1, 2):
            finished(home, repo)
            eventually(lambda count=count: len(server.state()["notifications"]) == count)
        started = psutil.Process(server.process.pid).children(recursive=True)
    assert len(started) == 2
    eventually(lambda: not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in started))


def test_a_failing_command_is_told_of_once_without_its_words(home, repo, config):
    runs = home / "runs"
    configure(config, delay_s=0, command=["sh", "-c", f"echo {SECRET} >&2; echo >> {runs}; exit 3"])
    with Server() as server:
        for count in (1, 2, 3):
            finished(home, repo)
            eventually(lambda count=count: runs.exists() and len(runs.read_text()) == count)
        shown, printed = server.state()["notifications"], server.stop()
    assert [n["title"] for n in shown if not n["alert_id"]] == ["Garrison's notification command failed"]
    assert printed.count("sh exited with 3") == 1
    assert SECRET not in printed + json.dumps(shown)


def test_the_demo_tells_its_page_and_no_command(inbox):
    quick = "import time; real = time.monotonic; time.monotonic = lambda: real() * 8"
    run = "import runpy; runpy.run_module('garrison', run_name='__main__')"
    with Server(command=[sys.executable, "-c", f"{quick}; {run}", "--demo", "--no-open"]) as demo:
        eventually(lambda: len({n["at"] for n in demo.state()["notifications"]}) > 1, 30)
    assert inbox() == []
