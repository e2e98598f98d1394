import pytest

from garrison.world import observations as o
from tests.support.worlds import T0
from tests.world.story import gone, working, world

PROCESS = o.Process(7, "1", T0, "pts/3")


@pytest.mark.parametrize(
    ("facts", "terminal"),
    [
        ([o.OwnerSeen("a", T0, PROCESS)], "pts/3"),
        ([o.OwnerSeen("a", T0, PROCESS, shared=True)], None),
        ([o.OwnerSeen("a", T0, None)], None),
        ([o.OwnerSeen("a", T0, PROCESS), gone("a", 1)], None),
    ],
    ids=["its own process", "a daemon", "out of sight", "ended"],
)
def test_a_session_and_its_subagents_have_the_terminal_of_their_own_process(facts, terminal):
    sessions = world(*working("a"), *working("c", parent="a"), *facts, at=2).sessions
    assert [session.terminal for session in sessions] == [terminal] * 2
