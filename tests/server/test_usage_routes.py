import csv
import io
import json
import os
import signal
from datetime import UTC, datetime

import psutil
import pytest

from garrison.base.saving import locked
from garrison.usage.background import NICENESS
from tests.support.demo import DemoServer
from tests.support.running import eventually, garrison
from tests.support.writers import SECRET, Claude, Gemini

MARCH_1, MARCH_3 = (datetime(2026, 3, day, 12, tzinfo=UTC) for day in (1, 3))


def get(server, path, body=None):
    with server.request(f"/api/usage{path}", body) as response:
        assert response.status == 200, response.read()
        return json.load(response)


def finished(server):
    return eventually(lambda: not (state := get(server, "/scan"))["running"] and state, 60)


def scan(server):
    get(server, "/scan", b"")
    return finished(server)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def agent(home, repo):
    agent = Claude(home, repo, start=MARCH_1)
    for tokens in (100_000, 260_000, 300_000):
        agent.finish(tokens)
    return agent


@pytest.fixture
def held_scan(agent, server, config):
    """A scan that is at work for as long as the test lasts, since it waits for another."""
    with locked(lock := config.with_name("usage.lock")):
        assert get(server, "/scan", b"")["running"]
        (child,) = psutil.Process(server.process.pid).children()
        eventually(lambda: str(lock) in (file.path for file in child.open_files()), 60)
        yield child


def test_nothing_is_read_until_a_scan_is_asked_for(agent, server, config):
    server.state()
    assert (get(server, "/scan")["finished_at"], config.with_name("usage.db").exists()) == (None, False)
    assert get(server, "")["rows"] == []
    state = scan(server)
    size = agent.path.stat().st_size
    assert (state["done_bytes"], state["total_bytes"], state["failure"], state["demo"]) == (size, size, None, False)
    assert get(server, "")["total"]["calls"] == 3


def test_the_routes_say_what_the_command_says(agent, home, repo, server):
    other = Gemini(home, repo, start=MARCH_3)
    other.prompt()
    other.finish(5_000)
    scan(server)
    cases = [
        ("?by=session", ["--by", "session"], [agent.id, other.id]),
        ("?by=vendor&since=2026-03-03", ["--by", "vendor", "--since", "2026-03-03"], ["gemini"]),
        ("?by=vendor&until=2026-03-02", ["--by", "vendor", "--until", "2026-03-02"], ["claude"]),
        ("?by=project&vendor=claude&vendor=vibe", ["--by", "project", "--vendor", "claude"], [str(repo)]),
    ]
    for path, flags, keys in cases:
        rows = get(server, path)["rows"]
        assert (rows, [row["key"] for row in rows]) == (
            json.loads(garrison("usage", "--json", *flags).stdout)["rows"],
            keys,
        )
    days = get(server, "/days")["vendors"]
    assert days == {vendor: get(server, f"?vendor={vendor}")["rows"] for vendor in ("claude", "gemini")}
    tax = get(server, f"/session?id={agent.id}")
    assert [turn["tax_tokens"] for turn in tax["turns"]] == [0, 10_000, 50_000]
    assert SECRET not in json.dumps([tax, days])


def test_csv_keeps_a_name_from_being_a_formula(agent, server):
    agent.model = "=1+1"
    agent.finish(1_000)
    scan(server)
    for path, column in (("?by=model&", "key"), (f"/session?id={agent.id}&", "model")):
        with server.request(f"/api/usage{path}format=csv") as response:
            last = list(csv.DictReader(io.StringIO(response.read().decode())))[-1]
        assert (last[column], last["output"], last["cost_usd"]) == ("'=1+1", "99", "")


def test_a_bad_request_is_explained(server):
    cases = [
        ("?by=week", 400, "'week' is not a grouping. Choose from day, vendor"),
        ("?vendor=clod", 400, "'clod' is not a vendor"),
        ("?since=%ff", 400, "is not a day"),
        ("/days?since=2026-03-02&until=2026-03-01", 400, "is after the last"),
        ("?sinse=7d", 400, "'sinse' is not a parameter"),
        ("?format=xml", 400, "json, csv"),
        ("/session", 400, "id="),
        ("/session?id=%00nobody", 404, "No session"),
    ]
    for path, status, words in cases:
        with server.request(f"/api/usage{path}") as response:
            assert (path, response.status, words in json.load(response)["error"]) == (path, status, True)
    for path, body in (("", None), ("/days", None), ("/session?id=a", None), ("/scan", None), ("/scan", b"")):
        assert server.request(f"/api/usage{path}", body, Authorization=None).status == 401


def test_one_scan_runs_at_low_priority_while_the_server_answers(held_scan, server):
    assert get(server, "/scan", b"")["running"]
    assert psutil.Process(server.process.pid).children() == [held_scan]
    assert held_scan.nice() == min(19, os.nice(0) + NICENESS)
    assert (server.state()["schema"], get(server, "")["rows"], get(server, "/scan")["running"]) == (1, [], True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_scan_ends_with_the_server(held_scan, server, number):
    server.process.send_signal(number)
    eventually(lambda: has_ended(held_scan))


def test_a_scan_that_is_killed_is_a_failure(held_scan, server):
    held_scan.kill()
    state = finished(server)
    assert ("ended early" in state["failure"], state["finished_at"]) == (True, None)


def test_a_scan_follows_the_settings_and_tells_of_a_mistake_in_them(agent, server, config):
    sound = config.read_text()
    config.write_text(f"{sound}prices = 7\n")
    assert str(config) in scan(server)["failure"]
    config.write_text(f'{sound}[prices."*"]\ninput = 0\noutput = 1000000\n')
    assert (scan(server)["failure"], get(server, "")["total"]["cost_usd"]) == (None, 3 * 99)


def test_a_damaged_index_is_named(server, config):
    (index := config.with_name("usage.db")).write_bytes(b"no database" * 100)
    assert str(index) in scan(server)["failure"]
    with server.request("/api/usage") as response:
        assert (response.status, str(index) in json.load(response)["error"]) == (409, True)


def test_the_demo_has_a_history_of_its_own(agent, home):
    before = set(home.parent.rglob("*"))
    with DemoServer(20) as server:
        assert scan(server)["demo"]
        report = get(server, "?by=session")
        sessions = {row["key"] for row in report["rows"]}
        on_map = {each["id"] for each in server.state()["sessions"] if each["context_tokens"] and not each["parent_id"]}
        assert (report["demo"], agent.id in sessions, set() < on_map < sessions) == (True, False, True)
        assert report["total"]["tax_usd"] > 0
    assert set(home.parent.rglob("*")) == before
