import tomllib

import pytest

from garrison import classify
from garrison.base.errors import UserError
from tests.classify.desk import QUICKLY, RUBRIC, edit, relax, write_csv


def with_examples(rubric, rows, header=("text", "label")):
    edit(rubric, "instructions =", 'examples_file = "examples.csv"\ninstructions =')
    return write_csv(rubric.with_name("examples.csv"), header, rows)


@pytest.mark.parametrize(
    "data",
    [
        RUBRIC.replace("\n", "\r\n").encode("utf-8-sig"),
        RUBRIC.encode("utf-16"),
        f"# A remark\n{RUBRIC}".encode(),
        RUBRIC.replace('["A wrong charge"]', '" A wrong charge "').encode(),
        RUBRIC.replace("version = 1", 'version = "2.1"\nreview_policy = "Uncertain"').encode(),
    ],
    ids=["windows", "utf-16", "remark", "text for a list", "version and policy"],
)
def test_the_hash_follows_the_content_alone(rubric, data):
    before = classify.load_rubric(rubric).hash
    rubric.write_bytes(data)
    assert classify.load_rubric(rubric).hash == before


def test_how_an_accent_is_encoded_does_not_change_the_hash(rubric):
    hashes = set()
    for word in ("R\u00e9ponse", "Re\u0301ponse"):
        rubric.write_text(RUBRIC.replace("Route", word))
        with_examples(rubric, [[word, "bug"]])
        hashes.add(classify.load_rubric(rubric).hash)
    assert len(hashes) == 1


@pytest.mark.parametrize("old", ["Route", "billing", "is broken", "wrong charge", "blank screen"])
def test_a_used_rubric_that_changes_needs_a_higher_version(rubric, service, old):
    classify.run(rubric, ["one"], **QUICKLY)
    edit(rubric, old, "other")
    with pytest.raises(UserError, match=r"Version 1 of the rubric `desk` has been used.*Raise `version` above 1"):
        classify.run(rubric, ["one"], **QUICKLY)
    assert service.seen == {"one": 1}

    edit(rubric, "version = 1", "version = 2")
    classify.run(rubric, ["one"], **QUICKLY)
    (result,) = classify.results()
    assert (result.rubric_version, result.rubric_hash) == ("2", classify.load_rubric(rubric).hash)


def test_the_examples_file_is_part_of_the_contract(rubric):
    examples = with_examples(rubric, [["It broke", "bug"]])
    classify.run(rubric, ["one"], **QUICKLY)
    examples.write_bytes("Text;Label\r\nIt broke;BUG\r\n".encode("utf-16"))
    classify.run(rubric, ["one"], **QUICKLY)
    write_csv(examples, ["text", "label"], [["It broke", "billing"]])
    with pytest.raises(UserError, match="it or its examples have changed"):
        classify.run(rubric, ["one"], **QUICKLY)


@pytest.mark.parametrize(
    ("first", "then", "allowed"),
    [("1.9", "1.10", True), ("2", '"v2.0.0"', False), ("3", "2", False), ("2026-03-01", "2026-04-01", True)],
)
def test_versions_are_compared_as_numbers(rubric, first, then, allowed):
    rubric.write_text(RUBRIC.replace("version = 1", f"version = {first}"))
    classify.run(rubric, ["one"], **QUICKLY)
    rubric.write_text(RUBRIC.replace("version = 1", f"version = {then}").replace("Route", "Sort"))
    if allowed:
        assert classify.run(rubric, ["one"], **QUICKLY).rubric_version == then
    else:
        with pytest.raises(UserError, match="Raise `version`"):
            classify.run(rubric, ["one"], **QUICKLY)


def test_an_old_version_still_runs_and_a_preview_uses_none_up(rubric):
    second = RUBRIC.replace("version = 1", "version = 2")
    classify.preview(rubric, ["one"], **QUICKLY)
    for text in (RUBRIC.replace("Route", "Sort"), second, RUBRIC.replace("Route", "Sort")):
        rubric.write_text(text)
        classify.run(rubric, ["one"], **QUICKLY)
    assert [batch.rubric_version for batch in classify.batches()] == ["1", "2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = ", "not valid TOML"),
        (RUBRIC.replace("version = 1\n", ""), "missing required field `version`"),
        (RUBRIC.replace("version = 1", 'version = "new"'), "cannot be put in order"),
        (RUBRIC.replace("[[category]]", "[[categories]]"), "Did you mean `category`"),
        (RUBRIC.replace("exclude", "excludes"), r"`excludes` at `category\[0\]`.*Did you mean `exclude`"),
        (RUBRIC + 'review_policy = "all"', r"Move that line above the first \[\[category\]\]"),
        ('review_policy = "none"\n' + RUBRIC, 'cannot be `none`.*"uncertain"'),
        (RUBRIC.replace('"billing"', '"Bug "'), "2 categories named `bug`"),
        (RUBRIC.replace('"billing"', '""'), "cannot be a name"),
        (RUBRIC.partition('[[category]]\nname = "billing"')[0], "fewer than two categories"),
        ('examples_file = "gone.csv"\n' + RUBRIC, "gone.csv cannot be read"),
        ("a." * 200 + "b = 1", "a key has over 100 parts"),
    ],
    ids=range(12),
)
def test_a_faulty_rubric_is_refused_with_the_next_step(rubric, text, message):
    rubric.write_text(text)
    with pytest.raises(UserError, match=message):
        classify.load_rubric(rubric)


@pytest.mark.parametrize(
    "fault", [{"review_policy": "All"}, {"version": 1}, {"categories": (classify.Category("a", include="text"),)}]
)
def test_a_rubric_that_was_made_in_code_is_checked_too(fault):
    fields = {"name": "made", "version": "1", "categories": (classify.Category("a"), classify.Category("b"))}
    with pytest.raises(UserError, match=f"is faulty.*`{next(iter(fault))}"):
        classify.run(classify.Rubric(**fields | fault), ["one"], **QUICKLY)


def test_a_label_must_be_a_category_and_an_unlabelled_row_is_mentioned(rubric):
    examples = with_examples(rubric, [["It broke", " Bug"], ["Later", ""]])
    notes = []
    assert classify.load_rubric(rubric, on_note=notes.append).examples[-1].label == "bug"
    assert notes == [f"{examples}: rows with no text or no label are left out (1, from line 3)."]
    write_csv(examples, ["text", "label"], [["It broke", "bug"], ["Pay", "biling"]])
    with pytest.raises(UserError, match=r"line 3, has the label `biling`.*Did you mean `billing`"):
        classify.load_rubric(rubric)


def test_the_policy_cannot_be_relaxed_without_a_validation(rubric, service):
    relax(rubric)
    with pytest.raises(UserError, match="has not been validated with the typesafe back end"):
        classify.run(rubric, ["one"], **QUICKLY)
    assert (service.calls, classify.batches()) == ([], [])


def test_init_writes_a_rubric_that_runs_and_never_overwrites(home):
    written = classify.init("rubric.toml")
    assert (written.name, written.review_policy, len(written.names)) == ("home", "all", 3)
    classify.run("rubric.toml", ["It crashes as I open a file"])
    assert [result.prediction for result in classify.results()] == ["bug"]
    with pytest.raises(UserError, match="already exists"):
        classify.init("rubric.toml")


def test_init_takes_its_categories_from_labelled_examples_whatever_they_hold(home):
    labels = ['say "hi" \\ {name}', "7", "Zürich # ]]"]
    (home / "rubrics").mkdir()
    write_csv("some.csv", ["Label", "Text"], [[label, f"about {label}"] for label in [*labels, labels[2].upper()]])
    written = classify.init("rubrics/odd.toml", "some.csv")
    assert (written.name, sorted(written.names), len(written.examples)) == ("odd", sorted(labels), 3)
    assert tomllib.loads((home / "rubrics/odd.toml").read_text())["examples_file"] == "../some.csv"
