"""The bar, the rail, the keyboard, and Worlds that only a test can make."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.parts import fact, inspect, open_roster
from tests.browser.staging import crowded_world, demo_world

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_bar_marks_a_demo_and_keeps_its_height(demo, demo_page):
    expect(demo_page.locator("#bar .demo")).to_have_text("Demo")
    expect(demo_page).to_have_title(f"{demo.state()['headline']} · Demo · Garrison")
    expect(demo_page.locator(".weather svg")).to_be_visible()
    for width in (1440, 800):
        demo_page.set_viewport_size({"width": width, "height": 900})
        assert demo_page.locator("#bar").bounding_box()["height"] == 40
        assert demo_page.evaluate("document.documentElement.scrollWidth") == width


def test_the_keyboard_goes_through_the_roster_to_an_inspector_and_back(demo_page):
    names, keyboard = demo_page.locator("#roster .name"), demo_page.keyboard
    keyboard.press("r")
    expect(names.first).to_be_focused()
    expect(demo_page.get_by_role("button", name="Roster")).to_have_attribute("aria-pressed", "true")
    for key in ("End", "ArrowUp", "Enter"):
        keyboard.press(key)
    expect(demo_page.locator("#inspector").get_by_role("heading", name="Gatehouse")).to_be_focused()
    expect(fact(demo_page, "Where Garrison looked")).to_contain_text("Claude Code")

    keyboard.press("Escape")
    expect(demo_page.locator('[data-key="gatehouse:"]')).to_be_focused()
    keyboard.press("r")
    expect(demo_page.locator("#map")).to_be_visible()
    expect(demo_page.locator("#roster")).to_be_empty()


def test_the_session_list_gives_way_to_the_inspector_and_gets_the_focus_back(demo, demo_page):
    rows = demo_page.locator("#sessions [data-session]")
    expect(rows).to_have_count(len(demo.state()["sessions"]))
    rows.nth(2).locator(".name").press("Enter")
    expect(rows).to_have_count(0)
    demo_page.keyboard.press("Escape")
    expect(rows.nth(2).locator(".name")).to_be_focused()


def test_alerts_without_sessions_are_listed_announced_and_left_in_view(stage):
    page, world = stage.tab, demo_world(66)
    left = [{**alert, "sessions": []} for alert in world["alerts"] if alert["subject"]]
    world |= {"demo": False, "sessions": [], "leases": [], "alerts": []}
    stage.show(world)
    expect(page.locator("#alerts")).to_contain_text("Nothing needs you")
    stage.show(world | {"alerts": left})

    expect(page.locator(".alert .who")).to_have_text(["postgres", "vite"])
    expect(page.get_by_role("log").locator("p")).to_have_text([alert["summary"] for alert in left])
    expect(page.locator("#card")).to_contain_text(re.compile("No agents running.*garrison up --demo"))
    assert page.locator("#card").bounding_box()["height"] < 80

    page.locator(".choose").first.click()
    expect(fact(page, "State")).to_have_text("Down")
    expect(page.locator('.alert[data-selected="true"] .who')).to_have_text("postgres")
    page.get_by_role("button", name="Where Garrison looked").click()
    expect(page.locator("#inspector h2")).to_have_text("Gatehouse")


def test_markup_stays_text_in_every_inspector_and_fits_a_phone(stage):
    page, world, text = stage.tab, demo_world(), MARKUP + "w" * 80
    for field, names in {
        "sessions": ("name", "role", "model", "terminal", "tmux_pane", "branch"),
        "connectors": ("name", "evidence", "vendor"),
        "processes": ("program",),
        "batches": ("name",),
        "handoffs": ("path",),
        "sensors": ("looked_in", "problem"),
        "alerts": ("summary", "advice"),
    }.items():
        for thing in world[field]:
            thing.update(dict.fromkeys(names, text))
    page.set_viewport_size({"width": 360, "height": 740})
    stage.show(world)
    open_roster(page)
    for key in ("session:", "room:", "bookshelf:", "connector:", "process:", "batch:", "gatehouse:", "bay:"):
        inspect(page, key)
        expect(page.locator("#inspector")).to_contain_text(MARKUP)
        assert page.locator("img").count() == 0, key
        for panel in ("html", "#inspector", "#inspector .scroller", "#inspector footer"):
            assert page.locator(panel).evaluate("panel => panel.scrollWidth - panel.clientWidth") == 0, (key, panel)
        page.keyboard.press("Escape")


def test_in_a_crowd_only_the_row_that_changed_is_touched(stage):
    page, world = stage.tab, crowded_world()
    for session in world["sessions"]:
        session["activity"] = "working"
    stage.show(world)
    expect(page.locator("[data-session]")).to_have_count(200)
    page.evaluate(
        """() => {
            window.touched = new Set();
            const rowOf = ({ target }) => (target.closest ? target : target.parentElement).closest("[data-session]");
            new MutationObserver((changes) => changes.forEach((change) => touched.add(rowOf(change)?.dataset.session)))
                .observe(sessions, { subtree: true, attributes: true, childList: true, characterData: true });
        }"""
    )
    world["sessions"][7]["context_tokens"] = 77_000
    stage.show(world)
    expect(page.locator('[data-session="s7"]')).to_have_attribute("data-context-tokens", "77000")
    assert page.evaluate("[...touched]") == ["s7"]
