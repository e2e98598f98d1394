"""The two steps, on real processes."""

import json
import os
import shlex
import shutil
import signal
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil
import pytest

from garrison.base.errors import UserError
from garrison.ledger.machine import MachineStore, as_text
from garrison.monitor.cleanup import recorded_stops
from garrison.processes import linux, portable, stopping
from garrison.processes.vitals import Identity
from garrison.world.cleanup import UNIX_SOCKETS
from garrison.world.observations import LedgerRead, Milestone, Named, Silenced
from garrison.world.terms import Silence
from tests.orphans.yard import ENDED, IGNORE_TERM, LISTEN, child_of, orphans, running
from tests.support.running import eventually
from tests.support.worlds import T0, find


@pytest.fixture
def sql(config):
    def sql(statement, *values):
        with closing(sqlite3.connect(config.with_name("machine.db"))) as connection, connection:
            return connection.execute(statement, values).fetchall()

    return sql


def refusal(result):
    (only,) = result.refusals
    assert not getattr(result, "token", None)
    assert not getattr(result, "stopped", None)
    return only


def signals(report):
    assert report.refusals == ()
    return {member.pid: member.signal for member in report.stopped}


def test_an_inspection_stops_nothing_and_its_token_stops_only_what_it_listed(yard, cleanup):
    ssh_agent = shutil.copy("/bin/sleep", yard.home / "ssh-agent")
    top, other = yard.leave("bash", "-c", f"sleep 600 & {ssh_agent} 600 & wait"), yard.leave()
    child, shared = child_of(top, "sleep"), child_of(top, "ssh-agent")
    inspection = cleanup().inspect([child, top, top])
    (candidate,) = inspection.processes
    assert (candidate.pid, *(m.pid for m in candidate.children + candidate.spared)) == (top, child, shared)
    assert timedelta(seconds=50) < inspection.expires_at - datetime.now(UTC) <= timedelta(seconds=60)
    assert all(map(running, (top, child)))

    report = cleanup().stop(inspection.token)
    assert (signals(report), report.survivors) == ({top: "TERM", child: "TERM"}, ())
    assert list(map(running, (top, child, shared, other))) == [False, False, True, True]
    (recorded,) = recorded_stops(10)
    assert (recorded.inspected, recorded.report) == (inspection.processes, report)


@pytest.mark.parametrize("is_child", [False, True])
def test_a_listener_is_stopped_only_by_naming_its_port(yard, cleanup, is_child):
    command, said = yard.python(LISTEN)
    top = yard.leave("bash", "-c", f"{shlex.join(map(str, command))} & wait") if is_child else yard.leave(*command)
    port = said()
    for allowed in ((), [port + 1]):
        refused = refusal(cleanup().inspect([top], allowed))
        assert (refused.ports, refused.pid != top) == ((port,), is_child)
        assert f"--allow-port {port}" in refused.advice
    assert top in signals(cleanup().stop(cleanup().inspect([top], [port]).token))
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_shared_childs_port_counts_and_it_is_reported_if_it_goes_with_its_parent(yard, cleanup):
    command, said = yard.python(LISTEN)
    ollama = shutil.copy("/bin/bash", yard.home / "ollama")
    daemon = shlex.join([str(ollama), "-c", f"{shlex.join(map(str, command))} & wait"])
    top, port = yard.leave("bash", "-c", f"trap 'kill 0' EXIT; {daemon} & wait"), said()
    inspection = cleanup().inspect([top])
    shared, runner = inspection.processes[0].spared
    assert (refusal(inspection).ports, runner.ports) == ((port,), (port,))
    report = cleanup().stop(cleanup().inspect([top], [port]).token)
    assert signals(report) == {top: "TERM", shared.pid: None, runner.pid: None}


def test_udp_and_unix_listeners_count_and_a_client_does_not(yard, cleanup, repo):
    with socket.create_server(("127.0.0.1", 0)) as server:
        command, said = yard.python(
            f"client = socket.create_connection({server.getsockname()}); pair = socket.socketpair()\n"
            "unix = socket.socket(socket.AF_UNIX); unix.bind('dev.sock'); unix.listen()\n"
            "udp = socket.socket(type=socket.SOCK_DGRAM); udp.bind(('127.0.0.1', 0)); said = udp.getsockname()[1]"
        )
        pid, port = yard.leave(*command), said()
        assert refusal(cleanup().inspect([pid])).ports == (port, UNIX_SOCKETS)
        assert "the Unix socket dev.sock" in refusal(cleanup().inspect([pid], [port])).reason
        assert cleanup().inspect([pid], [port, UNIX_SOCKETS]).token
        assert portable.listening([pid], with_unix=True) == {pid: ((port,), ("dev.sock",))}


def test_a_port_that_a_new_child_opens_after_the_inspection_refuses_the_stop(yard, cleanup):
    command, said = yard.python(LISTEN)
    os.mkfifo(go := yard.home / "go")
    top = yard.leave("bash", "-c", f"read <{go}; {shlex.join(map(str, command))} & wait")
    token = cleanup().inspect([top]).token
    go.write_text("\n")
    port = said()
    assert (refusal(cleanup().stop(token)).ports, running(top)) == ((port,), True)
    assert recorded_stops(1)[0].report.refusals[0].ports == (port,)


def test_a_child_that_began_after_the_inspection_is_reported_and_not_signalled(yard, cleanup, monkeypatch):
    monkeypatch.setattr("garrison.monitor.cleanup._STRAGGLERS_S", 0.1)
    os.mkfifo(go := yard.home / "go")
    top = yard.leave("bash", "-c", f"read <{go}; sleep 600 & wait")
    token = cleanup().inspect([top]).token
    go.write_text("\n")
    late, report = child_of(top, "sleep"), cleanup().stop(token)
    assert (signals(report), [m.pid for m in report.survivors], running(late)) == ({top: "TERM"}, [late], True)


def test_a_successor_that_is_started_on_term_is_reported(yard, cleanup, monkeypatch):
    monkeypatch.setattr("garrison.monitor.cleanup._STRAGGLERS_S", 0.1)
    command, said = yard.python("signal.signal(15, lambda *_: (subprocess.Popen(['sleep', '600']), os._exit(0)))")
    pid, _, _ = yard.leave(*command), said(), yard.leave()
    report = cleanup().stop(cleanup().inspect([pid]).token)
    assert (signals(report), [member.program for member in report.survivors]) == ({pid: "TERM"}, ["sleep"])


def test_a_live_session_and_its_children_are_refused_by_name_and_spoil_a_batch(yard, watch, cleanup):
    agent, orphan = yard.claude(), yard.leave()
    pids = [agent.pid, agent.start(), agent.start(marks={}), agent.start(detach=True), agent.start(marks=ENDED)]
    name = find(watch()(), agent.session).name
    inspection = cleanup().inspect([orphan, *pids])
    assert (inspection.token, [r.pid for r in inspection.refusals]) == (None, pids)
    assert all(f"the live session {name}" in r.reason for r in inspection.refusals)


def test_a_session_that_is_resumed_between_the_steps_refuses_the_whole_batch(yard, cleanup):
    agent = yard.claude()
    pids = [agent.start(), yard.leave()]
    agent.kill()
    token = cleanup().inspect_all().token
    yard.claude(agent.session.id)
    assert "live session" in refusal(cleanup().stop(token)).reason
    assert all(map(running, pids))


def test_a_changed_start_time_is_another_process(yard, cleanup, sql):
    pid = yard.leave()
    token = cleanup().inspect([pid]).token
    # As if the process inspected had begun one clock tick before the one that has its pid now.
    plan = json.loads(sql("SELECT plan FROM token")[0][0])
    plan["starts"][str(pid)] = str(int(plan["starts"][str(pid)]) - 1)
    sql("UPDATE token SET plan = ?", json.dumps(plan))
    assert "another start time" in refusal(cleanup().stop(token)).reason
    assert running(pid)


@pytest.mark.parametrize("has_pidfd", [True, False])
def test_a_signal_is_sent_only_to_the_exact_start_time(yard, monkeypatch, has_pidfd):
    pid = yard.leave()
    start = linux.vitals(pid).start
    with monkeypatch.context() as only_one_way:
        only_one_way.delattr(os, "kill" if has_pidfd and hasattr(os, "pidfd_open") else "pidfd_open", raising=False)
        wrong = stopping.send(Identity(pid, str(int(start) - 1)), signal.SIGKILL)
        right = stopping.stop([Identity(pid, start)], 5)
    assert (wrong, right) == (False, {Identity(pid, start): "TERM"})
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == -signal.SIGTERM


@pytest.mark.parametrize(("age_s", "works"), [(50, True), (61, False), (-3600, False)])
def test_a_token_is_good_for_a_minute(yard, cleanup, sql, age_s, works):
    pid = yard.leave()
    token = cleanup().inspect([pid]).token
    sql("UPDATE token SET at = ?", as_text(datetime.now(UTC) - timedelta(seconds=age_s)))
    reasons = [refused.reason for refused in cleanup().stop(token).refusals]
    assert reasons == ([] if works else ["This token has expired: it was good for 60 seconds."])
    assert running(pid) is not works


def test_a_token_works_once_even_for_those_who_race(yard, cleanup):
    token, racers = cleanup().inspect([yard.leave()]).token, [cleanup() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        reports = sorted(pool.map(lambda racer: racer.stop(token), racers), key=lambda report: len(report.stopped))
    assert [refusal(report).reason for report in reports[:3]] == ["This token has been used already."] * 3
    assert (len(reports[3].stopped), len(recorded_stops(10))) == (1, 1)
    assert refusal(cleanup().stop("\udc80 made up")).reason == "No inspection gave this token."


def test_one_that_ignores_term_is_killed_and_a_suspended_one_is_woken_for_it(yard, cleanup):
    command, said = yard.python(IGNORE_TERM)
    polite, said_too = yard.python("signal.signal(signal.SIGTERM, lambda *_: os._exit(0))")
    stubborn, suspended, gone = yard.leave(*command), yard.leave(*polite), yard.leave()
    said(), said_too()
    os.kill(suspended, signal.SIGSTOP)
    token = cleanup().inspect_all().token
    os.kill(gone, signal.SIGKILL)
    eventually(lambda: not running(gone))
    assert signals(cleanup().stop(token, grace_s=1)) == {stubborn: "KILL", suspended: "TERM", gone: None}
    assert not running(stubborn)


def test_one_that_no_signal_reaches_is_not_called_gone(yard, cleanup, monkeypatch):
    pid = yard.leave()
    monkeypatch.setattr(stopping, "send", lambda identity, number: False)
    report = cleanup().stop(cleanup().inspect([pid]).token)
    assert (report.stopped, [member.pid for member in report.survivors]) == ((), [pid])


def test_another_users_process_is_refused(yard, cleanup, monkeypatch):
    pid = yard.leave()
    token = cleanup().inspect([pid]).token
    # Only root could start a process as someone else, so it is Garrison that changes.
    monkeypatch.setattr(os, "getuid", lambda: os.geteuid() + 1)
    assert "another user's" in refusal(cleanup().inspect([pid])).reason
    assert ("another user's" in refusal(cleanup().stop(token)).reason, running(pid)) == (True, True)


def test_keeping_silences_a_tree_across_restarts_until_it_is_undone(yard, watch, cleanup):
    top, look = yard.leave("bash", "-c", "sleep 600 & wait"), watch()
    child = child_of(top, "sleep")
    assert orphans(look()) == {top, child}
    token = cleanup().inspect([top]).token
    cleanup().keep(top)
    assert (look().alerts, watch()().alerts) == ((), ())
    assert [row.pid for row in cleanup().leftovers().kept] == [top, child]
    assert f"--undo {top}" in refusal(cleanup().inspect([child])).advice
    assert (len(cleanup().stop(token).refusals), running(top)) == (2, True)
    with pytest.raises(UserError, match=f"--undo {top}"):
        cleanup().release(child)

    cleanup().release(top)
    look()
    assert orphans(look()) == {top, child}
    cleanup().keep(child)
    assert orphans(look()) == set(), "its launcher could take it along"


def test_psutil_reads_what_proc_does(yard):
    pid = yard.leave(marks=ENDED | {"OTHER": "x"})
    ours, theirs = linux.vitals(pid), portable.vitals(pid)
    assert (ours.parent, ours.leader, ours.has_terminal) == (theirs.parent, theirs.leader, theirs.has_terminal)
    assert float(theirs.start) == psutil.Process(pid).create_time()
    for system in (linux, portable):
        assert system.variables(pid, (b"CLAUDE_PID=",)) == {"CLAUDE_PID": ENDED["CLAUDE_PID"]}
        assert (system.users(pid), system.whole_command_line(pid)) == ({os.getuid()}, ["sleep", "600"])


def test_a_ledger_of_version_2_opens_whole_and_takes_a_stop(yard, cleanup, config):
    """The file was written by the Garrison whose ledger had that format."""
    shutil.copyfile(Path(__file__).with_name("machine-v2.db"), config.with_name("machine.db"))
    pid = yard.leave()
    assert signals(cleanup().stop(cleanup().inspect([pid]).token)) == {pid: "TERM"}
    with closing(MachineStore()) as store:
        assert store.read() == LedgerRead(
            (Milestone("clean", T0, "/shop/HANDOFF.md", True, "/shop"),),
            (Silenced("0000000a", Silence.MUTED, T0),),
            (Named("clean", "Ada", T0),),
        )


def test_with_a_damaged_ledger_orphans_show_but_none_is_stopped(yard, watch, cleanup, config):
    config.with_name("machine.db").write_text("not a database" * 100)
    pid = yard.leave()
    assert orphans(watch()()) == {pid}
    with pytest.raises(UserError, match="cannot be used"):
        cleanup().inspect([pid])


@pytest.mark.parametrize("statement", ["BEGIN IMMEDIATE", "ALTER TABLE descendant RENAME TO lost"])
def test_a_ledger_that_fails_after_the_signals_does_not_lose_the_report(yard, cleanup, config, monkeypatch, statement):
    monkeypatch.setattr("garrison.ledger.machine._BUSY_TIMEOUT_S", 0.05)
    pid, stop = yard.leave(), stopping.stop
    token = cleanup().inspect([pid]).token
    with closing(sqlite3.connect(config.with_name("machine.db"))) as other:
        monkeypatch.setattr(stopping, "stop", lambda *details: other.execute(statement) and stop(*details))
        assert signals(cleanup().stop(token)) == {pid: "TERM"}
    assert recorded_stops(1)[0].inspected[0].pid == pid


def test_with_a_ledger_that_takes_no_write_orphans_are_listed_but_none_is_stopped(yard, cleanup, config, monkeypatch):
    monkeypatch.setattr("garrison.ledger.machine._BUSY_TIMEOUT_S", 0.05)
    first = yard.leave()
    token, second = cleanup().inspect([first]).token, yard.leave()
    with closing(sqlite3.connect(config.with_name("machine.db"))) as other:
        other.execute("BEGIN IMMEDIATE")
        assert [row.pid for row in cleanup().leftovers().orphans] == [first, second]
        with pytest.raises(UserError, match="cannot be used"):
            cleanup().stop(token)
    assert running(first)
