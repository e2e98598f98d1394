"""Properties that hold for any story."""

from copy import deepcopy
from itertools import chain

from hypothesis import given
from hypothesis import strategies as st

from garrison.world import observations as o
from garrison.world.names import name_for
from garrison.world.reducer import reduce
from garrison.world.session import MAX_EDITS, MAX_READINGS, MAX_TURNS
from garrison.world.state import State
from garrison.world.terms import Need
from garrison.world.view import describe
from tests.support.worlds import minutes
from tests.world.story import edit, finish, gone, measure, tool, working

NOW = minutes(14)
MOVES = (
    edit,
    finish,
    gone,
    lambda name, at: edit(name, at, "HANDOFF.md"),
    lambda name, at: measure(name, at, int(at * 25_000) + 1),
    lambda name, at: tool(name, at, closes_out=True),
    lambda name, at: o.TurnStarted(name, minutes(at)),
    lambda name, at: o.Compacted(name, minutes(at)),
    lambda name, at: o.InputRequested(name, minutes(at), "r", Need.APPROVAL),
)
moves = st.lists(st.tuples(st.integers(0, 14), st.sampled_from(MOVES)), max_size=10)


@st.composite
def stories(draw):
    cast = {"a": None, "b": None, "c": "a"}
    return [
        [*working(name, parent=parent), *(move(name, at) for at, move in sorted(draw(moves), key=lambda m: m[0]))]
        for name, parent in cast.items()
    ]


@given(stories(), st.randoms())
def test_the_order_between_sessions_does_not_matter(story, random):
    queues = [list(facts) for facts in story]
    mixed = []
    while queues := [queue for queue in queues if queue]:
        mixed.append(random.choice(queues).pop(0))
    assert describe(reduce(State(), mixed, NOW), NOW) == describe(reduce(State(), chain(*story), NOW), NOW)


@given(stories(), st.integers(0, 30))
def test_batches_do_not_matter_and_the_old_state_is_untouched(story, cut):
    facts = list(chain(*story))
    halfway = reduce(State(), facts[:cut], NOW)
    copy = deepcopy(halfway)
    assert reduce(halfway, facts[cut:], NOW).sessions == reduce(State(), facts, NOW).sessions
    assert halfway == copy


def test_a_session_of_any_length_is_kept_in_bounded_space():
    def facts():
        yield from working("a")
        for n in range(MAX_EDITS + 100):
            yield from (edit("a", 1, f"{n}.py"), measure("a", 1, n + 1), finish("a", 1), o.TurnStarted("a", minutes(1)))

    session = reduce(State(), facts(), NOW).sessions["a"]
    sizes = map(len, (session.edited_files, session.recent_edits, session.readings, session.turns))
    assert (*sizes, session.history_complete) == (MAX_EDITS, MAX_EDITS, MAX_READINGS, MAX_TURNS, False)


def test_names_are_stable_and_unique():
    taken = set()
    for number in range(5000):
        taken.add(name_for(str(number), taken))
    assert len(taken) == 5000
    assert name_for("one", {"Unrelated"}) == name_for("one", ())
