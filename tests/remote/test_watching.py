"""Sessions and load on other machines, through a real ssh and sshd."""

import json
import subprocess
from datetime import UTC, datetime

import psutil
import pytest

from tests.remote.conftest import reported
from tests.support.running import COMMAND, Server, eventually, free_port, garrison, new_repository
from tests.support.sshd import script
from tests.support.writers import SECRET, WRITERS, Claude

PATIENCE_S = 40


def serve(*hosts):
    return Server(command=[*COMMAND, "up", "--no-open", "--port", "0", *(f"--host={host}" for host in hosts)])


def once(server, condition):
    """The first World whose only host and session meet the condition."""

    def look():
        world = server.state()
        return world["sessions"] and condition(world["hosts"][0], world["sessions"][0]) and world

    return eventually(look, PATIENCE_S, lambda: json.dumps(server.state(), indent=1))


def test_status_shows_what_the_host_itself_shows_and_no_private_text_crosses(build, configure):
    repo = new_repository(build.home / "shop")
    for writer in WRITERS:
        session = writer(build.home, repo)
        session.prompt()
        session.edit(repo / "cart.py", tokens=30_000)
    crossed = build.home / "crossed"
    tapped = script(build.home / "tapped", f'{build.garrison} "$@" | tee {crossed}')
    configure(f'remote.commands.build = "{tapped}"')

    world, own = reported("status", "--host", "build"), json.loads(build.run(f"{build.garrison} status --json"))
    assert len(own["sessions"]) == len(WRITERS)
    assert world["sessions"] == [{**s, "id": f"{s['id']}@build", "host": "build"} for s in own["sessions"]]
    assert [(a["id"], a["summary"]) for a in world["alerts"]] == [
        (f"{a['id']}@build", f"build: {a['summary']}") for a in own["alerts"]
    ]
    (host,) = world["hosts"]
    assert (host["link"], host["mode"], host["notes"], host["skew_s"]) == ("connected", "batch", [], 0)
    assert host["load"]["cpu"]["percent"] is not None
    assert "cart.py" in crossed.read_text()
    assert SECRET not in crossed.read_text()
    assert build.cable.connections == 2


def test_equal_paths_and_ids_on_three_machines_are_no_collision(network, home, repo, configure):
    for where in (home, network.machine("one").home, network.machine("two").home):
        session = Claude(where, repo, session="same")
        session.prompt()
        session.edit(repo / "cart.py")
    configure('remote.hosts = ["one", "two"]')
    world = reported("status")
    assert [(s["id"], s["worktree"]) for s in world["sessions"]] == [
        (key, str(repo)) for key in ("same", "same@one", "same@two")
    ]
    assert [lease["host"] for lease in world["leases"]] == ["local", "one", "two"]
    assert (world["alerts"], world["headline"]) == ([], "3 working")
    assert [host["name"] for host in reported("status", "--host", "two")["hosts"]] == ["two"]
    assert reported("status", "--local")["hosts"] == []


def test_load_has_a_box_for_each_host_and_none_borrows_our_numbers(network, build):
    Claude(build.home, "/srv/shop").prompt()
    network.machine("away").cable.state = "cut"
    heard, lost = reported("load", "--host", "build", "--host", "away")["hosts"]
    assert (heard["mode"], [s["worktree"] for s in heard["sessions"]]) == ("batch", ["/srv/shop"])
    assert heard["load"]["ram"]["used_bytes"] > 0
    assert (lost["link"], lost["load"], lost["read_at"], lost["sessions"]) == ("lost", None, None, [])

    command = [*COMMAND, "load", "--watch", "--json", "--host", "build"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watch:
        hosts = (json.loads(line)["hosts"][0] for _, line in zip(range(10), watch.stdout, strict=False))
        streamed = next((host for host in hosts if host["load"]), None)
        watch.terminate()
    assert streamed["mode"] == "streaming"


def test_a_lost_host_turns_to_fog_and_comes_back_with_what_it_missed(build):
    session = Claude(build.home, "/srv/shop")
    session.prompt()
    session.call("read", tokens=41_000)
    with serve("build") as server:
        world = once(server, lambda host, s: host["load"] and s["context_tokens"] == 41_000)
        assert (world["hosts"][0]["mode"], world["sessions"][0]["activity"]) == ("streaming", "working")
        session.call("read", tokens=42_000)
        once(server, lambda host, s: s["context_tokens"] == 42_000)
        assert build.cable.connections == 1

        build.cable.state, cut_at = "cut", datetime.now(UTC)
        world = once(server, lambda host, s: host["retry_at"])
        (host,), (shown,) = world["hosts"], world["sessions"]
        assert (host["link"], host["weather"], host["load"]) == ("lost", "fog", None)
        assert any(words in host["problem"] for words in ("was closed", "cannot be reached"))
        assert (datetime.fromisoformat(host["read_at"]) - cut_at).total_seconds() < 0.5
        assert (shown["activity"], shown["context_tokens"]) == ("unknown", None)
        assert world["headline"] == "1 unknown, 1 host lost"
        with server.request(f"/api/sessions/{shown['id']}/name", b'{"name": "Ada"}') as refused:
            assert (refused.status, "nothing was done" in json.load(refused)["error"]) == (409, True)

        session.finish(tokens=43_000)
        build.cable.state = "whole"
        world = once(server, lambda host, s: host["link"] == "connected")
        assert (world["sessions"][0]["context_tokens"], world["hosts"][0]["problem"]) == (43_000, None)
        server.process.kill()
    # Not even a server that is killed leaves anything running there.
    eventually(lambda: "stream" not in build.run("cat /proc/[0-9]*/cmdline; true"), PATIENCE_S)


def test_a_host_that_is_read_in_batches_is_connected_to_for_each(build, configure):
    session = Claude(build.home, "/srv/shop")
    session.finish(tokens=41_000)
    configure("remote.batch_every_s.build = 3600")
    with serve("build") as server:
        world = once(server, lambda host, s: host["load"])
        assert world["hosts"][0]["mode"] == "batch"
        eventually(lambda: not psutil.Process(server.process.pid).children())
        with server.request(f"/api/sessions/{session.id}@build/name", b'{"name": "Ada"}') as response:
            assert response.status == 204
        once(server, lambda host, s: s["name"] == "Ada")


def test_a_config_made_for_typing_opens_no_port_and_runs_nothing_else(network):
    port, ran = free_port(), network.bin / "ran"
    typing = f"RequestTTY force\nRemoteCommand touch {ran}\nPermitLocalCommand yes\nLocalCommand touch {ran}\n"
    machine = network.machine("build", ssh_config=f"{typing}LocalForward {port} 127.0.0.1:{port}")
    Claude(machine.home, "/srv/shop").prompt()
    with serve("build") as server:
        once(server, lambda host, s: host["link"] == "connected")
        (ssh,) = psutil.Process(server.process.pid).children()
        assert [connection.status for connection in ssh.net_connections()] == [psutil.CONN_ESTABLISHED]
    assert not ran.exists()


def test_names_and_silences_are_kept_on_the_host(build):
    session = Claude(build.home, "/srv/shop")
    session.prompt()
    session.finish()
    with serve("build") as server:
        (alert,) = once(server, lambda host, s: s["activity"] == "idle")["alerts"]
        assert server.request(f"/api/alerts/{alert['id']}", b'{"silence": "muted"}').status == 204
        assert server.request(f"/api/sessions/{session.id}@build/name", b'{"name": "Ada"}').status == 204
        world = server.state()
        assert (world["alerts"], world["sessions"][0]["name"]) == ([], "Ada")
        assert server.request(f"/api/sessions/{session.id}@build/name", b'{"name": " "}').status == 400
        with server.request(f"/api/sessions/{session.id}@build/jump", b"{}") as response:
            assert json.load(response)["message"].startswith("On build: ")
    assert garrison("rename", "--host", "build", "ada", "Bea").stdout == "Ada is now called Bea.\n"
    assert reported("jump", "--host", "build", "bea")["session"] == f"{session.id}@build"
    assert garrison("alert", "restore", alert["id"]).returncode == 0
    own = json.loads(build.run(f"{build.garrison} status --json"))
    assert [a["summary"] for a in own["alerts"]] == ["Bea finished its turn"]
    refused = garrison("rename", "--host", "build", "nobody", "Cy")
    assert (refused.returncode, "build: There is no session 'nobody'" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["status", "--host=-oProxyCommand=id"], "cannot be a host"),
        (["status", "--host", "a b"], "cannot be a host"),
        (["load", "--host", "local"], "cannot be a host"),
        (["orphans", "--host", ""], "cannot be a host"),
        (["status", "--host", "a", "--local"], "either --host or --local"),
        (["up", "--demo", "--host", "a"], "takes no --host"),
        (["orphans", "--host", "a", "stop", "--host", "b", "token"], "only one --host"),
    ],
)
def test_mistakes_are_refused_before_ssh_is_started(arguments, message, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = garrison(*arguments)
    assert (result.returncode, message in result.stderr) == (2, True)
