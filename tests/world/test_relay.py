import pytest

from garrison.world import observations as o
from tests.support.worlds import minutes
from tests.world.story import edit, gone, measure, session, tool, working, world


def hands_off(name, at, tokens):
    closing = tool(name, at, closes_out=True), edit(name, at + 0.1, "HANDOFF.md")
    return *working(name, at), measure(name, at, tokens), *closing, gone(name, at + 0.2)


@pytest.mark.parametrize(
    ("tokens", "streak"), [(None, 1), (124_999, 1), (125_000, 2), (250_000, 2), (260_000, 1), (290_000, 0)]
)
def test_what_a_handoff_does_to_a_streak_of_one(tokens, streak):
    assert world(*hands_off("a", 1, 150_000), *hands_off("b", 2, tokens), at=20).handoff_streak == streak


def test_rewriting_a_handoff_counts_once():
    assert world(*hands_off("a", 1, 150_000), edit("a", 2, "HANDOFF.md"), at=3).handoff_streak == 1


def test_rot_breaks_the_streak_once_even_if_a_compaction_has_hidden_it():
    rots = *working("r"), measure("r", 2, 260_000), measure("r", 4, 270_000), o.Compacted("r", minutes(5))
    story = *hands_off("a", 1, 150_000), *rots, *hands_off("b", 3, 150_000)
    assert world(*story, at=6).handoff_streak == 1
    assert world(*story, measure("r", 7, 260_000), at=8).handoff_streak == 0


@pytest.mark.parametrize(
    ("read_at", "path", "writer"),
    [(15, "/shop/HANDOFF.md", "b"), (15.1, "/shop/HANDOFF.md", None), (6, "/other/HANDOFF.md", None)],
)
def test_an_early_reader_is_linked_to_the_latest_writer(read_at, path, writer):
    writers = *hands_off("a", 1, 150_000), *hands_off("b", 2, 50_000)
    seen = world(*working("new", 5), o.HandoffRead("new", minutes(read_at), path), *writers, at=16)
    assert session(seen, "new").handoff_from == writer


def test_stored_milestones_carry_the_streak_and_the_link():
    stored = o.LedgerRead((o.Milestone("yesterday", minutes(-1440), "/shop/HANDOFF.md", clean=True),), ())
    seen = world(stored, *working("new"), o.HandoffRead("new", minutes(1), "/shop/HANDOFF.md"), at=2)
    assert (seen.handoff_streak, session(seen, "new").handoff_from) == (1, "yesterday")
