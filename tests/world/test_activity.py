import pytest

from garrison.world import observations as o
from garrison.world.terms import Activity, Need, Outcome, Silence, ToolKind
from tests.support.worlds import kinds, minutes
from tests.world.story import alive, edit, finish, gone, session, tool, working, world


def ask(name, at, *, blocks=True):
    return o.InputRequested(name, minutes(at), "question", Need.QUESTION, blocks)


def says(activity, at, need=None):
    return alive("a", o.Status(activity, minutes(at), need, covers_subagents=True))


@pytest.mark.parametrize(
    ("story", "activity", "alerts"),
    [
        pytest.param([tool("a", 1)], "working", [], id="a long command"),
        pytest.param([ask("a", 1)], "awaiting_input", ["AgentAwaitingInput"], id="a question"),
        pytest.param([ask("a", 1), o.InputAnswered("a", minutes(2), "question")], "working", [], id="answered"),
        pytest.param([ask("a", 1), finish("a", 2, Outcome.STOPPED)], "idle", [], id="dismissed"),
        pytest.param([ask("a", 1), gone("a", 2)], "ended", [], id="killed while asking"),
        pytest.param([ask("a", 1), alive("a", started=2)], "idle", [], id="killed and resumed"),
        pytest.param([ask("a", 1, blocks=False)], "working", ["AgentAwaitingInput"], id="asks and goes on"),
        pytest.param(
            [ask("a", 1, blocks=False), finish("a", 2)], "awaiting_input", ["AgentAwaitingInput"], id="asks, ends"
        ),
        pytest.param([finish("a", 1)], "idle", ["TurnFinished"], id="finished"),
        pytest.param([finish("a", 1), o.TurnStarted("a", minutes(2))], "working", [], id="prompted again"),
        pytest.param([finish("a", 1), *working("child", 1, "a")], "working", [], id="its subagent goes on"),
        pytest.param([finish("a", 1, Outcome.USAGE_LIMIT)], "idle", ["AgentFailed"], id="failed"),
        pytest.param([ask("a", 1), says(Activity.WORKING, 2)], "working", [], id="the vendor says busy"),
        pytest.param([*working("child", 1, "a"), says(Activity.IDLE, 2)], "idle", [], id="the vendor says idle"),
    ],
)
def test_what_a_session_is_doing(story, activity, alerts):
    seen = world(*working("a"), *story, at=25)
    assert (session(seen, "a").activity, kinds(seen)) == (activity, alerts)


def test_a_wait_has_its_age_and_a_live_session_never_ages_out():
    (alert,) = world(*working("a"), alive("a"), ask("a", 1), at=41).alerts
    assert (alert.age_s, alert.reason, alert.subagent) == (2400, "question", None)
    assert world(*working("a"), ask("a", 1), at=41).sessions == ()


def test_the_subagent_that_asks_is_named():
    family = *working("a"), tool("a", 0, ToolKind.DELEGATE), *working("x", 1, "a"), *working("y", 1, "a")
    seen = world(*family, tool("x", 2), tool("y", 3), says(Activity.AWAITING_INPUT, 3, Need.APPROVAL), at=60)
    (alert,) = seen.alerts
    assert (alert.sessions, alert.subagent) == (("a", "y"), "y")
    assert f"subagent {session(seen, 'y').name} " in alert.summary
    assert [s.activity for s in seen.sessions] == ["awaiting_input", "working", "awaiting_input"]


def test_no_subagent_is_named_when_two_could_be_asking():
    family = *working("a"), *working("x", 1, "a"), *working("y", 1, "a")
    (alert,) = world(
        *family, tool("x", 2.99), tool("y", 3), says(Activity.AWAITING_INPUT, 3, Need.APPROVAL), at=4
    ).alerts
    assert (alert.sessions, alert.subagent) == (("a",), None)


def test_sessions_come_most_urgent_first_with_their_subagents():
    story = [*working("ended"), gone("ended", 1), *working("idle"), finish("idle", 1), *working("busy")]
    story += [*working("asks"), ask("asks", 1), *working("child", 1, "asks")]
    seen = world(*story, at=2)
    assert [session.id for session in seen.sessions] == ["asks", "child", "busy", "idle", "ended"]
    assert seen.headline == "1 needs you, 1 working, 1 idle"


def silenced(story, how, at, until=None):
    alert = world(*story, at=at).alerts[0]
    return o.LedgerRead((), (o.Silenced(alert.id, how, minutes(at), until and minutes(until)),))


@pytest.mark.parametrize(
    ("how", "until", "hidden_at"),
    [(Silence.SEEN, None, [3]), (Silence.SNOOZED, 10, [3, 6]), (Silence.MUTED, None, [3, 6, 10])],
)
def test_how_long_each_silence_lasts(how, until, hidden_at):
    story = *working("a"), finish("a", 1)
    ledger = silenced(story, how, 2, until)
    again = o.TurnStarted("a", minutes(4)), finish("a", 5)
    worlds = {at: world(*story, ledger, *(again if at > 5 else ()), at=at) for at in (3, 6, 10)}
    assert [at for at, seen in worlds.items() if not seen.alerts and seen.silenced_alerts] == hidden_at


def test_muting_a_warning_does_not_hide_the_collision_after_it():
    story = *working("a"), *working("b"), edit("a", 1), finish("a", 1.5, Outcome.STOPPED), edit("b", 2)
    ledger = silenced(story, Silence.MUTED, 3)
    assert kinds(world(*story, ledger, at=3)) == []
    assert kinds(world(*story, ledger, o.TurnStarted("a", minutes(4)), edit("a", 4), at=5)) == ["WorktreeContested"]


def test_a_whole_kind_can_be_muted():
    assert kinds(world(*working("a"), finish("a", 1), at=2, muted_alerts=["TurnFinished"])) == []
