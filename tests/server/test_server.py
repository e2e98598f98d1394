import json
import re
import signal
import socket

import psutil
import pytest

from tests.support.running import Server, eventually, garrison
from tests.support.writers import Claude


@pytest.fixture
def agent(home, repo):
    agent = Claude(home, repo)
    agent.finish()
    return agent


def test_it_prints_one_link_listens_on_loopback_and_stops_on_ctrl_c(server):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{43}", server.link)
    listening = [c.laddr for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"]
    assert listening == [("127.0.0.1", server.port)]
    with server.request("/api/events") as open_page:
        open_page.readline()
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(10) == 0
    assert server.stop() == ""


def test_who_is_let_in(server):
    here = f"localhost:{server.port}"
    cases = [
        ("/api/state", {}, 200),
        ("/api/state", {"Host": here, "Origin": f"http://{here}"}, 200),
        ("/api/state", {"Authorization": None}, 401),
        ("/api/events", {"Authorization": None}, 401),
        (f"/api/state?token={server.token}", {"Authorization": None}, 401),
        ("/api/state", {"Authorization": "Bearer wröng"}, 401),
        ("/api/state", {"Host": f"rebound.example:{server.port}"}, 403),
        ("/", {"Host": "127.0.0.1.rebound.example"}, 403),
        ("/api/state", {"Origin": "https://site.example"}, 403),
        ("/api/state", {"Origin": "http://127.0.0.1:1"}, 403),
        ("/api/state", {"Origin": "null"}, 403),
        ("/", {"Authorization": None}, 200),
        ("/%2e%2e/app.py", {}, 404),
    ]
    for path, headers, status in cases:
        with server.request(path, **headers) as response:
            assert (path, headers, response.status) == (path, headers, status)
            policy = response.headers["Content-Security-Policy"]
            assert "default-src 'none'" in policy
            assert "unsafe" not in policy


def test_a_taken_port_is_passed_over_and_the_token_is_kept_for_its_owner(server, config):
    with socket.create_server(("127.0.0.1", 0)) as taken, Server(port := taken.getsockname()[1]) as second:
        assert (second.port != port, second.token, second.state()["schema"]) == (True, server.token, 1)
        assert f"Port {port} is taken" in second.stop()
    assert config.with_name("token").stat().st_mode & 0o777 == 0o600


def test_two_servers_show_one_world_and_either_can_be_killed(agent, server):
    def name_on(each):
        return [session["name"] for session in each.state()["sessions"]]

    with Server() as second:
        second.request(f"/api/sessions/{agent.id}/name", b'{"name": "Twin"}', **{"Content-Type": "application/json"})
        eventually(lambda: name_on(server) == name_on(second) == ["Twin"])
        second.process.kill()
    agent.finish(31_000)
    eventually(lambda: [tokens for _, tokens in server.state()["sessions"][0]["context_history"]] == [20_000, 31_000])
    assert server.stop() == ""


def test_an_appended_record_is_pushed(agent, server):
    with server.request("/api/events") as stream:
        worlds = (json.loads(line.removeprefix(b"data: ")) for line in stream if line.strip())
        assert next(worlds)["sessions"][0]["context_tokens"] == 20_000
        agent.finish(210_000)
        assert any(next(worlds)["sessions"][0]["context_stage"] == "handoff" for _ in range(5))


def test_alerts_are_silenced_from_the_page_and_from_the_command_line_alike(agent, server):
    (alert,) = server.state()["alerts"]
    assert server.request(f"/api/alerts/{alert['id']}", b'{"silence": "snoozed", "minutes": 5}').status == 204
    assert server.state()["alerts"] == []
    assert json.loads(garrison("status", "--json").stdout)["silenced_alerts"][0]["silence"] == "snoozed"
    assert garrison("alert", "restore", alert["id"]).returncode == 0
    eventually(lambda: server.state()["alerts"])


def test_a_bad_request_is_explained(agent, server):
    path = f"/api/alerts/{server.state()['alerts'][0]['id']}"
    cases = [
        (path, b"{", 400),
        (path, b'{"silence": "\xff"}', 400),
        (path, b'{"silence": "snoozed", "minutes": 1e30}', 400),
        (path, b" " * 5000, 413),
        ("/api/alerts/unknown", b'{"silence": "muted"}', 409),
    ]
    for path, body, status in cases:
        with server.request(path, body) as response:
            assert (response.status, bool(json.load(response)["error"])) == (status, True)
    assert len(server.state()["alerts"]) == 1


def names(world):
    return {session["id"]: session["name"] for session in world["sessions"]}


def test_a_name_is_given_from_the_page_and_from_the_command_line_alike(agent, server):
    path, generated = f"/api/sessions/{agent.id}/name", names(server.state())
    assert server.request(path, '{"name": " <b>Zoë</b> "}'.encode()).status == 204
    assert names(server.state()) == names(json.loads(garrison("status", "--json").stdout)) == {agent.id: "<b>Zoë</b>"}
    assert "<b>Zoë</b>" in server.state()["alerts"][0]["summary"]
    assert garrison("rename", agent.id, "Ada").returncode == 0
    eventually(lambda: names(server.state()) == {agent.id: "Ada"})
    assert server.request(path, b'{"name": null}').status == 204
    assert names(server.state()) == generated


def test_a_refused_name_is_explained_and_changes_nothing(agent, home, repo):
    other = Claude(home, repo)
    other.finish()
    with Server() as server:
        path, before = f"/api/sessions/{agent.id}/name", names(server.state())
        cases = [
            (path, {}, 400, 'Send {"name": "Ada"}'),
            (path, {"name": 7}, 400, "Expected `str | null`"),
            (path, {"name": " "}, 400, "blank"),
            (path, {"name": "x" * 25}, 400, "1 to 24 characters"),
            (path, {"name": "a\x1b[2J"}, 400, "control"),
            (path, {"name": "\ud800"}, 400, "Send"),
            (path, {"name": before[other.id].upper()}, 409, f"Another session is called {before[other.id]}."),
            ("/api/sessions/un%2Fknown/name", {"name": "Ada"}, 409, "no session 'un/known'"),
        ]
        for route, body, status, words in cases:
            with server.request(route, json.dumps(body).encode()) as response:
                assert (body, response.status, words in json.load(response)["error"]) == (body, status, True)
        assert server.request(path, b'{"name": "Ada"}', Authorization=None).status == 401
        assert names(server.state()) == before
