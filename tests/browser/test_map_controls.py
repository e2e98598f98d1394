"""Selecting, moving about, and drawing no more than is needed."""

import pytest
from playwright.sync_api import expect

from tests.browser.parts import name, working
from tests.browser.staging import crowded_world
from tests.support.canvas import Canvas
from tests.support.running import eventually

pytestmark = pytest.mark.browser


def spread(canvas):
    """How far apart two of the demo's pawns are."""
    return canvas.word("Halla")["x"] - canvas.word("Pelolo")["x"]


def test_a_click_selects_a_pawn_and_a_click_on_the_grass_lets_it_go(canvas, page, home, repo):
    session = working(home, repo, 42_000)
    canvas.word(called := name(page, session))
    page.get_by_role("button", name="Reduce motion").click()
    eventually(lambda: canvas.frames_in(0.3) == 0)
    assert canvas.colour("white") is None

    canvas.click(pawn := canvas.colour("claude"))
    expect(page.locator("#inspector h2")).to_have_text(called)
    canvas.word("42k")
    assert abs(canvas.colour("white")["x"] - pawn["x"]) < 8

    canvas.click({"x": 20, "y": 20})
    eventually(lambda: canvas.colour("white") is None)
    expect(page.locator("#inspector h2")).to_have_count(0)


@pytest.mark.parametrize(
    ("word", "offset", "title"),
    [
        ("infra", (0, 0), "infra"),
        ("infra", (50, 30), "Bookshelf"),
        ("github", (20, -30), "github"),
        ("ticket-triage", (0, 0), "ticket-triage"),
        ("Comms and power", (0, 0), "Comms and power"),
        ("Streak", (-100, -40), "Gatehouse"),
    ],
)
def test_anything_can_be_clicked(canvas, demo_page, word, offset, title):
    place = canvas.word(word)
    canvas.click({"x": place["x"] + offset[0], "y": place["y"] + offset[1]})
    expect(demo_page.locator("#inspector h2")).to_contain_text(title)


def test_the_pointer_pans_and_zooms_and_fit_goes_back(canvas, demo_page):
    start, apart = canvas.word("github"), spread(canvas)
    demo_page.mouse.move(400, 400)
    demo_page.mouse.down()
    demo_page.mouse.move(440, 300, steps=4)
    demo_page.mouse.up()
    eventually(lambda: canvas.word("github") == start | {"x": start["x"] + 40, "y": start["y"] - 100})
    expect(demo_page.locator("#inspector h2")).to_have_count(0)

    demo_page.mouse.wheel(0, -100)
    eventually(lambda: spread(canvas) > 1.3 * apart)
    demo_page.get_by_role("button", name="Fit the colony").click()
    eventually(lambda: canvas.word("github") == start)


def test_the_keyboard_pans_zooms_fits_and_selects(canvas, demo_page):
    start = canvas.word("github")
    canvas.element.press("ArrowRight")
    eventually(lambda: canvas.word("github")["x"] == start["x"] - 64)
    canvas.element.press("-")
    eventually(lambda: "github" not in canvas.words())
    canvas.element.press("0")
    assert canvas.word("github") == start

    titles = []
    for key in "nnp":
        canvas.element.press(key)
        titles.append(demo_page.locator("#inspector h2").inner_text())
    assert titles[0] == titles[2] != titles[1]


def test_an_alert_off_the_screen_has_an_arrow_that_leads_to_it(canvas, demo_page):
    canvas.word("Waiting")
    for key in ["+", "+", *["ArrowLeft"] * 12]:
        canvas.element.press(key)
    eventually(lambda: not any(word.startswith("Waiting") for word in canvas.words()))
    arrow = canvas.colour("needs")
    assert arrow["x"] > canvas.element.bounding_box()["width"] - 60
    canvas.click(arrow)
    canvas.word("Waiting")
    expect(demo_page.locator("#inspector")).to_contain_text("Waiting")


def test_choosing_an_alert_brings_its_pawn_into_view(canvas, demo_page):
    canvas.word("Waiting")
    for key in ["+", "+", *["ArrowLeft"] * 12]:
        canvas.element.press(key)
    eventually(lambda: not any(word.startswith("Waiting") for word in canvas.words()))
    demo_page.locator(".alert .choose", has_text="Waiting").click()
    canvas.word("Waiting")
    eventually(lambda: canvas.colour("white"))


def test_nothing_is_drawn_while_the_tab_is_hidden(canvas, page, home, repo):
    session = working(home, repo)
    eventually(lambda: canvas.frames_in(0.3) > 0)
    canvas.hide()
    before = canvas.frames()
    session.call("ask")
    expect(page).to_have_title("1 needs you · Garrison")
    assert canvas.frames_in(0.5) == 0
    assert canvas.frames() == before

    canvas.hide(False)
    canvas.word("Waiting")


def test_reduced_motion_is_still_loses_nothing_and_is_remembered(canvas, demo_page):
    canvas.word("Contested")
    words = sorted(word[:7] for word in canvas.words())
    button = demo_page.get_by_role("button", name="Reduce motion")
    button.click()
    eventually(lambda: canvas.frames_in(1.5) == 0)
    assert sorted(word[:7] for word in canvas.words()) == words

    demo_page.reload()
    expect(button).to_have_attribute("aria-pressed", "true")
    button.click()
    eventually(lambda: canvas.frames_in(0.5) > 1)
    demo_page.emulate_media(reduced_motion="reduce")
    expect(button).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize(("ratio", "scale"), [(1, 2), (1.5, 3), (2, 4)])
def test_an_art_pixel_is_a_whole_number_of_device_pixels(browser, demo, ratio, scale):
    with browser.new_context(viewport={"width": 1440, "height": 900}, device_scale_factor=ratio) as context:
        canvas = Canvas(context.new_page())
        canvas.tab.goto(demo.link)
        canvas.word("Contested")
        assert canvas.element.evaluate("canvas => canvas.width / canvas.getBoundingClientRect().width") == ratio
        # Blurred or uneven pixels would leave some over.
        for colour in ("gemini", "deepseek", "vibe"):
            assert canvas.colour(colour)["count"] % scale**2 == 0


def test_on_a_phone_the_rooms_stand_in_one_column_and_scroll(canvas, demo_page):
    demo_page.set_viewport_size({"width": 360, "height": 740})
    eventually(lambda: "infra" not in canvas.words())
    assert demo_page.evaluate("document.documentElement.scrollWidth") == 360
    assert demo_page.locator("#alerts").bounding_box()["y"] < demo_page.locator("#map").bounding_box()["y"]

    demo_page.locator(".alert .choose", has_text="Waiting").click()
    sheet = demo_page.locator("#inspector").bounding_box()
    eventually(lambda: 0 < canvas.word("Waiting")["y"] + canvas.element.bounding_box()["y"] < sheet["y"])


def test_the_fog_banner_does_not_cost_the_map_its_zoom(canvas, demo, demo_page):
    demo_page.set_viewport_size({"width": 1440, "height": 760})
    demo.seek(92)
    eventually(lambda: "Contested" not in canvas.words() and "github" in canvas.words())
    demo.seek(97)
    expect(demo_page.locator("#fog")).to_contain_text("Stale")
    eventually(lambda: not canvas.colour("fine"))
    assert "github" in canvas.words()


def test_fit_packs_a_colony_that_has_shrunk(canvas, stage):
    world = crowded_world(sessions=20, rooms=20) | {"alerts": [], "connectors": [], "processes": []}
    stage.show(world)
    canvas.word("room19")
    stage.show(world | {"sessions": [world["sessions"][0], world["sessions"][9]]})
    eventually(lambda: "room19" not in canvas.words())
    assert canvas.word("room9")["y"] > canvas.word("room0")["y"] + 300

    stage.tab.get_by_role("button", name="Fit the colony").click()
    eventually(lambda: canvas.word("room9")["y"] == canvas.word("room0")["y"])
