import json

import msgspec
import pytest

from garrison import classify
from garrison.base.errors import UserError
from tests.classify.desk import QUICK_FLAGS, QUICKLY, edit, relax, states, write_csv
from tests.support.running import garrison
from tests.support.typesafe import MODEL, Call

# The server predicts a text's first word, with the confidence that it ends in.
SURE = [(f"bug {number} @0.95", "bug") for number in range(70)]
UNSURE = [(f"billing {number} @0.55", "billing" if number < 10 else "bug") for number in range(30)]
ITEMS = ["bug new @0.95", "bug new @0.94"]


def validate(rubric, rows=(*SURE, *UNSURE), **options):
    return classify.validate(rubric, write_csv("gold.csv", ["text", "label"], rows), **QUICKLY, **options)


def test_the_figures(rubric):
    result = validate(rubric)
    assert (result.validated, result.accuracy, result.threshold, result.coverage) == (True, 0.8, 0.95, 0.7)
    assert (result.precision, result.precision_lower_bound) == (1, pytest.approx(0.05 ** (1 / 70)))
    assert result.calibration_error == pytest.approx(0.7 * 0.05 + 0.3 * (0.55 - 1 / 3))
    assert list(map(msgspec.structs.astuple, result.categories)) == [
        ("bug", 90, 70, 1, 70 / 90, 140 / 160),
        ("billing", 10, 30, 1 / 3, 1, 0.5),
        ("account", 0, 0, None, None, None),
    ]
    assert list(map(msgspec.structs.astuple, result.confusions)) == [("bug", "billing", 20)]
    assert [(each.low, each.count, each.accuracy) for each in result.calibration] == [(0.5, 30, 1 / 3), (0.9, 70, 1)]


def test_only_a_validation_and_a_relaxed_policy_together_accept_and_at_no_new_cost(rubric, service):
    validate(rubric)
    classify.run(rubric, ITEMS, **QUICKLY)
    assert states() == ["needs_review"] * 2
    relax(rubric)
    classify.run(rubric, ITEMS, **QUICKLY)
    assert [(each.state, each.state_reason) for each in classify.results()] == [
        ("accepted", None),
        ("needs_review", "below the validated confidence"),
    ]
    assert validate(rubric, precision=0.7).threshold == 0.55
    assert set(service.seen.values()) == {1}


@pytest.mark.parametrize("change", ["rubric", "back end", "model", "failed since"])
def test_a_validation_holds_for_that_exact_rubric_back_end_and_model(rubric, change):
    validate(rubric)
    relax(rubric)
    options = {"back end": {"backend": "local"}, "model": {"model": "jev-1.14.0"}}.get(change, {})
    if change == "rubric":
        edit(rubric, "version = 1", "version = 2")
        edit(rubric, "Route", "Sort")
    elif change == "failed since":
        validate(rubric, UNSURE)
    with pytest.raises(UserError, match=r"has not been validated|failed its last validation"):
        classify.run(rubric, ITEMS, **QUICKLY | options)


@pytest.mark.usefixtures("engine")
def test_a_failed_validation_takes_back_what_an_earlier_one_accepted(rubric):
    validate(rubric)
    relax(rubric)
    paused = classify.run(rubric, ITEMS, max_cost_usd=0, **QUICKLY).batch
    validate(rubric, UNSURE)
    classify.resume(paused, max_cost_usd=1)
    assert {result.state_reason for result in classify.results(paused)} == {"the last validation failed"}
    validate(rubric)
    assert states(paused) == ["accepted", "needs_review"]


def test_an_answer_from_a_model_that_has_moved_is_reviewed(rubric, service):
    validate(rubric, model="jev-latest")
    relax(rubric)
    service.behave = lambda call: call.answer(model="jev-2.0.0")
    classify.run(rubric, ITEMS[:1], model="jev-latest", **QUICKLY)
    assert [(each.state_reason, each.backend_model) for each in classify.results()] == [
        ("not the validated model", "jev-2.0.0")
    ]
    mixed = validate(rubric, [*SURE, ("bug more @0.95", "bug")], model="jev-latest")
    assert (mixed.validated, mixed.model) == (False, f"{MODEL}, jev-2.0.0")


def test_copies_of_a_text_are_no_further_evidence(rubric):
    result = validate(rubric, SURE[:10] * 10)
    assert (result.validated, result.accuracy) == (False, 1)
    assert "takes 59 different texts even if none is wrong, and 10 count here" in result.why_not


def test_overlap_with_the_examples_is_refused_before_anything_is_paid(rubric, service):
    with pytest.raises(UserError, match=r"overlaps with the rubric's examples \(line 3\)"):
        validate(rubric, [SURE[0], ("i FORGOT  my password", "account")])
    assert not service.calls


def test_a_gold_set_with_an_unknown_outcome_is_not_scored_until_the_user_chooses(rubric, service):
    service.behave = lambda call: Call.reset(call) if call.text == SURE[3][0] else call.answer()
    with pytest.raises(classify.UnfinishedError):
        validate(rubric)
    done = garrison("classify", "validate", rubric, "gold.csv", *QUICK_FLAGS, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["validated"], report["accuracy"], report["counts"]["unknown"]) == (
        1,
        False,
        None,
        1,
    )
    classify.resume(skip=["unknown"])
    result = validate(rubric)
    assert (result.scored, result.skipped, set(service.seen.values())) == (99, 1, {1})


def test_the_command_shows_it_all_and_fails_without_a_threshold(rubric):
    write_csv("gold.csv", ["text", "label"], [*SURE, *UNSURE])
    command = "classify", "validate", rubric, "gold.csv", *QUICK_FLAGS
    passed, failed = garrison(*command), garrison(*command, "--precision", "0.99", "--json")
    lines = [" ".join(line.split()) for line in passed.stdout.splitlines()]
    for line in ("billing 10 30 33.3% 100.0% 50.0%", "bug billing 20", "0.5 to 0.6 30 55.0% 33.3%"):
        assert line in lines
    assert "Accuracy 80.0% on 100 items, calibration error 0.100." in lines
    assert "Validated. At a confidence of 0.950 or more" in passed.stdout
    assert (passed.returncode, failed.returncode, json.loads(failed.stdout)["validated"]) == (0, 1, False)
    assert garrison(*command, "--precision", "95").returncode == 2
