import pytest

from garrison.world import observations as o
from garrison.world.outfits import outfit_for
from tests.support.worlds import T0
from tests.world.story import working, world


@pytest.mark.parametrize(
    ("role", "outfit"),
    [
        ("security-auditor", "inquisitor"),
        ("security-reviewer", "inquisitor"),
        ("code-reviewer", "engineer"),
        ("feature-dev:code-architect", "engineer"),
        ("codeReviewer", "engineer"),
        ("Plan", "engineer"),
        ("Explore", "scout"),
        ("codebase_investigator", "scout"),
        ("general-purpose", "apprentice"),
        ("preview", "apprentice"),
        ("plantuml", "apprentice"),
        ("", "apprentice"),
        (None, "apprentice"),
    ],
)
def test_the_words_of_a_type_decide_by_default(role, outfit):
    assert outfit_for(role, {}) == outfit


@pytest.mark.parametrize(
    ("role", "outfit"),
    [
        ("db-tuner", "engineer"),
        ("DB-Tuner", "engineer"),
        ("db-audit", "engineer"),
        ("db-x", "inquisitor"),
        ("qa[1]", "inquisitor"),
        ("ui-tuner", "scout"),
        ("Explore", "apprentice"),
        ("code-reviewer", "engineer"),
    ],
)
def test_the_users_exact_entry_wins_then_their_first_glob(role, outfit):
    globs = {
        "db-*": "engineer",
        "*-tuner": "scout",
        "db-x": "inquisitor",
        "qa[1]": "inquisitor",
        "explore": "apprentice",
    }
    assert outfit_for(role, globs) == outfit


def test_only_a_subagent_has_an_outfit():
    child = o.SessionOpened("c", T0, "vendor", "/shop", "a", "tuner")
    assert [s.outfit for s in world(*working("a"), child, at=1, outfits={"*": "scout"}).sessions] == [None, "scout"]
