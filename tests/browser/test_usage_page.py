import csv
import json
import re
from datetime import UTC, datetime, timedelta

import psutil
import pytest
from playwright.sync_api import expect

from garrison.base.saving import locked
from tests.support.running import eventually
from tests.support.writers import Claude, Gemini

MARKUP = "<img src=x>"
MARCH_1 = datetime(2026, 3, 1, 12, tzinfo=UTC)
SET_HIDDEN = """hidden => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture(autouse=True)
def prices(config):
    """A dollar for each 100,000 tokens of context, and only for Claude's models."""
    config.write_text(f'{config.read_text()}[prices."claude-*"]\ninput = 10\noutput = 0\n')


@pytest.fixture
def agent(home, repo):
    agent = Claude(home, repo)
    for tokens in (100_000, 300_000, 400_000):
        agent.finish(tokens)
    return agent


def visit(tab, server, choice=""):
    tab.goto(f"{server.origin}/usage.html?token={server.token}#{choice}")


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def figures(tab):
    return tab.locator(".figure")


def names(tab):
    return tab.locator("tbody .name")


def scrolls_sideways(tab):
    return tab.evaluate("document.documentElement.scrollWidth > innerWidth")


def test_the_map_leads_to_usage_and_to_a_sessions_tax_and_back(agent, page, tolerated):
    # The session is not in the index until the first scan.
    tolerated.append("404")
    page.locator("#sessions .name").click()
    page.get_by_role("link", name="Cost and context tax").click()
    expect(figures(page)).to_have_text(["800k", "$8.00", "$2.00", "400k"])
    within, taxed, goal = (part.bounding_box() for part in page.locator(".column").last.locator("i").all())
    assert taxed["height"] / within["height"] == pytest.approx(150 / 250, abs=0.01)
    assert goal["y"] == pytest.approx(within["y"], abs=2)
    page.reload()
    expect(page.get_by_text("2 of 3 requests went beyond the handoff goal.")).to_be_visible()
    page.go_back()
    page.get_by_role("link", name="Usage", exact=True).click()
    expect(page.get_by_role("slider", name="Tokens by day")).to_be_visible()
    assert "token" not in page.url
    page.get_by_role("link", name="Map").click()
    expect(page.locator(".freshness")).to_have_text("Live")


def test_filters_groupings_unknown_prices_and_the_download(home, repo, server, tab, tolerated):
    Claude(home, repo, start=MARCH_1).finish(200_000)
    other = Gemini(home, repo, start=MARCH_1 + timedelta(days=2))
    other.model = MARKUP
    other.prompt()
    other.finish(5_000)
    visit(tab, server, "since=2026-03-01&until=2026-03-04&show=cost")
    expect(names(tab)).to_have_text(["2026-03-03", "2026-03-01"])
    expect(tab.locator("tbody tr").first).to_contain_text("unknown")
    expect(figures(tab).nth(1)).to_have_text("$2.00 + unknown")
    expect(tab.locator(".unpriced")).to_contain_text(f"No price is known for {MARKUP}.")
    expect(tab.locator('.column [data-series="unpriced"]')).to_have_count(1)

    press(tab, "Model")
    expect(names(tab)).to_have_text([Claude.model, MARKUP])
    press(tab, "Gemini CLI")
    expect(names(tab)).to_have_text([MARKUP])
    assert "$0" not in tab.locator("#view").inner_text()
    with tab.expect_download() as download:
        press(tab, "Download CSV")
    rows = csv.DictReader(download.value.path().read_text().splitlines())
    assert [(row["key"], row["cost_usd"]) for row in rows] == [(MARKUP, "")]

    tab.go_back()
    tab.get_by_label("To", exact=True).fill("2026-03-02")
    expect(names(tab)).to_have_text([Claude.model])
    tab.reload()
    expect(names(tab)).to_have_text([Claude.model])
    tolerated.append("400")
    tab.get_by_label("From").fill("2026-03-09")
    expect(tab.get_by_role("status")).to_contain_text("is after the last")
    expect(figures(tab)).to_have_count(0)


def test_a_scan_is_shown_can_be_stopped_and_does_not_hold_up_the_map(agent, server, config, tab):
    agent.raw(b'{"type":"assistant","message":{"usage":{"output_tokens":\n')
    with locked(config.with_name("usage.lock")):
        visit(tab, server)
        expect(tab.get_by_role("progressbar")).to_be_visible()
        agent.finish(210_000)
        eventually(lambda: server.state()["sessions"][0]["context_tokens"] == 210_000)
        assert len(psutil.Process(server.process.pid).children()) == 1
        expect(tab.locator("#view")).not_to_contain_text("No usage")
        press(tab, "Stop")
        eventually(lambda: not psutil.Process(server.process.pid).children())
    press(tab, "Go on")
    expect(figures(tab).first).to_have_text("1.0M")
    expect(tab.get_by_role("progressbar")).to_have_count(0)
    expect(tab.get_by_role("status")).to_have_text("Not counted, since damaged: 1 line of the transcripts.")


def test_it_is_refreshed_only_while_it_can_be_seen(home, repo, server, tab, tolerated):
    scans = []
    tab.on("request", lambda request: request.method == "POST" and scans.append(request))
    tab.clock.install()
    visit(tab, server)
    press(tab, "Show everything")
    expect(tab.get_by_role("heading", name="No usage yet")).to_be_visible()
    (agent := Claude(home, repo)).finish(100_000)
    tab.clock.fast_forward("00:16")
    expect(figures(tab).first).to_have_text("100k")

    tab.evaluate(SET_HIDDEN, True)
    before = len(scans)
    tab.clock.fast_forward("10:00")
    # Any scan that the clock had set off would be asked for before these answers are in.
    press(tab, "Vendor")
    expect(names(tab)).to_have_text(["Claude Code"])
    assert len(scans) == before
    agent.finish(200_000)
    tab.evaluate(SET_HIDDEN, False)
    expect(figures(tab).first).to_have_text("300k")

    tolerated.append("ERR_CONNECTION_REFUSED")
    server.stop()
    tab.clock.fast_forward("00:16")
    expect(tab.get_by_role("status")).to_contain_text("Garrison did not answer. What is shown may be old.")
    expect(figures(tab).first).to_have_text("300k")


def test_thousands_of_sessions_and_turns_by_keyboard_on_a_phone(home, server, tab):
    folder = home / ("long-name-" * 9)
    long = Claude(home, folder, start=MARCH_1)
    for number in range(1, 4001):
        long.finish(100 * number)
    for number in range(2000):
        Claude(home, folder, start=MARCH_1 + timedelta(hours=number), session=f"{number:08}").finish()
    tab.set_viewport_size({"width": 360, "height": 740})
    visit(tab, server, "since=&by=session")
    expect(tab.locator("footer")).to_contain_text("50 of 2,001 rows", timeout=60_000)
    press(tab, "Show more")
    expect(names(tab)).to_have_count(250)
    assert not scrolls_sideways(tab)

    names(tab).first.get_by_role("link").press("Enter")
    expect(tab.get_by_role("heading", name=long.id)).to_be_visible()
    for key in ("Tab", "Tab", "Home", "ArrowRight"):
        tab.keyboard.press(key)
    chart = tab.get_by_role("slider", name="Context, turn by turn")
    expect(chart).to_have_attribute("aria-valuetext", re.compile(r"Requests 34 to 66: .* up to 6\.6k · within"))
    chart.hover(position={"x": chart.bounding_box()["width"] - 1, "y": 100})
    expect(tab.locator(".readout")).to_contain_text("up to 400k · 150k beyond the goal of 250k")
    assert (tab.locator(".column").count(), scrolls_sideways(tab)) == (120, False)


def test_the_demo_says_that_it_is_made_up_and_shows_its_quotas(demo, tab):
    visit(tab, demo)
    expect(tab.locator(".headline")).to_contain_text("made up")
    expect(tab.locator(".key li")).to_have_count(len(json.load(demo.request("/api/usage/days?since=30d"))["vendors"]))
    expect(tab.locator("#quota .window")).to_have_count(len(demo.state()["quotas"]))
    expect(tab.locator("#quota")).to_be_visible()
    expect(tab.locator("#scan")).to_be_hidden()


def test_without_a_token_it_says_which_link_to_open(server, tab):
    tab.goto(f"{server.origin}/usage.html")
    expect(tab.get_by_role("heading", name="This link has no token")).to_be_visible()
