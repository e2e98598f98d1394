import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.base.tokens import estimate_tokens
from garrison.handoff.api import Brief, Handoffs, State, parse_brief
from garrison.handoff.brief import as_toml, flags, is_one_sentence
from garrison.handoff.snapshot import tree_id
from tests.handoff.shop import brief, refusal


def test_an_assignment_records_its_question_context_tools_directory_and_snapshot(shop):
    (shop / "uncommitted.py").write_text("x")
    lists = {"inputs": ["Only German."], "decisions": ["Keep it."], "must_not": ["Push."], "tools": ["Grep"]}
    handoffs = Handoffs(shop / "src")
    assignment = handoffs.brief(brief(**lists))
    assert assignment == Handoffs(shop).assignment(assignment.id)
    assert assignment.brief == Brief(
        **brief(scope=("src/cache.py",), max_turns=200, **{name: tuple(items) for name, items in lists.items()})
    )
    assert (assignment.directory, assignment.worktree) == (str(shop / "src"), str(shop))
    assert (assignment.tree, assignment.state, assignment.warnings) == (tree_id(shop), State.OPEN, ())
    assert assignment.text.startswith(assignment.id)
    assert assignment.tokens == estimate_tokens(assignment.text)
    for part in (
        brief()["task"],
        "src/cache.py",
        "Findings with quotes.",
        "200 turns",
        *(v[0] for v in lists.values()),
    ):
        assert part in assignment.text


@pytest.mark.parametrize(
    ("task", "one"),
    [
        ("Find the bug", True),
        ("Why does cache.py fail on Python 3.11?", True),
        ("Compare stores, e.g. Redis vs. SQLite, for the U.S. Shop etc.", True),
        ("Explain the message `No key. Giving up.` in the log.", True),
        ('Find who prints "Done. Bye."', True),
        ("找出缓存忽略语言的原因。", True),
        ("Find the bug. Then fix it.", False),
        ("Why does it fail? Name the line.", False),
        ("Read cache.py. Übersetze es.", False),
        ("找出原因。然后修复。", False),
    ],
)
def test_a_task_is_one_sentence(task, one):
    assert is_one_sentence(task) is one


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"task": "Find it.\nFix it."}, "more than one sentence"),
        ({"task": " "}, "task is empty"),
        ({"agent": ""}, "agent is empty"),
        ({"output_format": ""}, "output_format is empty"),
        ({"scope": []}, "scope is empty"),
        ({"scope": "src"}, "Expected `array`, got `str` at `scope`"),
        ({"scope": ["src"] * 201}, "length <= 200 at `scope`"),
        ({"scope": ["src/*.py"]}, "src/*.py has a wildcard"),
        ({"scope": ["src/** (new)"]}, "src/** has a wildcard"),
        ({"scope": ["src/ca[rc]t.py"]}, "has a wildcard"),
        ({"scope": ["src/{cart,cache}.py"]}, "has a wildcard"),
        ({"scope": ["src/gone.py"]}, "src/gone.py does not exist"),
        ({"scope": ["../shop2 (new)"]}, "../shop2 leaves the repository."),
        ({"scope": ["src/../.."]}, "src/../.. leaves the repository."),
        ({"scope": ["/"]}, "/ leaves the repository."),
        ({"scope": ["~/notes (new)"]}, "~/notes leaves the repository."),
        ({"scope": ["out"]}, "out leaves the repository through a symlink"),
        ({"scope": ["out/a.py (new)"]}, "out/a.py leaves the repository through a symlink"),
        ({"scope": [".git/config"]}, "in git's own folder"),
        ({"scope": ["a\0b"]}, "is not a path"),
        ({"scope": ["a" * 1001]}, "is not a path"),
        ({"scope": ["a" * 999]}, "does not exist"),
        ({"max_turns": 0}, ">= 1 at `max_turns`"),
        ({"decision": ["x"]}, "Did you mean `decisions`?"),
        ({"inputs": ["x" * 1_000_000]}, "over the limit of 1,000,000 bytes"),
    ],
)
def test_a_bad_brief_is_refused_by_name_and_leaves_nothing(handoffs, shop, home, fields, named):
    (shop / "out").symlink_to(home)
    assert named in refusal(handoffs.brief, brief(**fields))
    assert handoffs.wave_status() == []


def test_a_brief_given_as_a_value_meets_the_same_schema(handoffs):
    assert "at `max_turns`" in refusal(handoffs.brief, Brief(**brief(max_turns=-1)))


def test_exact_paths_are_taken_however_they_are_spelled(handoffs, shop):
    (shop / "src/[id].tsx").write_text("x")
    (shop / "alias").symlink_to("src")
    scope = ["./src/", "src", f"{shop}/README.md", "src/[id].tsx", "alias", "docs/[new].md (NEW)", "src/..", " src "]
    plain = ("src", "README.md", "src/[id].tsx", "alias", "docs/[new].md (new)", ".")
    assert handoffs.brief(brief(scope=scope)).brief.scope == plain


def test_a_long_brief_is_refused_naming_the_least_to_move(handoffs):
    # With room to spare, since the brief's random id and its folder count too.
    assert 1_850 < handoffs.brief(brief(inputs=["abc " * 1_600])).tokens <= 2_000
    message = refusal(handoffs.brief, brief(inputs=["Short.", "abc " * 1_000], decisions=["xyz " * 900]), wave="new")
    assert "over the limit of 2,000. Move inputs[1] 'abc abc" in message
    assert "into an artifact" in message
    assert "decisions" not in message
    assert len(handoffs.wave_status()) == 1


def test_limits_come_from_the_user_and_then_the_repository(handoffs, shop, config):
    config.write_text("unrelated = 1\n[handoff]\nmax_turns = 50\nmax_brief_tokens = 300\n")
    assert handoffs.brief(brief()).brief.max_turns == 50
    assert "limit of 300" in refusal(handoffs.brief, brief(inputs=["abc " * 100]))
    (shop / "garrison.toml").write_text("handoff.max_turns = 60")
    assert handoffs.brief(brief()).brief.max_turns == 60
    assert handoffs.brief(brief(max_turns=7)).brief.max_turns == 7
    (shop / "garrison.toml").write_text("handoff.max_turn = 60")
    assert "Did you mean handoff.max_turns?" in refusal(handoffs.brief, brief())


@pytest.mark.parametrize(
    ("inputs", "flagged"),
    [
        (["User: it is broken\nAssistant: let me look"], "history"),
        (["**Human:** why?", "**Claude:** because"], "history"),
        (['{"role": "user"}\n{"role": "assistant"}'], "history"),
        (["\n".join(f"2025-01-01 10:00:0{n} started" for n in range(5))], "log"),
        ([f"[worker] ERROR no key {n}" for n in range(5)], "log"),
        (["Traceback (most recent call last):\n" + '  File "a.py", line 1, in f\n    f()\n' * 4], "log"),
        (["The log says: 10:00:01 ERROR no key", "It began at 09:00:00."], None),
        (["User: a German visitor", "The assistant: a feature that we sell"], None),
        (["System: Ubuntu 24.04", "Model: Order", "Tool: pytest"], None),
    ],
)
def test_pasted_history_and_raw_logs_are_flagged(inputs, flagged):
    found = list(flags(Brief(**brief(inputs=inputs))))
    assert [flagged in flag and "inputs[0]" in flag for flag in found] == ([True] if flagged else [])


def test_a_flag_or_an_unknown_artifact_warns_and_does_not_refuse(handoffs):
    real = handoffs.put_artifact("text", title="Notes").id
    inputs = ["User: a\nAssistant: b", f"See {real} and art-000000000000."]
    pasted, unknown = handoffs.brief(brief(inputs=inputs)).warnings
    assert "pasted conversation history" in pasted
    assert unknown == "It names art-000000000000, which is no artifact of this repository."


@given(st.text(min_size=1), st.lists(st.text(), max_size=3), st.booleans())
def test_a_corrected_brief_can_be_saved_and_read_again(task, inputs, writes):
    original = Brief(**brief(task=task, scope=("src",), inputs=tuple(inputs), writes=writes))
    assert parse_brief(as_toml(original)) == original


@pytest.mark.parametrize("text", ["task = ", "a = " + "[" * 5_000, "a." * 200 + "b = 1"], ids=range(3))
def test_broken_toml_is_named(text):
    assert "b.toml is not valid TOML" in refusal(parse_brief, text, "b.toml")
