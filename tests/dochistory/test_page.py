"""`--html` in Chromium."""

import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import launch
from tests.support.running import garrison

pytestmark = pytest.mark.browser


@pytest.fixture
def open_page(home):
    """Any console message, or a request for anything but the file, fails the test."""
    page, troubles = home / "page.html", []
    with sync_playwright() as playwright, launch(playwright) as browser:
        tab = browser.new_page(viewport={"width": 360, "height": 800})
        tab.on("console", lambda message: troubles.append(message.text))
        tab.on("request", lambda request: request.url == page.as_uri() or troubles.append(request.url))

        def open_page(folder):
            assert garrison("dochistory", "-d", folder, "--html", page).stderr == f"Wrote {page}\n"
            tab.goto(page.as_uri())
            assert tab.evaluate("document.documentElement.scrollWidth") == 360
            return tab

        yield open_page
    assert troubles == []


def test_the_bars_are_stacked_and_to_scale(open_page, grown):
    tab = open_page(grown)
    boxes = {bar.text_content(): bar.bounding_box() for bar in tab.locator(".chart > rect").all()}
    january, root = boxes["2025-01, root: 100 of 200"], boxes["2025-02, root: 1,200 of 1,600"]
    docs, april = boxes["2025-02, docs: 400 of 1,600"], boxes["2025-04, root: 600 of 1,000"]
    assert root["height"] / docs["height"] == pytest.approx(3, abs=0.01)
    assert docs["y"] + docs["height"] == pytest.approx(root["y"], abs=0.1)
    assert (april["x"] - january["x"]) / (root["x"] - january["x"]) == pytest.approx(3, abs=0.01)
    assert tab.locator(".legend li").all_inner_texts() == ["root", "docs"]
    assert [row.split() for row in tab.locator("#documents tbody tr").all_inner_texts()] == [
        ["Total", "200", "1,600", "1,000"],
        ["AGENTS.md", "100", "1,200", "600"],
        ["docs/guide.md", "300", "400", "400"],
        ["docs/old.md", "100", "100", "removed"],
    ]


def test_names_stay_text(open_page, odd):
    tab = open_page(odd)
    assert tab.locator("img").count() == 0
    expected = {"docs/<img src=x onerror=alert(1)>", r"docs/\x1b[2J\n\u202e", "docs/日本語", r"docs/\xff"}
    assert expected <= set(tab.locator(".legend li").all_inner_texts())
