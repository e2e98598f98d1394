"""What guards and handoffs do reaches the World, and `top`, under the words of their commands."""

import io
from dataclasses import replace

import msgspec
import pytest
from rich.console import Console

from garrison.handoff.api import Handoffs
from garrison.ledger.machine import MachineStore
from garrison.ledger.waves import announce
from garrison.monitor.demo.player import Demo, world_at
from garrison.monitor.history import history_of
from garrison.terminal.top.spending import today
from garrison.terminal.top.work import work_section
from garrison.usage.background import ScanState
from garrison.world.hosts import describe_host
from garrison.world.model import Host
from garrison.world.state import State
from garrison.world.terms import Link, Mode
from tests.handoff.shop import CACHE, brief, rally, report
from tests.support.payloads import Hooks
from tests.support.telemetry import stored, tell
from tests.support.worlds import T0, find, minutes
from tests.support.writers import SECRET, Claude


@pytest.fixture
def handoffs(repo):
    (repo / "src").mkdir()
    (repo / "src/cache.py").write_text(CACHE)
    return Handoffs(repo)


def standings(world):
    return [(wave.name, wave.state, wave.reported, wave.assignments, wave.signals) for wave in world.waves]


def in_top(world):
    return [" ".join(row.line().plain.split()) for row in work_section(world, 120).rows]


def test_a_wave_is_followed_to_its_merge_in_one_row_and_without_its_text(watch, handoffs, repo):
    look = watch()
    handoffs.open_wave("search", goal=SECRET)
    first, second = (handoffs.brief(brief(agent=f"{SECRET}{n}", task=f"{SECRET} {n}"), wave="search") for n in "ab")
    handoffs.submit(first.id, report(summary=SECRET))
    assert standings(world := look()) == [("search", "waiting", 1, 2, ())]
    assert world.waves[0].worktree == str(repo)
    handoffs.cancel(second.id, SECRET)
    assert standings(look()) == [("search", "ready", 1, 1, ())]
    handoffs.merge_wave()
    assert standings(look()) == [("search", "merged", 1, 1, ())]
    (row,) = stored(lambda connection: connection.execute("SELECT body FROM event").fetchall())
    assert SECRET not in row[0]
    assert look(minutes=6).waves == ()


def test_a_stopped_wave_shows_its_signal_as_the_command_does(watch, handoffs, repo):
    rally(handoffs)
    (status,), world = handoffs.wave_status(), watch()(hours=3)
    assert standings(world) == [(status.wave, status.state, 3, 3, tuple(signal.kind for signal in status.signals))]
    assert in_top(world) == [f"wave search stopped agent_tennis, 3 of 3 reported {repo.name}"]


def test_of_two_announcements_the_later_wins_unless_the_clock_was_set_back(watch, handoffs):
    handoffs.open_wave("search")
    look = watch()
    (wave,) = look().waves
    announce([replace(wave, assignments=1, updated_at=T0)])
    assert look().waves == (wave,)
    announce([replace(wave, assignments=2, updated_at=T0.replace(year=2999)), replace(wave, assignments=3)])
    assert look().waves == (replace(wave, assignments=3),)


def test_a_damaged_machine_store_stops_no_handoff(handoffs):
    handoffs.open_wave("first")
    MachineStore().path.write_bytes(b"no database" * 100)
    assert handoffs.brief(brief(), wave="second").wave == "second"


def test_a_remote_wave_is_marked_with_its_host_and_goes_when_that_is_lost():
    (wave,) = world_at(60, T0).waves
    state, host = State(waves=(wave,)), Host(name="build", mode=Mode.STREAMING, link=Link.CONNECTED)
    assert describe_host(host, state, minutes(1)).waves == (replace(wave, host="build", id=f"{wave.id}@build"),)
    assert describe_host(replace(host, link=Link.LOST), state, minutes(1)).waves == ()


def test_denials_are_counted_once_by_a_running_monitor_and_by_a_new_one(watch, home, repo, monkeypatch):
    monkeypatch.setattr("garrison.guard.leasing.judging.STATUS_WAIT_S", 60)
    holder, rival, look = Claude(home, repo), Claude(home, repo), watch()
    holder.prompt()
    rival.prompt()
    holds, tries = Hooks("claude", repo, holder.id), Hooks("claude", repo, rival.id)
    tell(holds, edit := holds.edit(repo / "a.py"), holds.after(edit))
    for times in (1, 2):
        assert tell(tries, tries.edit(repo / "a.py", call=f"call-{times}")).denied
        assert [(d.guard, d.count) for d in find(look(), rival).denials] == [("leases", times)]
    world = watch()()
    assert (find(world, rival).denials, find(world, holder).denials) == (find(look(), rival).denials, ())
    assert SECRET.encode() not in msgspec.json.encode(world)
    assert in_top(world)[0].startswith(f"guard leases denied {find(world, rival).name} 2 times, last")
    assert in_top(look(minutes=3)) == []


def test_top_lists_a_batch():
    assert in_top(world_at(21, T0))[-1] == "batch ticket-triage running 1,200 of 2,400, 52 to review helpdesk"


def test_top_shows_todays_usage_and_no_figure_after_a_failed_scan():
    history, console = history_of(Demo(), None), Console(file=io.StringIO(), width=75)
    lines = today(history, history.scan_state(), console).plain.splitlines()
    assert lines[0].startswith("Vendor")
    assert any(line.lower().startswith("total") and "$" in line for line in lines)
    assert today(history, ScanState(failure="The disk is full."), console).plain == "The disk is full."
