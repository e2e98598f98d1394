import pytest

from garrison.world import observations as o
from garrison.world.terms import Health, Outcome
from tests.support.worlds import minutes
from tests.world.story import alive, edit, finish, gone, measure, session, working, world

A = (*working("a"), alive("a"))


@pytest.mark.parametrize(
    ("story", "weather"),
    [
        pytest.param([], "snow", id="nobody"),
        pytest.param([*A, gone("a", 19)], "snow", id="all ended"),
        pytest.param([*A, finish("a", 1)], "snow", id="long idle"),
        pytest.param([*A, finish("a", 19)], "clear", id="just finished"),
        pytest.param([*A], "clear", id="working"),
        pytest.param([*A, measure("a", 1, 210_000)], "rain", id="handoff due"),
        pytest.param([*A, finish("a", 19, Outcome.API_ERROR)], "rain", id="failed"),
        pytest.param([*A, measure("a", 1, 300_000)], "thunderstorm", id="working in rot"),
        pytest.param([*A, measure("a", 1, 300_000), finish("a", 19)], "rain", id="resting in rot"),
        pytest.param([*A, measure("a", 1, 300_000), finish("a", 2), *working("b")], "clear", id="old rot is backlog"),
        pytest.param([*A, *working("b"), edit("a", 18), edit("b", 19)], "thunderstorm", id="contested"),
    ],
)
def test_the_weather(story, weather):
    assert world(*story, at=20).weather == weather


def test_old_readings_are_fog_and_claim_no_activity():
    story = *A, measure("a", 1, 300_000), o.SensorRead("vendor", "/home", Health.OK, minutes(2))
    assert world(*story, at=2.2).weather == "thunderstorm"
    stale = world(*story, at=2.3)
    assert (stale.weather, session(stale, "a").activity) == ("fog", "unknown")
