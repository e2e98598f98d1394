"""Time as a monitor meets it: a clock that jumps, a sleep, and what happens within a poll. Sensors keep their pace."""

import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from garrison.monitor.live import Monitor
from garrison.monitor.settings import user_settings
from garrison.vendors.claude.store import ClaudeStore
from tests.support.worlds import find
from tests.support.writers import Claude


@pytest.fixture
def monitor():
    with Monitor(user_settings(), with_load=False) as monitor:
        yield monitor


@pytest.fixture
def process():
    with subprocess.Popen(["sleep", "600"]) as process:
        yield process
        process.kill()


@pytest.fixture
def agent(home, repo, process, monitor):
    """At work, and seen."""
    agent = Claude(home, repo)
    agent.edit(repo / "a.py")
    agent.status(process.pid, "busy")
    monitor.poll()
    return agent


def look(monitor, now):
    monitor.poll(now)
    return monitor.world(now)


def test_after_a_sleep_there_is_fog_until_the_first_poll_and_no_lease_outlasts_it(monitor, agent):
    assert len(monitor.world().leases) == 1
    woken = datetime.now(UTC) + timedelta(hours=9)
    assert (monitor.world(woken).weather, find(monitor.world(woken), agent).activity) == ("fog", "unknown")
    world = look(monitor, woken)
    assert (world.weather, find(world, agent).activity, world.leases) == ("clear", "working", ())


@pytest.mark.parametrize("hours", [-30, -1, 1, 30])
def test_after_a_jump_each_record_is_read_once_and_an_exit_is_seen(monitor, agent, process, hours):
    agent.clock = datetime.now(UTC) + timedelta(hours=hours)
    look(monitor, agent.clock)
    agent.finish(30_000)
    session = find(look(monitor, agent.clock), agent)
    assert [tokens for _, tokens in session.context_history] == [20_000, 30_000]
    process.kill()
    process.wait()
    world = look(monitor, agent.clock + timedelta(seconds=4))
    assert (find(world, agent).activity, world.weather) == ("ended", "snow")


def test_a_new_session_is_found_after_the_clock_is_set_back(monitor, agent, home, repo):
    earlier = datetime.now(UTC) - timedelta(hours=1)
    look(monitor, earlier)
    newcomer = Claude(home, repo, start=earlier)
    newcomer.finish(40_000)
    assert find(look(monitor, earlier + timedelta(seconds=4)), newcomer).context_tokens == 40_000


def test_last_words_that_are_written_during_a_poll_do_not_undo_the_exit(monitor, agent, process, monkeypatch):
    census = ClaudeStore.census

    def after_its_exit(store, processes):
        if process.poll() is None:
            agent.finish(30_000)
            process.kill()
            process.wait()
        return census(store, processes)

    monkeypatch.setattr(ClaudeStore, "census", after_its_exit)
    monkeypatch.setattr("garrison.sensors.transcripts.SURVEY_EVERY", timedelta(0))
    for _ in range(3):
        session = find(look(monitor, datetime.now(UTC)), agent)
    assert (session.activity, session.context_tokens) == ("ended", 30_000)
