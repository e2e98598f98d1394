import pytest

from garrison.world import observations as o
from garrison.world.terms import Activity
from tests.support.worlds import minutes
from tests.world.story import alive, edit, finish, gone, working, world

BOTH = (*working("a"), *working("b"))


def contests(*story, at):
    alerts = world(*story, at=at).alerts
    return [(a.severity, a.sessions, a.files) for a in alerts if a.kind == "WorktreeContested"]


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        pytest.param([edit("a", 1), edit("b", 2)], [("critical", ("a", "b"), ("/shop/cart.py",))], id="same file"),
        pytest.param([edit("b", 1), edit("a", 2, "tax.py")], [("critical", ("b", "a"), ())], id="other file"),
        pytest.param([edit("a", 1), finish("a", 1.5), edit("b", 2, "x")], [("warning", ("a", "b"), ())], id="finished"),
        pytest.param(
            [edit("a", 1), edit("b", 2, "x"), finish("a", 3)], [("critical", ("a", "b"), ())], id="finished later"
        ),
        pytest.param([edit("a", 1), edit("b", 2, "x"), gone("b", 3)], [("critical", ("a", "b"), ())], id="second left"),
        pytest.param([edit("a", 1), edit("b", 2, worktree="/shop-fix")], [], id="another worktree"),
        pytest.param([edit("a", 1), edit("a", 2)], [], id="one session"),
        pytest.param([edit("a", 1), gone("a", 1.5), edit("b", 2)], [], id="first exited"),
        pytest.param([edit("a", 1), edit("b", 2), edit("a", 3), gone("a", 4)], [], id="first exited later"),
        pytest.param([edit("a", 1), o.SessionClosed("a", minutes(1.5)), edit("b", 2)], [], id="first cleared"),
        pytest.param(
            [edit("a", 1), o.SessionClosed("a", minutes(1.5)), edit("b", 2), gone("b", 3), alive("a")],
            [],
            id="one process cleared the first, then went back to it",
        ),
        pytest.param([edit("a", 1), edit("b", 2), alive("a", started=3)], [], id="first exited and was resumed"),
    ],
)
def test_who_contests_a_worktree(story, expected):
    assert contests(*BOTH, *story, at=5) == expected


def test_a_lease_lasts_ten_minutes_and_each_edit_renews_it():
    assert contests(*BOTH, edit("a", 1), edit("b", 10.9), at=10.9)
    assert not contests(*BOTH, edit("a", 1), edit("b", 11), at=11)
    assert contests(*BOTH, edit("a", 1), edit("a", 8, "x"), edit("b", 15), at=15)
    (lease,) = world(*BOTH, edit("a", 1), edit("a", 8, "x"), at=9).leases
    assert (lease.session, lease.files, lease.expires_at) == ("a", ("/shop/cart.py", "/shop/x"), minutes(18))


def test_subagents_roll_up_to_their_root():
    family = *working("a"), *working("child", parent="a"), *working("grandchild", parent="child")
    assert not contests(*family, edit("a", 1), edit("child", 2), edit("grandchild", 3), at=4)
    story = *family, *working("b"), edit("grandchild", 1), finish("a", 1), edit("b", 2, "x")
    assert contests(*story, at=3) == [("critical", ("a", "b"), ())]


def test_a_turn_that_the_vendor_calls_over_is_not_mid_turn():
    idle = alive("a", o.Status(Activity.IDLE, minutes(1.5)))
    assert contests(*BOTH, edit("a", 1), idle, edit("b", 2, "x"), at=3) == [("warning", ("a", "b"), ())]


def test_the_contest_is_the_top_alert_and_names_everyone():
    rot = o.ContextMeasured("c", minutes(0), 300_000)
    seen = world(*BOTH, *working("c"), rot, edit("a", 1), edit("b", 2), edit("c", 3, "x"), at=4)
    assert [alert.kind for alert in seen.alerts] == ["WorktreeContested", "ContextRot"]
    assert all(session.name in seen.alerts[0].summary for session in seen.sessions)
    assert seen.alerts[0].summary.endswith("touched cart.py")
