"""Connectors, background processes and batches, and the alerts about them."""

from dataclasses import replace

import pytest

from garrison.world import observations as o
from garrison.world.background import MAX_CONNECTORS, MAX_PROCESSES
from garrison.world.terms import BatchState, ConnectorState, Need, Silence
from tests.support.worlds import kinds, minutes
from tests.world.story import batch, connector, finish, gone, process, session, working, world

DOWN = ConnectorState.DOWN


@pytest.mark.parametrize(
    ("story", "users", "severity", "affected", "weather"),
    [
        ([*working("a")], ["a"], "critical", ("a",), "thunderstorm"),
        ([*working("a"), *working("c", parent="a")], ["c"], "critical", ("c",), "thunderstorm"),
        ([*working("a"), finish("a", 1)], ["a"], "warning", ("a",), "rain"),
        ([*working("a"), o.InputRequested("a", minutes(1), "r", Need.APPROVAL)], ["a"], "warning", ("a",), "rain"),
        ([*working("a"), *working("c", parent="a"), finish("c", 1)], ["c"], "warning", (), "clear"),
        ([*working("a"), gone("a", 1)], ["a"], "warning", (), "snow"),
        ([*working("a")], [], "warning", (), "clear"),
        ([], ["long gone"], "warning", (), "snow"),
    ],
    ids=["working", "subagent", "idle", "waiting", "done subagent", "ended", "not its user", "nobody"],
)
def test_a_downed_connector_is_critical_only_for_a_working_session(story, users, severity, affected, weather):
    now = world(*story, connector("github", 2, DOWN, *users), at=3)
    (alert,) = (alert for alert in now.alerts if alert.kind == "ConnectorDown")
    assert (alert.severity, alert.sessions, alert.subject, now.weather) == (severity, affected, "github", weather)


@pytest.mark.parametrize("state", [state for state in ConnectorState if state is not DOWN])
def test_no_other_state_of_a_connector_is_an_alert(state):
    now = world(*working("a"), connector("github", 1, DOWN, "a"), connector("github", 2, state, "a", "left"), at=3)
    assert (kinds(now), [(c.state, c.since, c.sessions) for c in now.connectors]) == ([], [(state, minutes(2), ("a",))])


def test_a_connector_is_down_since_it_was_first_seen_so_and_a_seen_alert_returns_with_the_next_outage():
    story = [connector("github", 1, DOWN), connector("github", 2, DOWN)]
    (alert,) = world(*story, at=3).alerts
    assert alert.since == minutes(1)
    story += [o.LedgerRead((), (o.Silenced(alert.id, Silence.SEEN, minutes(3)),)), connector("github", 4, DOWN)]
    assert kinds(world(*story, at=5)) == []
    story += [connector("github", 5, ConnectorState.UP), connector("github", 6, DOWN)]
    assert kinds(world(*story, at=7)) == ["ConnectorDown"]


@pytest.mark.parametrize(
    ("started", "orphaned", "shown", "alerts"),
    [(4, None, 0, []), (3.9, None, 1, []), (4.9, 5, 1, ["OrphanProcess"])],
)
def test_a_process_shows_after_a_minute_and_an_orphan_at_once(started, orphaned, shown, alerts):
    now = world(process(40, started, orphaned), at=5)
    assert (len(now.processes), kinds(now)) == (shown, alerts)


def test_an_orphan_names_the_root_that_left_it_for_as_long_as_that_is_shown():
    story = [*working("a"), *working("c", parent="a"), gone("a", 1), process(40, 0, 1, session="c", ports=(80, 443))]
    soon, late = world(*story, at=2), world(*story, at=60)
    (first,), (last,) = soon.alerts, late.alerts
    assert first.summary == f"vite (pid 40) was left running by {session(soon, 'a').name}, on ports 80 and 443"
    assert last.summary == "vite (pid 40) was left running by an earlier session, on ports 80 and 443"
    assert (first.sessions, last.sessions, last.id, last.severity) == (("a",), (), first.id, "warning")
    assert (last.subject, late.headline, late.weather) == (late.processes[0].id, "1 needs you", "snow")


def test_old_orphans_do_not_bury_a_session_that_waits():
    story = [*working("a"), gone("a", 1), process(40, 0, 1, session="a"), *working("b"), *working("c")]
    now = world(*story, o.InputRequested("c", minutes(8), "r", Need.APPROVAL), at=9)
    assert (kinds(now), [s.id for s in now.sessions]) == (["AgentAwaitingInput", "OrphanProcess"], ["c", "b", "a"])


def test_a_reused_pid_is_another_process():
    first = process(40, 0, 1)
    second = replace(first, process=o.Process(40, "2"))
    assert len({alert.id for alert in world(first, second, at=2).alerts}) == 2
    assert [p.id for p in world(first, second, o.ProcessGone(first.process), at=2).processes] == ["40-2"]


def test_what_is_gone_takes_its_alert_with_it():
    story = [connector("github", 1, DOWN), process(40, 0, 1), batch("b", 1)]
    goings = [o.ConnectorGone("github"), o.ProcessGone(story[1].process), o.BatchGone("b"), o.BatchGone("unknown")]
    assert world(*story, *goings, at=2) == world(at=2)


def test_either_kind_can_be_muted():
    now = world(connector("github", 1, DOWN), process(40, 0, 1), at=2, muted_alerts=["OrphanProcess", "ConnectorDown"])
    assert (now.alerts, len(now.silenced_alerts), now.headline) == ((), 2, "No agents running")


def test_a_crowd_is_bounded_and_never_hides_trouble():
    crowd = [connector(str(n), 2, ConnectorState.UP) for n in range(MAX_CONNECTORS + 5)]
    crowd += [process(100 + n, 2) for n in range(MAX_PROCESSES + 5)]
    now = world(connector("github", 1, DOWN), process(40, 0, 0), *crowd, at=9)
    assert (len(now.connectors), len(now.processes)) == (MAX_CONNECTORS, MAX_PROCESSES)
    assert kinds(now) == ["OrphanProcess", "ConnectorDown"]


@pytest.mark.parametrize(
    ("state", "at", "shown"),
    [
        (BatchState.RUNNING, 31, True),
        (BatchState.RUNNING, 31.1, False),
        (BatchState.PAUSED, 31, True),
        (BatchState.FINISHED, 6, True),
        (BatchState.FINISHED, 6.1, False),
    ],
)
def test_a_batch_stays_for_a_while_after_its_last_word(state, at, shown):
    batches = world(batch("b", 0, done=1), batch("b", 1, state, done=7), at=at).batches
    assert [(b.state, b.done, b.total, b.updated_at) for b in batches] == [(state, 7, None, minutes(1))] * shown
