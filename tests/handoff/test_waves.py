import json
from datetime import timedelta

import pytest

from garrison.handoff import waves
from garrison.handoff.api import Handoffs, State, Status
from tests.handoff.shop import brief, finding, rally, refusal, report, reported
from tests.support.running import new_repository

STUCK = {"status": "failed", "summary": "The import of the cache still fails with KeyError."}
CONSTRAINT = "Treat the deployed settings file as authoritative."


def kinds(handoffs, wave=None):
    return [signal.kind for signal in handoffs.wave_signals(wave)]


@pytest.mark.usefixtures("engine")
def test_a_wave_merges_only_when_all_have_reported_or_been_cancelled(handoffs):
    done, partial, slow = (handoffs.brief(brief(agent=agent), wave="search").id for agent in "abc")
    handoffs.submit(done, report())
    handoffs.submit(partial, report(status="partial"))
    early = handoffs.merge_wave("search")
    assert (early.merged, early.waiting, early.digests) == (False, (slow,), ())
    assert handoffs.cancel(slow) == handoffs.cancel(slow, "Again.")
    merge = handoffs.merge_wave()
    assert merge.merged
    assert [(d.assignment, d.status) for d in merge.digests] == [(done, Status.COMPLETE), (partial, Status.PARTIAL)]
    kept = json.loads(handoffs.read_artifact(merge.artifact).text)
    assert [digest["assignment"] for digest in kept] == [done, partial]
    assert handoffs.merge_wave("search") == merge
    assert "is merged, and takes no more briefs" in refusal(handoffs.brief, brief(), wave="search")
    assert (handoffs.wave_status(), handoffs.wave_status(closed=True)[0].state) == ([], "merged")
    assert handoffs.correct(partial).wave != "search"


def test_a_conflict_is_never_merged(handoffs):
    ann, bob = rally(handoffs, 2)
    merge = handoffs.merge_wave()
    assert (merge.merged, merge.reasons) == (False, (f"{ann} is CONFLICT.", f"{bob} is CONFLICT."))
    handoffs.cancel(bob)
    assert handoffs.merge_wave().merged


def test_a_merge_that_has_gone_stale_does_not_pass_again(handoffs, shop):
    reported(handoffs)
    assert handoffs.merge_wave().merged
    (shop / "src/cache.py").write_text("")
    assert not handoffs.merge_wave().merged


@pytest.mark.usefixtures("engine")
def test_the_status_is_enough_to_go_on(handoffs, shop):
    handoffs.open_wave("search", goal="Fix the previews.")
    assert handoffs.merge_wave().reasons == ("It has no assignments.",)
    bad = reported(handoffs, wave="search", findings=[finding(quote="invented")])
    slow = handoffs.brief(brief(agent="slow"), wave="search").id
    handoffs.accept(bad)
    (status,) = Handoffs(shop).wave_status()
    assert (status.wave, status.state, status.goal) == ("search", "waiting", "Fix the previews.")
    assert [(m.assignment, m.task, m.state, m.verdict) for m in status.assignments] == [
        (bad, brief()["task"], State.REPORTED, Status.UNVERIFIED),
        (slow, brief()["task"], State.OPEN, None),
    ]
    assert status.next_step.startswith(f"Wait for {slow}")
    handoffs.submit(slow, report())
    assert bad in handoffs.wave_status()[0].next_step
    handoffs.cancel(bad)
    assert handoffs.wave_status()[0].next_step == "Merge with `garrison wave merge search`."


@pytest.mark.usefixtures("engine")
def test_briefs_that_name_no_wave_share_one_until_it_is_merged_or_quiet(handoffs, monkeypatch):
    ids = [reported(handoffs, brief(agent=agent)) for agent in "ab"]
    assert [handoffs.assignment(id).wave for id in ids] == ["wave-1", "wave-1"]
    handoffs.merge_wave()
    assert handoffs.brief(brief()).wave == "wave-2"
    monkeypatch.setattr(waves, "QUIET", timedelta(0))
    assert handoffs.brief(brief()).wave == "wave-3"
    assert "Several waves are open: wave-3, wave-2" in refusal(handoffs.merge_wave)


@pytest.mark.usefixtures("engine")
def test_bad_and_unknown_names_are_refused(handoffs, home):
    assert "no wave yet" in refusal(handoffs.merge_wave)
    assert "cannot name a wave" in refusal(handoffs.brief, brief(), wave="a b")
    assert "cannot name a wave" in refusal(handoffs.open_wave, "a" * 65)
    handoffs.open_wave("search")
    assert "already" in refusal(handoffs.open_wave, "search")
    assert "has no wave 'search'" in refusal(Handoffs(new_repository(home / "other")).wave_status, "search")


@pytest.mark.usefixtures("engine")
def test_a_later_wave_supersedes_the_same_question_and_no_other(handoffs):
    same, other = (reported(handoffs, brief(agent=agent), wave="one") for agent in ("scout", "other"))
    later = handoffs.brief(brief(), wave="two").id
    assert [handoffs.accept(id).status for id in (same, other)] == [Status.SUPERSEDED, Status.COMPLETE]
    handoffs.brief(brief(), wave="one")
    assert handoffs.assignment(later).state is State.OPEN


@pytest.mark.usefixtures("engine")
def test_a_wave_can_supersede_another_whole(handoffs):
    ids = [reported(handoffs, wave="one"), handoffs.brief(brief(agent="slow"), wave="one").id]
    handoffs.open_wave("two", supersedes="one")
    assert {handoffs.accept(id).status for id in ids} == {Status.SUPERSEDED}
    assert handoffs.merge_wave("one").reasons == ("Wave two has superseded it.",)
    assert "is superseded" in refusal(handoffs.brief, brief(), wave="one")


@pytest.mark.usefixtures("engine")
def test_tennis_stops_the_wave_and_leaves_an_escape_note(handoffs):
    bystander = reported(
        handoffs, brief(agent="cy", scope=["README.md"]), wave="search", summary="The README is fine.", findings=[]
    )
    ids = rally(handoffs)
    (status,) = handoffs.wave_status()
    assert (status.state, kinds(handoffs)) == ("stopped", ["agent_tennis"])
    note = handoffs.read_artifact(status.escape_note).text
    for part in (*ids, "ann", "bob", "Is the key right? = no", "For how long: 3 reports in", "What blocks it:"):
        assert part in note
    assert handoffs.accept(bystander).status is Status.BLOCKED
    assert "stopped by agent_tennis" in handoffs.merge_wave().reasons[0]


def test_two_turns_of_dispute_are_no_tennis(handoffs):
    rally(handoffs, 2)
    assert kinds(handoffs) == []


def test_a_dispute_that_the_parent_settled_is_no_tennis(handoffs):
    handoffs.cancel(rally(handoffs, 2)[1])
    rally(handoffs, 1)
    assert kinds(handoffs) == []


def test_the_same_failure_on_the_same_tree_locks_at_the_third(handoffs):
    id = reported(handoffs, **STUCK)
    for expected in ([], ["logic_lock"]):
        id = handoffs.correct(handoffs.cancel(id).id).id
        handoffs.submit(id, report(**STUCK))
        assert kinds(handoffs) == expected
    assert handoffs.accept(id).status is Status.BLOCKED


def test_repeats_are_no_lock_side_by_side_over_a_changing_tree_or_about_other_files(handoffs, shop):
    for id in [handoffs.brief(brief(), wave="parallel").id for _ in range(4)]:
        handoffs.submit(id, report(**STUCK))
    for number in range(3):
        (shop / "attempt").write_text(str(number))
        reported(handoffs, wave="changing", **STUCK)
    for path in ("src/cache.py", "src/cart.py", "README.md"):
        reported(handoffs, brief(scope=[path]), wave="review", summary="No problem with the locale here.", findings=[])
    assert [status.state for status in handoffs.wave_status()] == ["ready"] * 3


def test_no_rewording_renaming_or_cancelling_gets_past_a_stop(handoffs):
    ids = rally(handoffs)
    reworded = brief(agent="ann", task="Work out why locale is ignored by the cache.")
    attempts = [
        lambda: handoffs.brief(reworded, wave="search"),
        lambda: handoffs.brief(reworded, wave="fresh"),
        lambda: handoffs.brief(reworded),
        lambda: handoffs.brief(brief(agent="newcomer")),
        lambda: handoffs.brief(brief(agent="cy", scope=["README.md"]), wave="fresh", supersedes=ids[0]),
        lambda: handoffs.correct(ids[0], "Look again."),
        lambda: handoffs.open_wave("fresh", supersedes="search"),
    ]
    for id in ids:
        handoffs.cancel(id)
    for attempt in attempts:
        assert "Wave search is stopped by agent_tennis" in refusal(attempt)
    assert handoffs.brief(brief(agent="ann", scope=["README.md"]), wave="docs").wave == "docs"


@pytest.mark.parametrize(
    "constraint", [None, " ", "Please try again, harder.", "Why is the locale ignored by the preview cache? Find out."]
)
def test_a_constraint_that_says_nothing_new_reopens_nothing(handoffs, constraint):
    rally(handoffs)
    assert "stays stopped" in refusal(handoffs.reopen_wave, "search", constraint=constraint)


def test_a_new_constraint_reopens_once_and_travels_in_later_briefs(handoffs):
    first, *_ = rally(handoffs)
    handoffs.reopen_wave("search", constraint=CONSTRAINT)
    assert "is not stopped" in refusal(handoffs.reopen_wave, "search", constraint=CONSTRAINT)
    assert (kinds(handoffs), handoffs.accept(first).status) == ([], Status.CONFLICT)
    later = rally(handoffs, 1)[0]
    assert handoffs.assignment(later).brief.decisions == (CONSTRAINT,)
    assert kinds(handoffs) == []
    rally(handoffs, 2)
    assert "stays stopped" in refusal(handoffs.reopen_wave, "search", constraint=CONSTRAINT)
    assert handoffs.reopen_wave("search", person="Kim").stop is None


def test_masking_blocks_only_its_own_report_until_that_is_replaced(handoffs):
    bare = reported(handoffs, confidence="high", findings=[])
    backed = reported(handoffs, brief(agent="backed"), confidence="high")
    modest = reported(handoffs, brief(agent="modest"), confidence="low", findings=[])
    assert [handoffs.accept(id).status for id in (bare, backed, modest)] == ["BLOCKED", "COMPLETE", "COMPLETE"]
    assert [(s.kind, s.assignments) for s in handoffs.wave_signals()] == [("confidence_masking", (bare,))]
    handoffs.correct(bare, "Quote the line.")
    assert kinds(handoffs) == []


@pytest.mark.parametrize(("assigned", "expected"), [(False, ["context_bleed"]), (True, [])])
def test_an_edit_that_nobody_was_assigned_is_bleed_and_blocks_nothing(handoffs, shop, assigned, expected):
    id = handoffs.brief(brief(writes=True)).id
    handoffs.brief(brief(agent="other", scope=["README.md"], writes=assigned))
    (shop / "README.md").write_text("x")
    handoffs.submit(id, report())
    digest = handoffs.accept(id)
    assert (digest.status, [signal.kind for signal in digest.signals]) == (Status.COMPLETE, expected)


@pytest.mark.parametrize(("sizes", "expected"), [((50, 150, 400), ["context_explosion"]), ((400, 150, 400), [])])
def test_briefs_that_grow_wave_on_wave_are_an_explosion(handoffs, sizes, expected):
    for number, size in enumerate(sizes):
        handoffs.brief(brief(inputs=["fact " * size]), wave=f"w{number}")
    assert kinds(handoffs, "w2") == expected


@pytest.mark.parametrize(("store", "expected"), [("Redis", ["context_drift"]), ("SQLite", [])])
def test_acting_on_a_superseded_decision_is_drift(handoffs, store, expected):
    old = handoffs.brief(brief(decisions=["Use Redis for the cache."])).id
    new = handoffs.brief(brief(decisions=["Use SQLite for the cache."]), supersedes=old).id
    handoffs.submit(new, report(summary=f"I added a {store} client and stored the cache keys there."))
    assert kinds(handoffs) == expected


@pytest.mark.parametrize("varied", ["agent", "task"])
@pytest.mark.parametrize(("said", "expected"), [({}, []), (STUCK, ["logic_lock"])])
def test_one_answer_to_different_briefs_is_a_lock_only_if_it_falls_short(handoffs, varied, said, expected):
    for name in ("keys", "values", "expiry"):
        reported(handoffs, brief(**{varied: f"Review {name}"}), **said)
    assert kinds(handoffs) == expected


@pytest.mark.parametrize(("wave", "last"), [(None, Status.COMPLETE), ("again", Status.BLOCKED)])
def test_an_accepted_answer_may_be_asked_for_again_outside_a_named_wave(handoffs, wave, last):
    assert [handoffs.accept(reported(handoffs, wave=wave)).status for _ in range(3)] == ["COMPLETE", "COMPLETE", last]


@pytest.mark.parametrize(
    ("answers", "scopes", "expected"),
    [
        (("yes", "no", "yes"), ("src",) * 3, ["agent_tennis"]),
        (("yes", "yes", "no"), ("src",) * 3, []),
        (("yes", "no", "yes"), ("src/cache.py", "src/cart.py", "README.md"), []),
    ],
)
def test_agents_who_each_answer_once_play_tennis_only_to_and_fro_over_the_same_files(
    handoffs, answers, scopes, expected
):
    for agent, answer, scope in zip("abc", answers, scopes, strict=True):
        id = reported(handoffs, brief(agent=agent, scope=[scope]), claims={"Any bug?": answer}, findings=[])
    assert (kinds(handoffs), handoffs.accept(id).status) == (expected, Status.CONFLICT)


@pytest.mark.parametrize(
    ("quotes", "expected"), [(("page.id",) * 3, ["agent_tennis"]), (("page.id", "page.id", "TTL_S"), [])]
)
def test_a_new_quote_from_the_same_file_is_progress(handoffs, quotes, expected):
    for agent, answer, quote in zip("aba", ("yes", "no", "yes"), quotes, strict=True):
        reported(handoffs, brief(agent=agent), claims={"Is the key right?": answer}, findings=[finding(quote=quote)])
    assert kinds(handoffs) == expected


def test_a_stopped_automatic_wave_holds_up_only_briefs_about_its_files(handoffs):
    for _ in range(3):
        reported(handoffs, **STUCK)
    elsewhere = reported(handoffs, brief(scope=["README.md"]))
    assert (handoffs.assignment(elsewhere).wave, handoffs.accept(elsewhere).status) == ("wave-2", Status.COMPLETE)
    assert "Wave wave-1 is stopped" in refusal(handoffs.brief, brief(agent="other", task="Look at it afresh."))


@pytest.mark.parametrize(("fraction", "expected"), [(None, []), (0.8, []), (0.81, ["context_explosion"])])
def test_a_context_over_80_percent_full_is_an_explosion_and_blocks_nothing(handoffs, fraction, expected):
    digest = handoffs.accept(reported(handoffs, context_fraction=fraction))
    assert (digest.status, [signal.kind for signal in digest.signals]) == (Status.COMPLETE, expected)


def test_a_context_fraction_is_no_percentage(handoffs):
    assert "`context_fraction`" in refusal(reported, handoffs, context_fraction=85)


@pytest.mark.parametrize(("findings", "expected"), [([], ["politeness_spiral"]), ([finding()], [])])
def test_courtesy_without_a_finding_is_a_politeness_spiral(handoffs, findings, expected):
    for agent, summary in (
        ("ann", "Thank you so much, that is excellent work."),
        ("bob", "You are too kind, it was a pleasure to work together."),
        ("ann", "Likewise, I really appreciate your thoughtful feedback."),
    ):
        reported(handoffs, brief(agent=agent), summary=summary, findings=findings)
    assert kinds(handoffs) == expected


@pytest.mark.parametrize(("asked", "expected"), [(False, ["recency_drift"]), (True, [])])
def test_reports_that_leave_their_task_are_recency_drift(handoffs, asked, expected):
    reported(handoffs)
    for summary in (
        "By the way, the logo colours look dated on the landing banner.",
        "A teal logo would suit the landing banner better than orange.",
        "The banner font could be rounder, to match a teal logo.",
    ):
        given = brief(task="Suggest a logo for the banner.") if asked else brief()
        reported(handoffs, given, summary=summary, findings=[])
    assert kinds(handoffs) == expected
