import os
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.staging import Stage
from tests.support.browser import launch
from tests.support.canvas import Canvas
from tests.support.demo import DemoServer

PATIENCE_MS = 15_000


@pytest.fixture(scope="package")
def browser(tmp_path_factory):
    """Started before any test has its own home, so it is given one. Playwright's event loop ends with the package."""
    with pytest.MonkeyPatch.context() as patch:
        for name in set(os.environ) - {"PATH"}:
            patch.delenv(name)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("browser")))
        playwright = sync_playwright().start()
    try:
        expect.set_options(timeout=PATIENCE_MS)
        yield launch(playwright)
    finally:
        playwright.stop()


@pytest.fixture
def tolerated():
    """Patterns for the requests that a test makes fail, which Chromium logs whatever the page does."""
    return []


@pytest.fixture
def tab(browser, tolerated):
    """A blank tab. Any console error fails the test, and a breach of the content security policy is one."""
    errors = []
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        tab = context.new_page()
        tab.set_default_timeout(PATIENCE_MS)
        tab.on("console", lambda message: message.type in ("error", "warning") and errors.append(message.text))
        tab.on("pageerror", lambda error: errors.append(str(error)))
        yield tab
    assert [error for error in errors if not any(re.search(pattern, error) for pattern in tolerated)] == []


@pytest.fixture
def page(server, tab):
    """The page, live. The tab closes before the server stops."""
    tab.goto(server.link)
    expect(tab.locator(".freshness")).to_have_text("Live")
    return tab


@pytest.fixture
def demo():
    """The demo's server, held at its busiest second."""
    with DemoServer(20) as server:
        yield server


@pytest.fixture
def demo_page(demo, tab):
    tab.goto(demo.link)
    expect(tab.locator(".freshness")).to_have_text("Live")
    return tab


@pytest.fixture
def stage(server, tab):
    return Stage(tab, server)


@pytest.fixture
def canvas(tab):
    """A test names it before `page` or `demo_page`, so that it watches from the first frame."""
    return Canvas(tab)
