"""Drawing only round those who walk must give just the picture that drawing everything would."""

import pytest

from tests.browser.staging import Stage, demo_world
from tests.support.canvas import Canvas

pytestmark = pytest.mark.browser

# Animation frames come only when the test asks, and at the time that it names.
_BY_HAND = """
let waiting = [];
window.requestAnimationFrame = (callback) => waiting.push(callback);
window.cancelAnimationFrame = () => {};
window.step = (time) => {
    const before = spy.images;
    for (const callback of waiting.splice(0)) callback(time);
    return spy.images - before;
};
"""

# Three frames within one tick, and then the same moment drawn whole, as after a resize.
_COMPARE = """(canvas, tick) => {
    const partial = [0, 60, 120].map((ms) => step(tick * 125 + ms))[2];
    const picture = canvas.toDataURL();
    dispatchEvent(new Event("resize"));
    const whole = step(tick * 125 + 120);
    return { partial, whole, same: picture === canvas.toDataURL() };
}"""


@pytest.mark.parametrize(("before", "after"), [(4, 20), (20, 34)])
def test_a_partial_frame_equals_a_whole_one(tab, server, before, after):
    canvas = Canvas(tab)
    tab.add_init_script(f"{{{_BY_HAND}}}")
    stage = Stage(tab, server)
    for second in (before, after):
        stage.show(world := demo_world(second))
        tab.wait_for_function("headline => document.title.startsWith(headline)", arg=world["headline"], polling=50)

    ticks = [canvas.element.evaluate(_COMPARE, tick) for tick in range(12)]
    assert [tick["same"] for tick in ticks] == [True] * 12
    assert all(0 < tick["partial"] < tick["whole"] for tick in ticks[:6])
