"""A sprint's workers in the World, with real keepers and the real ledger."""

import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from garrison.guard.leasing.holders import read_everyone
from garrison.ledger import events
from garrison.ledger.machine import MachineStore
from garrison.ledger.workers import workers_since
from garrison.terminal.top.sections import sections
from tests.support.payloads import Hooks
from tests.support.running import eventually, garrison
from tests.support.workers import SPRINT, Worker, new_worktree
from tests.support.worlds import kinds
from tests.support.writers import WRITERS, Claude


@pytest.fixture
def worktree(repo):
    return new_worktree(repo)


@pytest.fixture
def hire(spawn, repo, worktree):
    return lambda *duty, **more: Worker(spawn(), repo, worktree, *duty, **more)


@pytest.fixture
def ledger(config):
    return config.with_name("machine.db")


def seen(world):
    return [(session.vendor, session.sprint, session.role, session.activity) for session in world.sessions]


def rewrite(ledger, field, value):
    with closing(sqlite3.connect(ledger)) as connection, connection:
        connection.execute("UPDATE event SET body = json_set(body, ?, ?)", (f"$.{field}", value))


@pytest.mark.parametrize(
    ("role", "outfit"), [("researcher", "scout"), ("writer", "apprentice"), ("reviewer", "engineer")]
)
def test_a_command_is_a_session_of_its_own_until_its_end_is_announced(watch, hire, repo, worktree, role, outfit):
    look = watch()
    assert seen(look()) == []
    worker = hire(role)
    (session,) = look().sessions
    assert (session.outfit, session.context_stage, session.context_tokens) == (outfit, "unknown", None)
    assert (session.worktree, session.repository) == (str(worktree), str(repo))
    worker.announce()
    assert seen(look()) == seen(look(hours=2)) == [("command", SPRINT, role, "working")]

    worker.announce(ended=True)
    worker.announce()
    shutil.rmtree(worktree)
    for world in (look(), watch()()):
        assert (seen(world), kinds(world)) == ([("command", SPRINT, role, "ended")], [])
        assert (world.sessions[0].id, world.sessions[0].repository) == (session.id, str(repo))
    assert seen(look(minutes=31)) == []


def test_a_worker_ends_with_its_keeper_when_nobody_is_left_to_say_so(watch, hire):
    look, worker = watch(), hire()
    assert look().headline == "1 working"
    worker.kill()
    assert seen(look()) == seen(watch()()) == [("command", SPRINT, "writer", "ended")]


def test_a_later_process_with_the_keepers_pid_is_not_the_keeper(watch, hire, ledger):
    hire()
    rewrite(ledger, "heard_at", time.time() - 600)
    assert seen(watch()()) == [("command", SPRINT, "writer", "ended")]


def test_a_keeper_in_another_process_table_is_known_by_its_heartbeats(watch, hire, ledger):
    hire().kill()
    rewrite(ledger, "namespace", "pid:[1]")
    look = watch()
    assert [look(minutes=later).sessions[0].activity for later in (0, 2)] == ["working", "ended"]


@pytest.mark.parametrize("writer", WRITERS)
def test_a_vendors_worker_is_its_transcripts_session_even_before_it_is_named(watch, hire, home, worktree, writer):
    look, worker = watch(), hire("researcher", writer.vendor)
    working = [(writer.vendor, SPRINT, "researcher", "working")]
    assert seen(look(seconds=11)) == working
    agent = writer(home, worktree)
    agent.prompt()
    agent.call("read", "cart.py")
    assert (seen(look()), look().sessions[0].id) == (working, agent.id)

    worker.announce(session=agent.id)
    agent.finish(tokens=30_000)
    for world in (look(), watch()()):
        assert (seen(world), kinds(world), world.sessions[0].context_tokens) == (working, [], 30_000)
    worker.kill()
    assert (seen(look()), kinds(look())) == ([(writer.vendor, SPRINT, "researcher", "ended")], [])


def test_two_researchers_in_one_folder_are_two_sessions_and_a_person_elsewhere_is_none(
    watch, hire, home, repo, worktree
):
    _, second = hire("researcher", "claude"), hire("researcher", "claude")
    agents = [Claude(home, folder) for folder in (repo, worktree, worktree)]
    for agent in agents:
        agent.prompt()
    look, wanted = watch(), {agents[0].id: None, agents[1].id: SPRINT, agents[2].id: SPRINT}
    assert {session.id: session.sprint for session in look(seconds=11).sessions} == wanted
    second.announce(session=agents[1].id)
    assert {session.id: session.sprint for session in look(seconds=11).sessions} == wanted


def test_a_session_that_is_named_before_it_has_a_transcript_stays_one(watch, hire, home, worktree):
    look = watch()
    hire("writer", "claude", "early")
    (before,) = look().sessions
    Claude(home, worktree, session="early").finish(tokens=30_000)
    (after,) = look().sessions
    assert (after.id, after.name, after.sprint, after.context_tokens) == ("early", before.name, SPRINT, 30_000)


@pytest.fixture
def torn_down(hire, home, worktree):
    """A writer that was killed in mid-turn, and whose status file, from another process table, still says so."""
    worker, agent = hire("writer", "claude"), Claude(home, worktree)
    worker.announce(session=agent.id)
    agent.prompt()
    agent.edit(worktree / "cart.py")
    agent.status(2, "waiting", "permission prompt", pidDomain="linux:elsewhere:pid:[1]")
    return worker, agent


def test_successive_writers_raise_no_alert(watch, hire, home, worktree, torn_down):
    look = watch()
    assert (seen(look()), kinds(look())) == ([("claude", SPRINT, "writer", "working")], [])
    torn_down[0].kill()
    hire("writer", "claude", "second")
    successor = Claude(home, worktree, session="second")
    successor.prompt()
    successor.edit(worktree / "cart.py")
    world = look()
    assert ([session.activity for session in world.sessions], kinds(world)) == (["working", "ended"], [])
    assert [lease.session for lease in world.leases] == ["second"]


def test_a_writers_lease_holds_until_its_keeper_is_gone(torn_down):
    worker, agent = torn_down
    assert (read_everyone()[agent.id].mid_turn, len(read_everyone()[agent.id].leases)) == (True, 1)
    worker.kill()
    assert read_everyone()[agent.id][1:] == ("ended", False, [])


def test_a_session_that_a_person_resumes_is_theirs(watch, spawn, ledger, torn_down):
    look, (worker, agent) = watch(), torn_down
    worker.kill()
    rewrite(ledger, "heard_at", time.time() - 600)
    assert seen(look()) == [("claude", SPRINT, "writer", "ended")]
    agent.status(spawn().pid, "idle")
    assert seen(look()) == [("claude", None, None, "idle")]


def test_a_failure_is_a_notice(watch, hire):
    hire("reviewer").announce(ended=True, failed=True)
    world = watch()()
    ((alert,), (session,)) = world.alerts, world.sessions
    assert (alert.kind, alert.severity) == ("AgentFailed", "notice")
    assert alert.summary == f"{session.name}, reviewer of {SPRINT}, has failed"


def test_a_full_worker_is_not_asked_to_hand_off_and_breaks_no_streak(watch, hire, home, worktree, config):
    config.write_text(config.read_text() + "context.handoff_goal_tokens = 100_000\n")
    hire("writer", "claude", "full")
    look, agent = watch(), Claude(home, worktree, session="full")
    agent.call("read", tokens=90_000)
    assert kinds(look()) == []
    agent.call("read", tokens=150_000)
    for world in (look(), watch()()):
        assert [alert.advice for alert in world.alerts] == [
            f"Stop it with `garrison sprint cancel {SPRINT}`, and split its task."
        ]
    assert MachineStore().read().milestones == ()


def test_status_and_top_name_the_sprint_and_the_role(watch, hire):
    hire("researcher")
    words = f"researcher of {SPRINT}"
    assert words in garrison("status").stdout
    ((row,),) = (section.rows for section in sections(watch()(), 160))
    assert (words in row.line().plain, words in row.detail[0]) == (True, True)


def test_heartbeats_take_one_row_and_leave_the_hooks_records_alone(hire, repo):
    hooks = Hooks("claude", repo)
    hooks.send(hooks.shell("ls"))
    with closing(MachineStore()) as store, store.open() as connection:
        calls = eventually(lambda: events.tool_calls(connection))
        worker = hire("writer", "claude", hooks.session)
        for _ in range(5):
            worker.announce()
        assert len(workers_since(connection, 0)) == 1
        assert events.tool_calls(connection) == calls
        latest = "SELECT kind FROM event WHERE session = ?"
        assert connection.execute(latest, (hooks.session,)).fetchall() == [("before_tool",)]


def test_announcing_never_raises(hire, ledger, capfd):
    worker = hire()
    worker.announce(cwd="/not/utf-8/\udcff")
    worker.announce(session=object())
    with closing(sqlite3.connect(ledger)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        worker.announce(session=None)
    ledger.write_bytes(b"not a database " * 500)
    worker.announce()
    assert capfd.readouterr() == ("", "")
