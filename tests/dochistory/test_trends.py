from hypothesis import given
from hypothesis import strategies as st

from garrison.diet.history import trends
from garrison.diet.history.engine import read_history
from garrison.diet.history.trends import Rank, Stacks, Trend
from garrison.terminal.dochistory import sparkline
from tests.dochistory.support import Story, repository


@given(st.lists(st.integers(0, 99), min_size=1), st.integers(3, 8))
def test_sampling_keeps_the_start_the_peak_and_the_present(tokens, most):
    samples = Trend("a", tokens).sampled(most)
    assert len(samples) == min(most, len(tokens))
    assert (samples[0], max(samples), samples[-1]) == (tokens[0], max(tokens), tokens[-1])


def test_a_sparkline_has_eight_steps_from_zero_to_the_peak():
    assert sparkline(Trend("a", [0, 10, 20, 30, 40, 50, 60, 70, None]), 24, "01234567") == "01234567?"
    assert sparkline(Trend("a", [0, 0]), 24, "01234567") == "00"


def test_growth_is_that_of_the_last_90_days(home):
    story = Story(home / "r")
    story.commit({"docs/old.md": "a" * 4, "docs/slow.md": "b" * 4, "docs/cut.md": "c" * 400}, day=0)
    story.commit({"docs/old.md": "a" * 4000, "docs/slow.md": "b" * 40}, day=10)
    story.commit({"docs/slow.md": "b" * 44, "docs/new.md": "d" * 800, "docs/newest.md": "e" * 9000}, day=11)
    story.commit({"docs/slow.md": "b" * 60, "docs/new.md": "d" * 880, "docs/cut.md": "c"}, day=100)
    history = read_history(story.save())
    assert trends.fastest_growing(history) == [Rank("docs/new.md", 20, 0.1), Rank("docs/slow.md", 5, 0.5)]


def test_the_lightest_folders_become_one_and_only_those_that_occur_are_listed(home):
    story = Story(home / "r")
    story.commit({"docs/gone/a.md": "g" * 400}, day=0)
    files = {"AGENTS.md": "a" * 40, "root/AGENTS.md": "b" * 20, "docs/a.md": "c" * 8, "docs/b/a.md": "d" * 4}
    story.commit({"docs/gone/a.md": None, **files}, day=40)
    assert trends.stacks(read_history(story.save()), 3, last_months=1) == Stacks(
        ["root", "./root", "2 other folders"], {"2025-02": [10, 5, 3]}
    )


def test_nothing_is_heaviest_once_all_is_deleted(home):
    history = read_history(repository(home / "r", {"AGENTS.md": "rule"}, {"AGENTS.md": None}))
    assert trends.heaviest(history) == trends.fastest_growing(history) == []
