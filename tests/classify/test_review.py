import pytest

from garrison import classify
from garrison.base.errors import UserError
from tests.classify.desk import QUICKLY, read_csv, states
from tests.support.running import COMMAND, eventually, garrison
from tests.support.tmux import Tmux

ITEMS = ["bug surest @0.9", "billing [bold]least[/] \x1b[2J sure @0.4", "account middle @0.6", "account middle @0.6"]


@pytest.fixture(autouse=True)
def batch(rubric):
    return classify.run(rubric, ITEMS, "out.csv", **QUICKLY)


def decisions():
    return [result.reviewed_as for result in classify.results()]


@pytest.mark.usefixtures("engine")
def test_least_sure_first_with_one_decision_for_equal_texts():
    with classify.review() as review:
        seen = []
        while review.current:
            seen.append((review.current.confidence, review.waiting))
            review.decide("bug")
        with pytest.raises(UserError, match="No item is left"):
            review.decide("bug")
    assert seen == [(0.4, 4), (0.6, 3), (0.9, 1)]
    assert [(row["state"], row["reviewed_as"]) for row in read_csv("out.csv")] == [("reviewed", "bug")] * 4
    assert read_csv("out.csv")[1]["prediction"] == "billing"


@pytest.mark.usefixtures("engine")
def test_undo_goes_back_through_skips_and_into_earlier_sessions():
    with classify.review() as review:
        review.decide("bug")
    with classify.review() as review:
        review.skip()
        review.decide("account")
        assert (review.current, decisions()) == (None, ["account", "bug", None, None])
        assert [review.undo() and review.current.confidence for _ in range(4)] == [0.9, 0.6, 0.4, False]
        assert (review.waiting, review.reviewed) == (4, 0)
        with pytest.raises(UserError, match="`spam` is no category"):
            review.decide("spam")
    assert states() == ["needs_review"] * 4


def test_a_long_review_shows_each_item_once_even_after_an_undo_beyond_its_page(rubric):
    texts = [f"bug {number} @0.{5 + number % 3}" for number in range(450)]
    classify.run(rubric, ["bug last @0.99"], **QUICKLY)
    with classify.review() as review:
        review.decide("bug")
    classify.run(rubric, [*texts, "bug last @0.99"], concurrency=8, **QUICKLY)
    with classify.review() as review:
        assert review.current
        review.undo()
        seen = []
        while review.current:
            seen.append(review.current.text)
            review.skip()
    assert sorted(seen) == sorted([*texts, "bug last @0.99"])


@pytest.mark.usefixtures("engine")
def test_decisions_outlive_new_items_and_come_back_as_gold_labels(rubric):
    with pytest.raises(UserError, match="no decisions yet"):
        classify.export(None, "gold.csv", gold=True)
    classify.run(rubric, ["=1+1 @0.35"], **QUICKLY)
    with classify.review() as review:
        review.decide("billing")
    classify.run(rubric, ["new", "=1+1 @0.35"], **QUICKLY)
    assert classify.export(None, "gold.csv", gold=True) == 1
    assert read_csv("gold.csv") == [{"text": "'=1+1 @0.35", "label": "billing", "source": "review"}]
    scored = classify.validate(rubric, "gold.csv", **QUICKLY)
    assert [result.text for result in classify.results(scored.batch)] == ["=1+1 @0.35"]


def test_the_keyboard_in_a_real_terminal(home):
    with Tmux(home / "tmux") as tmux:
        pane = tmux.open(*COMMAND, "classify", "review")
        screen = tmux.wait_for(pane, "4 waiting", r"billing [bold]least[/] \x1b[2J sure", "» 1  40%")
        assert "Route the message." in screen
        tmux.press(pane, "Down")
        tmux.wait_for(pane, "Include: Something is broken", "Exclude: A wrong charge")
        tmux.press(pane, "Up", "Enter", "2")
        tmux.wait_for(pane, "bug surest", "1 waiting, 3 done")
        assert decisions() == [None, "billing", "bug", "bug"]
        tmux.press(pane, "u")
        tmux.wait_for(pane, "account middle", "Undone.")
        tmux.press(pane, "/", "u", "q")
        tmux.wait_for(pane, "No category has that")
        tmux.press(pane, "Enter", "BSpace", "BSpace", "L", "l", "Enter", "s")
        tmux.wait_for(pane, "Only skipped items are left.")
        tmux.press(pane, "q")
        eventually(lambda: tmux.ask(pane, "pane_dead") == "1", 30)
        assert "3 reviewed, 1 waiting." in tmux.screen(pane, "-S", "-10")
    assert [row["reviewed_as"] for row in read_csv("out.csv")] == ["", "billing", "billing", "billing"]


def test_without_a_terminal_it_says_so():
    done = garrison("classify", "review")
    assert (done.returncode, "needs a terminal" in done.stderr) == (2, True)
