import re

import pytest
from playwright.sync_api import expect

from tests.browser.parts import row, working
from tests.support.running import Server
from tests.support.writers import DeepSeek

pytestmark = pytest.mark.browser


def test_with_no_agents_it_says_where_it_looked(page, server, home):
    expect(page.get_by_role("heading", name="No agents running")).to_be_visible()
    expect(page.get_by_role("row", name="Claude Code")).to_contain_text(str(home / ".claude"))
    expect(page.locator(".looked tr")).to_have_count(len(server.state()["sensors"]))
    expect(page).to_have_title("No agents running · Garrison")
    expect(page.locator("#card")).to_contain_text("garrison up --demo")
    expect(page.locator(".demo")).to_have_count(0)

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy garrison up --demo").click()
    expect(page.locator("#card")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "garrison up --demo"


def test_a_degraded_sensor_and_damaged_lines_show_while_the_rest_goes_on(page, home, repo):
    class FromTheFuture(DeepSeek):
        version = 99

    FromTheFuture(home, repo).prompt()
    session = working(home, repo)
    session.raw(b"\xff\x00 not JSON\n")
    expect(page.locator(".degraded")).to_contain_text("Sensor degraded: DeepSeek Harness")
    expect(page.locator(".damaged")).to_contain_text("Claude Code: skipped 1 damaged line")
    expect(row(page, session)).to_contain_text("Working")


def test_only_the_printed_link_opens_the_page_and_its_token_leaves_the_address(server, tab, tolerated):
    tolerated.append("status of 401")
    for query, title in {"": "has no token", "?token=wrong": "token is wrong", "?token=店": "token is wrong"}.items():
        tab.goto(f"{server.origin}/{query}")
        expect(tab.locator("main")).to_contain_text(title)
        expect(tab.locator("main")).to_contain_text("Open the link that garrison printed")

    tab.goto(server.link)
    expect(tab).to_have_url(f"{server.origin}/")
    tab.reload()
    expect(tab.locator(".freshness")).to_have_text("Live")


def test_a_stopped_server_is_fog_until_it_is_back(tab, home, repo, tolerated):
    tolerated.append("net::ERR_")
    session = working(home, repo)
    session.call("ask")
    with Server() as first:
        tab.goto(first.link)
        expect(row(tab, session)).to_be_visible()

    expect(tab.locator("#fog")).to_contain_text(re.compile(r"Disconnected\. Last update \d+s ago"))
    expect(tab.locator(".weather")).to_contain_text("Fog")
    expect(tab).to_have_title("Disconnected · Garrison")
    tab.get_by_role("button", name="Mute:").click()
    expect(tab.get_by_role("alert")).to_contain_text("Garrison did not answer")

    session.finish(77_000)
    with Server(first.port):
        expect(row(tab, session)).to_have_attribute("data-context-tokens", "77000")
        expect(tab.locator("#fog")).to_be_empty()
        expect(tab.get_by_role("alert")).to_have_count(0)


def test_a_stream_that_falls_silent_is_fog(server, tab):
    tab.clock.install()
    tab.goto(server.link)
    expect(tab.locator(".freshness")).to_have_text("Live")
    # The paused clock also holds back the reconnection, which would clear the fog.
    tab.clock.pause_at(tab.evaluate("Date.now()") / 1000 + 40)
    expect(tab.locator("#fog")).to_contain_text("Disconnected")

    tab.clock.resume()
    expect(tab.locator(".freshness")).to_have_text("Live")
