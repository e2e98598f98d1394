"""Which handoffs are in the World."""

import pytest

from garrison.world import observations as o
from garrison.world.handoffs import PER_WORKTREE
from garrison.world.model import Handoff
from tests.support.worlds import minutes
from tests.world.story import edit, measure, working, world

IN_THE_SHOP = (*working("here"), o.Located("here", minutes(0), "/shop", "/shop", "main", 250_000))


def stored(*writes):
    milestones = (o.Milestone(who, minutes(at), f"{where}/HANDOFF.md", True, where) for who, at, where in writes)
    return o.LedgerRead(tuple(milestones), ())


def writers(*story):
    return [handoff.session for handoff in world(*IN_THE_SHOP, *story, at=1).handoffs]


@pytest.mark.parametrize(("tokens", "clean"), [(20_000, False), (150_000, True)])
def test_rewrites_are_one_handoff(tokens, clean):
    story = [*working("a"), measure("a", 1, tokens), edit("a", 2, "HANDOFF.md"), o.Compacted("a", minutes(3))]
    assert world(*story, edit("a", 4, "HANDOFF.md"), at=5).handoffs == (
        Handoff(session="a", path="/shop/HANDOFF.md", worktree="/shop", at=minutes(4), clean=clean),
    )


@pytest.mark.parametrize(
    ("at", "where", "shown"), [(-29, "/away", True), (-30, "/away", False), (-9000, "/shop", True)]
)
def test_an_old_handoff_shows_only_in_a_worktree_that_is_in_use(at, where, shown):
    assert writers(stored(("a", at, where))) == ["a"] * shown


def test_a_worktree_shows_its_last_few_oldest_first():
    history = stored(*((str(n), n - 1000, "/shop") for n in range(PER_WORKTREE + 2)))
    assert writers(history) == [str(n) for n in range(2, PER_WORKTREE + 2)]


def test_one_that_was_picked_up_shows_whatever_its_age():
    assert writers(stored(("a", -9000, "/away")), o.HandoffRead("here", minutes(1), "/away/HANDOFF.md")) == ["a"]


def test_one_stored_with_no_worktree_is_placed_by_its_folder():
    old = o.LedgerRead((o.Milestone("a", minutes(-900), "/shop/HANDOFF.md"),), ())
    assert [handoff.worktree for handoff in world(*IN_THE_SHOP, old, at=1).handoffs] == ["/shop"]
