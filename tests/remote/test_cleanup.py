"""Both steps of stopping an orphan happen on the host that owns it."""

import json

from garrison.monitor.remote.asking import RemoteCleanup
from garrison.terminal import orphans as view
from garrison.world.cleanup import RecordedStop, Refusal, StopReport
from tests.orphans.yard import ENDED
from tests.remote.conftest import reported
from tests.remote.test_watching import PATIENCE_S, serve
from tests.support.running import eventually, garrison
from tests.support.worlds import T0


def leave_orphan(machine):
    """Each machine counts its own pids, so forking up to one gives the same pid on all."""
    marks = " ".join(f"{name}={value}" for name, value in ENDED.items())
    skip = "until (( $! >= 99 )); do true & done"
    return int(machine.run(f"true & {skip}; {marks} setsid sleep 600 </dev/null >/dev/null 2>&1 & echo $!"))


def is_running(machine, pid):
    return machine.run(f"cat /proc/{pid}/comm 2>/dev/null; true") == "sleep"


def test_the_commands_stop_it_there_and_spare_the_same_pid_elsewhere(network):
    one, two = network.machine("one"), network.machine("two")
    (pid,) = {leave_orphan(one), leave_orphan(two)}
    assert [row["pid"] for row in reported("orphans", "--host", "one")["orphans"]] == [pid]

    command = garrison("orphans", "inspect", "--host", "one", pid).stdout.splitlines()[-1].split()[1:]
    assert command[:-1] == ["orphans", "--host", "one", "stop"]
    for elsewhere in (["--host", "two"], []):
        (refusal,) = reported("orphans", *elsewhere, "stop", command[-1], code=1)["refusals"]
        assert refusal["reason"] == "No inspection gave this token."
    assert [member["pid"] for member in reported(*command)["stopped"]] == [pid]
    assert (is_running(one, pid), is_running(two, pid)) == (False, True)
    assert len(reported("orphans", "--host", "one", "stops")["stops"]) == 1

    assert (
        f"`garrison orphans --host two keep --undo {pid}`" in garrison("orphans", "--host", "two", "keep", pid).stdout
    )
    refused = garrison("orphans", "--host", "two", "inspect", pid)
    assert (refused.returncode, refused.stdout.count("--host two")) == (1, 1)


def test_the_page_s_routes_do_so_over_the_one_connection(build):
    pid = leave_orphan(build)
    before = build.cable.connections
    with serve("build") as server:

        def post(path, **body):
            with server.request(f"/api/orphans/{path}", json.dumps(body).encode()) as response:
                return json.load(response)

        (alert,) = eventually(lambda: server.state()["alerts"], PATIENCE_S)
        assert (alert["host"], f"`garrison orphans --host build inspect {pid}`" in alert["advice"]) == ("build", True)
        assert "No host 'other'" in post("inspect", pids=[pid], host="other")["error"]
        token = post("inspect", pids=[pid], host="build")["token"]
        assert [member["signal"] for member in post("stop", token=token, host="build")["stopped"]] == ["TERM"]
        eventually(lambda: not server.state()["alerts"], PATIENCE_S)
    assert build.cable.connections == before + 1
    assert not is_running(build, pid)


def test_a_stop_whose_answer_is_lost_says_where_to_look(build, configure):
    configure(f'remote.commands.build = "{build.home}/hangs-up"')
    (build.home / "hangs-up").write_text(f"#!/bin/sh\n{build.garrison} stream </dev/null; read wish")
    (build.home / "hangs-up").chmod(0o755)
    result = garrison("orphans", "--host", "build", "stop", "token")
    assert (result.returncode, "`garrison orphans --host build stops` says whether" in result.stderr) == (2, True)


def test_a_recorded_refusal_names_its_host_once():
    report = StopReport(refusals=(Refusal(pid=7, reason="It changed.", advice="Run `garrison orphans inspect 7`."),))
    recorded = RemoteCleanup("one", lambda _: (RecordedStop(at=T0, inspected=(), report=report),)).stops(1)
    assert "Run `garrison orphans --host one inspect 7`.\n" in view.stops(recorded, host="one")
