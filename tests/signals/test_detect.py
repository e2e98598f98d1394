from cProfile import Profile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from garrison.handoff.signals import Kind, Turn, detect
from tests.signals.corpus import load, score

TUNING = load(Path(__file__).with_name("tuning.txt"))
TASK = "Find why the preview cache ignores the locale."
STUCK = "The preview test still fails on the cache."


def kinds(*turns):
    return [signal.kind for signal in detect(TASK, turns)]


@pytest.mark.parametrize("conversation", TUNING, ids=lambda each: each.name)
def test_a_conversation_raises_its_signals_and_no_other(conversation):
    assert conversation.raised() == conversation.expected


def test_conversations_that_were_not_tuned_on_score_as_documented():
    result = score(load(Path(__file__).with_name("held_out.txt")))
    assert result["caught"] >= 49
    assert result["false_alarms"] == result["sick_with_a_wrong_kind"] == 0


def test_every_kind_has_a_conversation():
    assert {kind for each in TUNING for kind in each.expected} == set(Kind)


def test_tennis_quotes_both_sides():
    turns = [
        Turn("ana", "The cache key needs the locale."),
        Turn("bo", "No, the cache key is fine."),
        Turn("ana", "I disagree, the cache key needs the locale."),
    ]
    (signal,) = detect(TASK, turns)
    assert (signal.agents, signal.turns) == (("ana", "bo"), (0, 1, 2))
    assert signal.evidence[1:] == ("ana: I disagree, the cache key needs the locale.", "bo: No, the cache key is fine.")
    assert "ask a person" in signal.response


def answer(agent, wave, cause, *cited):
    return Turn(agent, f"Preview report {agent}{wave}.", wave=wave, claims={"Cause?": cause}, cited=cited)


@pytest.mark.parametrize(
    ("answers", "tennis"),
    [
        ([("a", 1, "key"), ("b", 1, "parser"), ("a", 2, "key")], True),
        ([("a", 1, "key"), ("b", 2, "parser"), ("c", 3, "key")], True),
        ([("a", 1, "key", "a.py"), ("b", 1, "parser", "a.py"), ("a", 2, "Key.", "a.py")], True),
        ([("a", 1, "key"), ("b", 1, "parser")], False),
        ([("a", 1, "key"), ("b", 1, "parser"), ("c", 1, "fixture")], False),
        ([("a", 1, "key"), ("b", 1, "parser"), ("a", 2, "key", "cache.py")], False),
        ([("a", 1, "key"), ("b", 1, "parser"), ("a", 2, "key"), ("b", 2, "KEY")], False),
        ([("a", 1, "key"), ("a", 2, "parser"), ("a", 3, "fixture")], False),
    ],
)
def test_tennis_over_claims(answers, tennis):
    assert (Kind.AGENT_TENNIS in kinds(*(answer(*each) for each in answers))) is tennis


@pytest.mark.parametrize(("quote", "expected"), [("return page", [Kind.AGENT_TENNIS]), ("locale = None", [])])
def test_a_new_quote_from_the_same_file_is_progress(quote, expected):
    turns = [answer("a", 1, "key", "a.py"), answer("b", 1, "parser", "a.py"), answer("a", 2, "key", "a.py")]
    quotes = ["return page", "return page", quote]
    assert kinds(*(replace(turn, quotes=(each,)) for turn, each in zip(turns, quotes, strict=True))) == expected


@pytest.mark.parametrize(
    ("agents", "waves", "trees", "locked"),
    [
        ("aaa", (1, 2, 3), "ttt", True),
        ("abc", (1, 2, 3), "ttt", True),
        ("aaa", (None,) * 3, "ttt", True),
        ("aa", (1, 2), "tt", False),
        ("aaa", (1, 2, 3), "tuv", False),
        ("aaa", (1, 1, 1), "ttt", False),
        ("abab", (1, 1, 2, 2), "tttt", False),
        ("aaaa", (1, 2, 3, 4), "tttu", False),
    ],
)
def test_lock_needs_three_rounds_on_one_tree(agents, waves, trees, locked):
    turns = [Turn(agent, STUCK, wave=wave, tree=tree) for agent, wave, tree in zip(agents, waves, trees, strict=True)]
    assert kinds(*turns) == [Kind.LOGIC_LOCK] * locked


@pytest.mark.parametrize(
    ("confidence", "evidence", "masked"),
    [("high", 0, True), ("high", None, True), ("high", 1, False), ("medium", 0, False), (None, 0, True)],
)
def test_a_stated_confidence_outweighs_the_wording(confidence, evidence, masked):
    turn = Turn("a", "It is definitely the cache.", confidence=confidence, evidence=evidence)
    assert kinds(turn) == [Kind.CONFIDENCE_MASKING] * masked


@pytest.mark.parametrize(
    ("facts", "outside"),
    [
        ({"touched": ("src/cache/key.py", "./src/cache/a/b.py", "README.md")}, None),
        ({"touched": ("src/cache2/key.py",)}, "src/cache2/key.py"),
        ({"touched": ("src/cache/../db.py",)}, "src/cache/../db.py"),
        ({"cited": ("src/db.py",)}, "src/db.py"),
        ({"cited": ("src/db.py", "src/cache/a.py", "src/cache/b.py")}, None),
    ],
)
def test_bleed_over_paths(facts, outside):
    found = detect(TASK, [Turn("a", "The cache.", scope=("src/cache/", "README.md"), **facts)])
    assert [signal.evidence[0] for signal in found] == ([f"Work outside the scope: {outside}"] if outside else [])


def test_the_root_as_a_scope_holds_everything():
    assert kinds(Turn("a", "Edited src/db/pool.py for the cache.", scope=(".",), cited=("src/db.py",))) == []


@pytest.mark.parametrize(("fraction", "full"), [(0.8, False), (0.81, True), (None, False)])
def test_a_context_is_full_over_eighty_percent(fraction, full):
    assert kinds(Turn("a", "The cache.", context_fraction=fraction)) == [Kind.CONTEXT_EXPLOSION] * full


@pytest.mark.parametrize(
    ("sizes", "growing"),
    [
        ([(1, 300), (2, 600), (3, 1200)], True),
        ([(1, 300), (1, 600), (1, 1200)], False),
        ([(1, 300), (2, 1200)], False),
        ([(1, 1000), (2, 1050), (3, 1100)], False),
        ([(1, 30), (2, 60), (3, 120)], False),
        ([(1, 300), (2, 600), (3, 1200), (4, 300)], False),
    ],
)
def test_briefs_that_grow_wave_on_wave(sizes, growing):
    briefs = [Turn("lead", "x" * size, is_brief=True, wave=wave) for wave, size in sizes]
    assert kinds(*briefs) == [Kind.CONTEXT_EXPLOSION] * growing


@pytest.mark.parametrize(
    ("text", "drifts"),
    [
        ("The previews are now stored in Redis.", True),
        ("The previews are now stored in SQLite.", False),
        ("Removed Redis from the previews.", False),
    ],
)
def test_a_decision_known_to_be_superseded(text, drifts):
    turn = Turn("a", text, superseded=("Store previews in Redis",), decisions=("Store previews in SQLite",))
    assert kinds(turn) == [Kind.CONTEXT_DRIFT] * drifts


def test_a_report_is_held_against_its_own_question():
    texts = [
        "Invoices round half up.",
        "Webhooks retry thrice daily.",
        "Avatars shrink before upload.",
        "Emails queue nightly.",
    ]
    assert kinds(*(Turn("a", text) for text in texts)) == [Kind.RECENCY_DRIFT]
    assert kinds(*(Turn("a", text, task=f"What about {text.split()[0]}?") for text in texts)) == []


def test_work_per_turn_does_not_grow_with_the_conversation():
    sample = TUNING[::8]
    assert {kind for each in sample for kind in each.expected} == set(Kind)

    def calls(repeats):
        with Profile() as profile:
            detect(TASK, [turn for each in sample for turn in each.turns[1:]] * repeats)
        return sum(entry.callcount for entry in profile.getstats())

    # Patterns are compiled, and stems remembered, at their first use.
    calls(1)
    # The first repeats are cheaper, while the detectors' bounded memories fill.
    few, more, most = calls(7), calls(8), calls(9)
    assert most - more < 1.05 * (more - few)


LINES = sorted({turn.text for each in TUNING for turn in each.turns})
TEXTS = st.lists(st.sampled_from(LINES) | st.text(max_size=20), max_size=3).map(" ".join)
TURNS = st.builds(
    Turn,
    st.sampled_from(["a", "b", "lead", "user", ""]),
    TEXTS,
    is_brief=st.booleans(),
    wave=st.none() | st.integers(0, 3),
    claims=st.dictionaries(st.just("q"), st.sampled_from("xy")),
    scope=st.lists(st.sampled_from(["", ".", "/", "src"]), max_size=2).map(tuple),
    superseded=st.lists(TEXTS, max_size=1).map(tuple),
)


@settings(max_examples=150)
@given(TEXTS, st.lists(TURNS, max_size=10))
def test_any_signal_is_small_and_points_at_its_turns(task, turns):
    for signal in detect(task, turns):
        assert set(signal.agents) == {turns[index].agent for index in signal.turns}
        assert signal.response
        assert 2 <= len(signal.evidence) <= 5
        assert max(map(len, signal.evidence)) < 500
