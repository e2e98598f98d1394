import pytest

from garrison.world import observations as o
from garrison.world.context import context_stage, handoff_goal
from tests.support.worlds import kinds, minutes
from tests.world.story import finish, gone, measure, session, tool, working, world


@pytest.mark.parametrize(
    ("tokens", "plain", "closing_out"),
    [
        (None, "unknown", "unknown"),
        (124_999, "nimble", "nimble"),
        (125_000, "loaded", "loaded"),
        (199_999, "loaded", "loaded"),
        (200_000, "handoff", "handoff"),
        (250_000, "handoff", "handoff"),
        (250_001, "rot", "closeout"),
        (285_000, "rot", "closeout"),
        (285_001, "rot", "rot"),
    ],
)
def test_the_bands(tokens, plain, closing_out):
    assert context_stage(tokens, 250_000) == plain
    assert context_stage(tokens, 250_000, closing_out=True) == closing_out


@pytest.mark.parametrize(("window", "goal"), [(None, 250_000), (10**6, 250_000), (258_400, 232_560), (100_000, 90_000)])
def test_a_small_window_lowers_the_goal(window, goal):
    assert handoff_goal(250_000, window) == goal


@pytest.mark.parametrize(
    ("tokens", "stage", "alerts"),
    [
        (44_999, "nimble", []),
        (45_000, "loaded", []),
        (72_000, "handoff", ["HandoffDue"]),
        (90_001, "rot", ["ContextRot"]),
    ],
)
def test_the_bands_scale_with_the_window(tokens, stage, alerts):
    seen = world(*working("a"), o.WindowReported("a", minutes(0), 100_000), measure("a", 1, tokens), at=2)
    assert (session(seen, "a").context_stage, kinds(seen)) == (stage, alerts)


def test_the_goal_is_configurable():
    assert kinds(world(*working("a"), measure("a", 1, 101_000), at=2, handoff_goal_tokens=100_000)) == ["ContextRot"]


def test_an_assumed_window_is_marked_and_stays_dropped_once_outgrown():
    story = [*working("a"), o.ModelUsed("a", minutes(0), "small", 200_000), measure("a", 1, 190_000)]
    before = session(world(*story, at=2), "a")
    assert (before.context_window, before.context_window_assumed, before.context_stage) == (200_000, True, "rot")

    story += [measure("a", 2, 200_001), o.Compacted("a", minutes(3)), measure("a", 4, 130_000)]
    after = session(world(*story, at=5), "a")
    assert (after.context_window, after.context_window_assumed, after.context_stage) == (None, False, "loaded")


def test_the_vendors_window_beats_the_table_and_is_never_dropped():
    facts = o.ModelUsed("a", minutes(0), "big", 10**6), o.WindowReported("a", minutes(0), 100_000)
    seen = session(world(*working("a"), *facts, measure("a", 1, 120_000), at=2), "a")
    assert (seen.context_window, seen.context_window_assumed) == (100_000, False)


def test_compaction_makes_the_context_unknown_and_ends_the_alert():
    seen = world(*working("a"), measure("a", 1, 300_000), o.Compacted("a", minutes(2)), at=3)
    after = session(seen, "a")
    assert (after.context_tokens, after.context_stage, after.compactions, kinds(seen)) == (None, "unknown", 1, [])


@pytest.mark.parametrize(("at", "stage"), [(2, "closeout"), (6.99, "closeout"), (7, "rot")])
def test_closeout_grace_lasts_five_minutes_however_often_it_commits(at, stage):
    commits = [tool("a", when, closes_out=True) for when in (2, 4, 6) if when <= at]
    seen = world(*working("a"), measure("a", 2, 260_000), *commits, at=at)
    assert session(seen, "a").context_stage == stage
    assert [(alert.kind, alert.since) for alert in seen.alerts] == [("ContextRot", minutes(7))] * (stage == "rot")


def test_a_commit_just_below_the_goal_carries_its_grace_across():
    story = *working("a"), measure("a", 1, 249_000), tool("a", 1, closes_out=True), measure("a", 2, 255_000)
    assert session(world(*story, at=3), "a").context_stage == "closeout"


def test_ended_sessions_and_finished_subagents_raise_no_context_alert():
    child = *working("child", parent="a"), measure("child", 1, 300_000)
    assert kinds(world(*working("a"), *child, at=2)) == ["ContextRot"]
    assert kinds(world(*working("a"), *child, finish("child", 2), at=2)) == []
    assert kinds(world(*working("a"), measure("a", 1, 300_000), gone("a", 2), at=2)) == []
