"""The demo's story. That it touches no real data is tested through the command."""

from functools import cache

import pytest

from garrison.base.errors import UserError
from garrison.monitor.demo.player import Demo, world_at
from garrison.monitor.demo.story import BUSIEST_S, LENGTH_S
from garrison.vendors import VENDORS
from garrison.world.terms import Activity, AlertKind, Outfit, Severity, Silence, Stage, ToolKind, Weather
from tests.support.worlds import T0, kinds


class Clock:
    second = 0

    def __call__(self):
        return self.second


@cache
def lap():
    clock = Clock()
    demo, worlds = Demo(clock, T0), []
    for clock.second in range(LENGTH_S):
        worlds.append(demo.world())
    return worlds


@pytest.mark.parametrize(
    ("things", "field", "wanted"),
    [
        ("sessions", "vendor", set(VENDORS)),
        ("sessions", "activity", set(Activity)),
        ("sessions", "context_stage", set(Stage)),
        ("sessions", "outfit", set(Outfit)),
        ("sessions", "tool", set(ToolKind) - {ToolKind.ASK, ToolKind.OTHER}),
        ("alerts", "kind", set(AlertKind)),
        ("alerts", "severity", set(Severity)),
        ("connectors", "state", {"up", "down", "degraded", "unused"}),
        ("batches", "state", {"running", "finished"}),
    ],
)
def test_a_lap_shows_every_state(things, field, wanted):
    assert {getattr(thing, field) for world in lap() for thing in getattr(world, things)} >= wanted


def test_a_lap_has_all_five_weathers_and_is_marked_throughout():
    assert {(world.weather, world.demo) for world in lap()} == {(weather, True) for weather in Weather}


def test_the_streak_grows_breaks_and_begins_again():
    assert list(dict.fromkeys(world.handoff_streak for world in lap())) == [3, 4, 0, 1]


@pytest.mark.parametrize("second", [BUSIEST_S - 5, BUSIEST_S, BUSIEST_S + 5])
def test_the_busiest_moment_shows_most_things_at_once(second):
    world = lap()[second]
    assert kinds(world) == ["WorktreeContested", "ContextRot", "AgentAwaitingInput", "HandoffDue", "OrphanProcess"]
    assert {session.outfit for session in world.sessions} == {None, "inquisitor", "engineer", "scout"}
    (relay,) = (session for session in world.sessions if session.handoff_from)
    assert (relay.handoff_from, True) in [(handoff.session, handoff.clean) for handoff in world.handoffs]
    assert [(batch.state, 0 < batch.done < batch.total) for batch in world.batches] == [("running", True)]
    assert {process.orphaned_at is None for process in world.processes} == {True, False}
    assert all(session.terminal for session in world.sessions if session.activity != "ended")
    assert world.handoff_streak == 4


def test_no_pid_in_it_could_be_a_real_one():
    things = (thing for world in lap() for thing in (*world.sessions, *world.processes, *world.connectors))
    assert min(thing.pid for thing in things if thing.pid) > 2**22


def test_the_world_depends_on_the_time_alone():
    clock = Clock()
    demo = Demo(clock, T0)
    for clock.second in (90, 20, 119, 0):
        assert demo.world() == world_at(clock.second, T0) == lap()[clock.second]


def test_it_loops_with_the_same_cast_and_keeps_nothing_from_the_lap_before():
    def picture(world):
        return [(s.name, s.activity) for s in world.sessions], [a.id for a in world.alerts], world.handoff_streak

    clock = Clock()
    demo = Demo(clock, T0)
    for clock.second in (LENGTH_S - 1, LENGTH_S, 1000 * LENGTH_S + BUSIEST_S):
        assert (demo.poll(), demo.poll()) == (True, False)
        assert picture(demo.world()) == picture(lap()[clock.second % LENGTH_S])


def test_wishes_are_judged_as_real_ones_are_and_outlast_the_lap():
    clock = Clock()
    demo = Demo(clock, T0)
    first, second = (session.id for session in demo.world().sessions[:2])
    alert = demo.world().alerts[0].id
    demo.rename(first, "Ada")
    demo.silence(alert, Silence.MUTED)
    with pytest.raises(UserError, match="Another session"):
        demo.rename(second, "ada")
    clock.second = LENGTH_S
    world = demo.world()
    assert [session.id for session in world.sessions if session.name == "Ada"] == [first]
    assert [silenced.id for silenced in world.silenced_alerts] == [alert]
    demo.silence(alert, None)
    assert demo.world().silenced_alerts == ()
