"""How remote hosts' parts become one World."""

from dataclasses import replace
from datetime import timedelta

import pytest

from garrison.monitor.notify.message import about
from garrison.world import observations as o
from garrison.world.hosts import advice_for, describe_host, with_hosts
from garrison.world.load import Cpu, Load, Pool
from garrison.world.model import Host
from garrison.world.reducer import reduce
from garrison.world.state import State
from garrison.world.terms import Activity, Link, Mode, Need, Weather
from garrison.world.view import describe
from tests.support.running import new_repository
from tests.support.worlds import T0, minutes

LOAD = Load(at=T0, cpu=Cpu(percent=50), ram=Pool())
NOBODY = describe(State(), T0)


def working(session, parent=None):
    opened = o.SessionOpened(session, T0, "claude", "/srv/shop", parent)
    return [opened, o.TurnStarted(session, T0), o.ContextMeasured(session, T0, 9_000)]


def waiting(session, parent=None):
    return [*working(session, parent), o.InputRequested(session, T0, "ask", Need.QUESTION)]


def part(name, observations, now=T0, **host):
    heard = Host(name=name, mode=Mode.STREAMING, link=Link.CONNECTED, read_at=T0)
    return describe_host(replace(heard, **host), reduce(State(), observations, T0), now)


def test_the_most_urgent_family_of_any_host_comes_first_and_stays_whole():
    local = describe(reduce(State(), working("a"), T0), T0)
    world = with_hosts(local, [part("one", working("a")), part("two", [*working("a"), *waiting("b", "a")])])
    assert [(s.id, s.parent_id) for s in world.sessions] == [
        ("a@two", None),
        ("b@two", "a@two"),
        ("a", None),
        ("a@one", None),
    ]
    (alert,) = world.alerts
    assert (alert.host, alert.sessions, alert.subagent) == ("two", ("a@two", "b@two"), "b@two")
    assert (world.headline, world.weather) == ("1 needs you, 2 working", Weather.RAIN)
    assert [host.weather for host in world.hosts] == [Weather.CLEAR, Weather.RAIN]


@pytest.mark.parametrize("link", [Link.LOST, Link.CONNECTING])
def test_a_host_that_is_not_heard_keeps_its_rooms_however_long_and_claims_nothing(link):
    world = with_hosts(NOBODY, [part("one", [*waiting("a"), LOAD], minutes(600), link=link)])
    (host,), (session,) = world.hosts, world.sessions
    assert (host.weather, host.load, host.read_at, world.alerts) == (Weather.FOG, None, T0, ())
    assert (session.activity, session.context_tokens, session.waiting_for) == (Activity.UNKNOWN, None, None)
    assert world.headline == f"1 unknown, 1 host {link}"


def test_a_batch_is_shown_as_of_its_reading_and_a_stream_as_of_now():
    later, read = T0 + timedelta(seconds=50), [*working("a"), o.SensorRead("claude", "~", "ok", T0)]
    assert part("one", read, later, mode=Mode.BATCH).hosts[0].weather is Weather.CLEAR
    assert part("one", read, later).hosts[0].weather is Weather.FOG


def test_a_remote_path_is_never_looked_up_on_this_disk(home):
    worktree = str(new_repository(home / "shop"))
    orphan = o.ProcessSeen(o.Process(7, "1"), "vite", T0, worktree=worktree, orphaned_at=T0)
    world = with_hosts(describe(reduce(State(), [orphan], T0), T0), [part("one", [orphan])])
    items = about(world.alerts, world).alerts
    assert {(item.host, item.branch) for item in items} == {("local", "main"), ("one", None)}
    assert len({process.id for process in world.processes}) == len({alert.id for alert in world.alerts}) == 2


@pytest.mark.parametrize(
    ("there", "here"),
    [
        ("Run `garrison orphans keep 7`.", "Run `garrison orphans --host one keep 7`."),
        ("Use `garrison worktree new`.", "Use `garrison worktree new`. Run that on one."),
        ("Answer in its terminal.", "Answer in its terminal."),
    ],
)
def test_advice_says_where_to_run_it(there, here):
    assert advice_for(there, "one") == here
