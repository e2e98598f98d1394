"""Names of the user's own."""

from contextlib import suppress
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garrison.base.errors import UserError
from garrison.base.text import folded
from garrison.world import observations as o
from garrison.world.names import name_for
from garrison.world.reducer import reduce
from garrison.world.renaming import UnfitNameError, find_session, fit_name, renamed
from garrison.world.state import State
from garrison.world.view import describe
from tests.support.worlds import T0
from tests.world.story import working

GENERATED = name_for("a", ())
# A session whose generated name is also that of "a".
TWIN = next(str(n) for n in count() if name_for(str(n), ()) == GENERATED)


def started(ids, stored=()):
    """As a command finds things: the ledger first, then the sessions."""
    return reduce(State(), [o.LedgerRead((), (), tuple(stored)), *(fact for key in ids for fact in working(key))], T0)


def rename(state, session_id, wish):
    stored = [o.Named(key, name, T0) for key, name in state.names.items()]
    return reduce(state, [o.LedgerRead((), (), tuple(renamed(state, stored, session_id, wish, T0)))], T0)


def restarted(state, ids):
    return started(ids, (o.Named(key, name, T0) for key, name in state.names.items()))


def names(state):
    return {session.id: session.name for session in describe(state, T0).sessions}


@pytest.mark.parametrize(
    ("wish", "name"),
    [("A", "A"), ("  Cart fix\n", "Cart fix"), ("x" * 24, "x" * 24), ("e\u0301" * 24, "é" * 24), ("👩‍🚀", "👩‍🚀")],
)
def test_a_name_is_trimmed_and_composed(wish, name):
    assert fit_name(wish) == name


@pytest.mark.parametrize(
    ("wish", "cause"),
    [
        ("", "blank"),
        (" \t", "blank"),
        ("\u200d", "blank"),
        ("x" * 25, "too long"),
        ("a\nb", "control"),
        ("a\u202eb", "direction"),
        ("a\udcff", "control"),
    ],
)
def test_an_unfit_name_is_refused(wish, cause):
    with pytest.raises(UnfitNameError, match=cause):
        fit_name(wish)


@pytest.mark.parametrize("wish", ["Zoë", "ZOË", "zoe\u0308", "\uff3aoë", name_for("c", ()).lower()])
def test_a_name_that_reads_as_anothers_is_refused(wish):
    with pytest.raises(UserError, match="Another session is called"):
        rename(rename(started("abc"), "a", "Zoë"), "b", wish)


def test_a_session_may_change_the_case_of_its_name_and_a_reset_stores_nothing():
    state = rename(rename(started("a"), "a", "ada"), "a", "Ada")
    assert names(state) == {"a": "Ada"}
    state = rename(state, "a", None)
    assert (names(state), state.names) == ({"a": GENERATED}, {})


def test_a_name_waits_for_its_session_unless_another_is_given_it():
    away = restarted(rename(started("b"), "b", GENERATED), "a")
    assert names(away)["a"] != GENERATED
    assert names(restarted(away, "ab"))["b"] == GENERATED
    assert names(restarted(rename(away, "a", GENERATED), "ab")) == {"a": GENERATED, "b": name_for("b", ())}


CAST = ["a", TWIN, "b"]
WISHES = [None, "Ada", "ADA", GENERATED, name_for("b", ()), name_for(TWIN, {GENERATED})]


@given(st.lists(st.tuples(st.sampled_from(CAST), st.sampled_from(WISHES)), max_size=8), st.permutations(CAST))
def test_a_rename_moves_no_other_name_keeps_all_unique_and_outlives_a_restart(wishes, order):
    state = started(CAST)
    for session_id, wish in wishes:
        before = names(state)
        with suppress(UserError):
            state = rename(state, session_id, wish)
            assert names(state) == {**before, session_id: wish or names(state)[session_id]}
            assert names(restarted(state, order)) == names(state)
        assert len(set(map(folded, names(state).values()))) == len(CAST)


@pytest.mark.parametrize(("said", "found"), [("ab1", "ab1"), ("ab12", "ab12"), ("ADA", "ab12"), ("c", "cd")])
def test_a_session_is_found_by_id_name_or_the_start_of_its_id(said, found):
    assert find_session(describe(rename(started(["ab1", "ab12", "cd"]), "ab12", "Ada"), T0).sessions, said).id == found


@pytest.mark.parametrize(("said", "cause"), [("ab", "several sessions"), ("", "no session"), ("x", "no session")])
def test_a_session_is_never_guessed(said, cause):
    with pytest.raises(UserError, match=cause):
        find_session(describe(started(["ab1", "ab2"]), T0).sessions, said)
