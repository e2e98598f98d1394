import pytest
from playwright.sync_api import expect

from tests.browser.parts import alert_words, fact, finished, name, point_away, working
from tests.support.writers import SECRET, Claude, Codex

pytestmark = pytest.mark.browser


def test_each_kind_arrives_from_a_transcript_and_takes_its_place(page, home, repo):
    done = finished(Claude(home, repo))
    expect(alert_words(page)).to_have_text(["Finished"])

    working(home, repo).call("ask")
    expect(alert_words(page)).to_have_text(["Waiting", "Finished"])

    working(home, repo).fail(429)
    expect(alert_words(page)).to_have_text(["Waiting", "Failed", "Finished"])

    working(home, repo, 210_000, Codex)
    expect(alert_words(page)).to_have_text(["Waiting", "Failed", "Hand off", "Finished"])

    rotting = working(home, repo, 262_000, Codex)
    expect(alert_words(page)).to_have_text(["Rot", "Waiting", "Failed", "Hand off", "Finished"])
    expect(page.locator(".session").first).to_have_attribute("data-session", rotting.id)

    for writer in (Claude, Codex):
        working(home, repo, writer=writer).edit(repo / "cart.py")
    expect(alert_words(page)).to_have_text(["Contested", "Rot", "Waiting", "Failed", "Hand off", "Finished"])
    expect(page.locator(".alert .where")).to_have_text(
        ["shop · cart.py", "shop · 262k", "shop · question", "shop · usage limit", "shop · 210k", "shop"]
    )
    expect(page).to_have_title(f"{page.locator('.headline').inner_text()} · Garrison")
    expect(page.locator(".headline")).to_contain_text("5 need you")
    expect(page.locator(".weather")).to_contain_text("Thunderstorm")
    expect(page.get_by_role("log").get_by_text(f"{name(page, done)} finished its turn")).to_have_count(1)
    assert SECRET not in page.content()


def test_rows_hold_still_under_the_pointer(page, home, repo):
    asking = working(home, repo)
    question = asking.call("ask")
    page.locator(".alert").hover()
    place = page.locator(".alert").bounding_box()

    asking.result(question)
    working(home, repo, 262_000, Codex)
    expect(alert_words(page)).to_have_text(["Waiting", "Rot"])
    expect(page.locator(".wishes").first).to_have_text("Over")
    assert page.locator(".alert").first.bounding_box() == place

    point_away(page)
    expect(alert_words(page)).to_have_text(["Rot"])


def test_snooze_mute_and_restore(page, server, home, repo):
    working(home, repo).call("ask")
    page.get_by_role("button", name="Snooze:").click()
    point_away(page)
    page.get_by_role("button", name="1 silenced").click()
    expect(page.locator(".silenced")).to_contain_text("Snoozed 1")
    expect(alert_words(page)).to_have_count(0)

    page.get_by_role("button", name="Restore:").click()
    page.get_by_role("button", name="Mute:").click()
    point_away(page)
    expect(page.locator(".silenced")).to_contain_text("Muted")
    assert [alert["silence"] for alert in server.state()["silenced_alerts"]] == ["muted"]


def test_a_finished_turn_is_seen_by_its_button_or_by_choosing_it(page, server, home, repo):
    finished(Claude(home, repo))
    page.get_by_role("button", name="Seen:").click()
    point_away(page)
    expect(alert_words(page)).to_have_count(0)

    second = finished(Codex(home, repo))
    page.locator(".choose").click()
    expect(fact(page, "Details")).to_have_text(second.id)
    expect(page.get_by_role("button", name="2 silenced")).to_be_visible()
    assert [alert["silence"] for alert in server.state()["silenced_alerts"]] == ["seen", "seen"]
