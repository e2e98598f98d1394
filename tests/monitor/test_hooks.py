"""What hooks add to the World, with real processes standing in for the agents."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from garrison.ledger import leases
from garrison.ledger.machine import MachineStore
from garrison.monitor.live import Monitor, status
from garrison.monitor.settings import user_settings
from tests.support.payloads import Hooks
from tests.support.running import eventually, garrison
from tests.support.telemetry import begin, stored, tell
from tests.support.worlds import find, kinds, replayed, sensor
from tests.support.writers import Claude, Codex, Gemini, OpenCode

# Each line that it reads is a variable, with which it starts a child. An empty line ends the children.
AGENT = """
import os, subprocess, sys
children = []
print(flush=True)
for line in sys.stdin:
    if line.strip():
        children.append(subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=os.environ | dict([line.split()])))
    while children and not line.strip():
        children.pop().communicate()
    print(flush=True)
"""
COMMAND = {"codex": "CODEX_THREAD_ID a-thread", "gemini": "GEMINI_CLI 1"}


class Guarded:
    """A session with its transcript, its hooks and its process."""

    def __init__(self, writer, process):
        self.writer, self.process, self.id = writer, process, writer.id
        self.hooks = Hooks(writer.vendor, writer.cwd, writer.id, transcript=writer.path)

    def tell(self, *payloads):
        return tell(self.hooks, *payloads, parent=self.process)

    def ask(self, command="make"):
        """Returns the call's id in the transcript."""
        call = self.writer.call("shell", command)
        self.tell(self.hooks.shell(command), self.hooks.approval(command))
        return call

    def child(self, variable):
        print(variable, file=self.process.stdin, flush=True)
        self.process.stdout.readline()


@pytest.fixture
def launch(home, repo, spawn, monkeypatch):
    monkeypatch.setattr("garrison.sensors.hooks._COMMANDS_EVERY", timedelta(0))
    monkeypatch.setattr("garrison.guard.leasing.judging.STATUS_WAIT_S", 60)
    started = []

    def launch(vendor, holds=None):
        (home / vendor).write_text(AGENT)
        with open(holds or home / "nothing", "ab") as held:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": held, "text": True}
            started.append(spawn(sys.executable, home / vendor, cwd=repo, **pipes))
        started[-1].stdout.readline()
        return started[-1]

    yield launch
    for process in started:
        process.stdin.close()
        process.stdout.close()


@pytest.fixture
def guarded(home, repo, launch):
    def guarded(kind, process=None):
        if kind is Codex:
            writer = Codex(home, repo)
            process = launch("codex", writer.path)
        else:
            process = process or launch(kind.vendor)
            writer = kind(home, repo)
        agent = Guarded(writer, process)
        writer.prompt()
        agent.tell(agent.hooks.prompt())
        return agent

    return guarded


def doing(look, agent):
    """The same for a monitor that has been running as for a `status` that starts now."""
    (activity,) = {find(world, agent).activity for world in (look(), status(user_settings()))}
    return activity


@pytest.mark.parametrize("kind", [Gemini, OpenCode])
def test_two_that_the_guess_would_swap_have_their_own_pids(watch, launch, guarded, kind):
    older, younger = launch(kind.vendor), launch(kind.vendor)
    first, second, look = guarded(kind, older), guarded(kind, younger), watch()
    assert [find(look(), agent).pid for agent in (first, second)] == [older.pid, younger.pid]
    older.kill()
    older.wait()
    assert [doing(look, agent) for agent in (first, second)] == ["ended", "working"]


def test_an_unguarded_neighbour_gets_the_process_that_is_left(watch, home, repo, launch, guarded):
    older, younger = launch("gemini"), launch("gemini")
    first, neighbour = guarded(Gemini, older), Gemini(home, repo)
    assert [find(watch()(), agent).pid for agent in (first, neighbour)] == [older.pid, younger.pid]


@pytest.mark.parametrize("kind", [Gemini, OpenCode])
def test_a_process_has_moved_on_from_all_but_its_latest_and_those_at_work(watch, guarded, kind):
    left = guarded(kind)
    left.writer.finish()
    busy, latest = guarded(kind, left.process), guarded(kind, left.process)
    latest.writer.finish()
    look = watch()
    look()
    assert [find(look(), agent).activity for agent in (left, busy, latest)] == ["ended", "working", "idle"]
    latest.tell(latest.hooks.end())
    assert find(look(), latest).activity == "ended"


def test_a_guarded_session_is_followed_however_long_it_is_quiet(watch, launch, guarded):
    process = launch("gemini")
    agent = guarded(Gemini, process)
    agent.ask()
    assert kinds(watch()(hours=3)) == ["AgentAwaitingInput"]


def test_a_pid_of_another_process_table_is_not_believed(watch, launch, guarded):
    agent = guarded(Gemini)
    stored(lambda connection: connection.executescript("UPDATE hooked SET boot = 'a container', pid = 1"))
    assert find(watch()(), agent).pid == agent.process.pid


def test_a_reported_window_replaces_an_assumed_one_before_rot_is_judged(watch, guarded, config):
    agent = guarded(OpenCode)
    agent.writer.model = "small"
    config.write_text(f"{config.read_text()}\n[context.windows]\nsmall = 100000\n")
    agent.writer.finish(95_000)
    agent.tell(agent.hooks.stop(window=400_000))
    look = watch()
    session = find(look(), agent)
    assert (session.context_window, session.context_window_assumed, session.context_stage) == (400_000, False, "nimble")
    assert stored(lambda connection: connection.execute("SELECT * FROM milestone").fetchall()) == []
    agent.tell(agent.hooks.prompt(window=120_000))
    assert (find(look(), agent).context_window, "HandoffDue" in kinds(look())) == (120_000, True)


@pytest.mark.parametrize("kind", [Codex, Gemini])
def test_an_approval_waits_until_its_command_has_a_process(watch, guarded, kind):
    agent, look = guarded(kind), watch()
    assert doing(look, agent) == "working"
    agent.ask()
    agent.child("GEMINI_SESSION_ID a-hook")
    agent.child("AN errand")
    assert doing(look, agent) == "awaiting_input"
    assert (find(look(), agent).waiting_for, find(look(), agent).activity_source) == ("approval", "vendor")
    agent.child(COMMAND[kind.vendor])
    assert doing(look, agent) == "working"
    agent.child("")
    assert find(look(), agent).activity == "working"


def test_one_process_answers_one_approval_and_another_commands_answers_none(watch, guarded):
    agent, look = guarded(Codex), watch()
    agent.ask("make one")
    agent.ask("make two")
    agent.tell(agent.hooks.shell("allowed"))
    for expected in ("awaiting_input", "awaiting_input", "working"):
        agent.child(COMMAND["codex"])
        assert doing(look, agent) == expected


@pytest.mark.parametrize("kind", [Codex, Gemini, OpenCode])
@pytest.mark.parametrize("how", ["its hook", "the turn's hook", "refused", "escaped", "killed"])
def test_an_approval_does_not_wait_for_ever(watch, guarded, kind, how):
    agent, look = guarded(kind), watch()
    call = agent.ask()
    agent.tell(agent.hooks.after(agent.hooks.shell("another", call="2")))
    assert doing(look, agent) == "awaiting_input"
    match how:
        case "its hook":
            agent.tell(agent.hooks.after(agent.hooks.shell("make")))
        case "the turn's hook":
            agent.tell(agent.hooks.stop())
        case "refused":
            agent.writer.result(call, ok=False)
        case "escaped":
            agent.writer.interrupt()
        case "killed":
            (agent.writer.home / ".codex/tmp").mkdir(parents=True)
            agent.process.kill()
            agent.process.wait()
    assert doing(look, agent) == {"escaped": "idle", "killed": "ended"}.get(how, "working")


def test_an_escaped_approval_does_not_come_back_with_the_next_turn(watch, guarded):
    agent, look = guarded(Gemini), watch()
    agent.ask()
    agent.writer.interrupt()
    agent.writer.prompt()
    assert doing(look, agent) == "working"
    agent.writer.call("shell")
    assert doing(look, agent) == "working"


def test_an_answer_that_is_stored_before_its_question_still_counts(watch, guarded):
    agent, look = guarded(OpenCode), watch()
    agent.writer.call("shell")
    look()
    hooks = agent.hooks
    for _, store in [begin(hooks, p, agent.process) for p in (hooks.approval("rm"), hooks.approval_answered())][::-1]:
        store()
        assert doing(look, agent) == "working"
    agent.tell(hooks.approval("rm"))
    assert doing(look, agent) == "awaiting_input"


@pytest.mark.parametrize("kind", [Gemini, OpenCode])
def test_the_subagent_that_asks_is_named(watch, guarded, kind):
    agent = guarded(kind)
    agent.writer.call({"gemini": "invoke_agent", "opencode": "task"}[kind.vendor])
    child = agent.writer.subagent()
    child.call("shell")
    agent.tell(Hooks(kind.vendor, agent.writer.cwd, agent.id, agent=child.id).approval("make"))
    assert [(alert.kind, alert.subagent) for alert in watch()().alerts] == [("AgentAwaitingInput", child.id)]


def test_a_vendors_own_status_beats_a_hook(watch, home, repo, spawn):
    agent = Guarded(Claude(home, repo), spawn())
    agent.ask()
    agent.writer.status(agent.process.pid, "busy")
    assert doing(watch(), agent) == "working"


def test_a_replay_reads_no_ledger(home, guarded):
    agent = guarded(Codex)
    agent.ask()
    assert find(replayed(home, datetime.now(UTC)), agent).activity == "working"


def held(world):
    return {lease.session: [file.rpartition("/")[2] for file in lease.files] for lease in world.leases}


def test_a_claim_holds_while_its_call_is_open_and_contests_only_once_it_is_made(watch, repo, guarded):
    first, second, look = guarded(Gemini), guarded(Gemini), watch()
    first.writer.call("edit", str(repo / "a.py"))
    first.tell(edit := first.hooks.edit(repo / "a.py"), first.hooks.after(edit))
    refused = second.writer.call("edit", str(repo / "b.py"))
    second.tell(second.hooks.edit(repo / "b.py"))
    assert (held(look()), kinds(look())) == ({first.id: ["a.py"], second.id: ["b.py"]}, [])
    assert {lease.repository for lease in look().leases} == {find(look(), first).repository}
    second.writer.result(refused, ok=False)
    assert (held(look()), kinds(look())) == ({first.id: ["a.py"]}, [])

    second.tell(edit := second.hooks.edit(repo / "c.py"), second.hooks.after(edit))
    for world in (look(), status(user_settings())):
        assert [(alert.kind, alert.severity) for alert in world.alerts] == [("WorktreeContested", "critical")]
    assert (held(look(minutes=11)), kinds(look(minutes=11))) == ({}, [])


def test_a_running_monitor_has_an_unguarded_edit_deny_a_guarded_one_which_raises_nothing(watch, home, repo, guarded):
    holder, agent = Claude(home, repo), guarded(Gemini)
    holder.prompt()
    holder.edit(repo / "a.py")
    status(user_settings())
    assert stored(leases.read_leases, 0) == []
    look = watch()
    look()
    denied = agent.writer.call("edit", str(repo / "a.py"))
    assert agent.tell(agent.hooks.edit(repo / "a.py")).denied
    agent.writer.result(denied, ok=False)
    assert (held(look()), kinds(look())) == ({holder.id: ["a.py"]}, [])


def test_a_transcript_does_not_move_a_hooks_own_row(watch, repo, guarded):
    agent = guarded(Gemini)
    agent.tell(edit := agent.hooks.edit(repo / "a.py"), agent.hooks.after(edit))
    (before,) = stored(leases.read_leases, 0)
    agent.writer.edit(repo / "a.py")
    watch()()
    assert [lease.edited_at for lease in stored(leases.read_leases, 0)] == [before.edited_at]


def test_a_released_lease_leaves_the_world_until_the_next_edit(watch, home, repo):
    agent, look = Claude(home, repo), watch()
    agent.edit(repo / "a.py")
    assert held(look()) == {agent.id: ["a.py"]}
    assert garrison("lease", "release", "-d", repo).returncode == 0
    assert held(look()) == held(watch()()) == {}
    agent.edit(repo / "a.py")
    assert held(look()) == {agent.id: ["a.py"]}
    assert len(stored(leases.read_leases, 0)) == 1


def test_a_quiet_poll_reads_no_hooks_table_and_a_hook_has_no_other_table_read(guarded, monkeypatch):
    agent, statements, connect = guarded(Gemini), [], MachineStore._connect

    def traced(store):
        connection = connect(store)
        connection.set_trace_callback(statements.append)
        return connection

    monkeypatch.setattr(MachineStore, "_connect", traced)
    monkeypatch.setattr("garrison.sensors.stored._LOOK_EVERY", timedelta(0))

    def tables_read():
        statements.clear()
        monitor.poll()
        return {words.partition(" FROM ")[2].partition(" ")[0] for words in statements} - {"", "revision"}

    with Monitor(user_settings(), with_load=False) as monitor:
        eventually(lambda: not tables_read())
        agent.tell(agent.hooks.shell("ls"))
        assert tables_read() == {"event", "hooked", "lease"}


def test_a_damaged_event_table_is_reported_and_sessions_still_show(watch, guarded):
    agent = guarded(Gemini)
    stored(lambda connection: connection.execute("DROP TABLE event"))
    look = watch()
    assert (find(look(), agent).activity, "cannot be used" in sensor(look(), "ledger").problem) == ("working", True)
