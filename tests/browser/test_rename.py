import pytest
from playwright.sync_api import expect

from tests.browser.parts import fact, name, row, working

pytestmark = pytest.mark.browser


def start_renaming(page, session):
    row(page, session).click()
    page.get_by_role("button", name="Rename").click()
    return page.get_by_role("textbox", name="Name")


def test_typing_outlives_updates_and_the_name_can_be_reset(page, server, home, repo):
    session = working(home, repo)
    generated = name(page, session)
    field = start_renaming(page, session)
    page.keyboard.type("<b>Ma")
    session.call("shell", tokens=31_000)
    expect(fact(page, "Context")).to_contain_text("31,000")
    page.keyboard.type("rRy")
    expect(field).to_have_value("<b>MarRy")
    expect(page.locator("#roster")).to_be_hidden()

    page.keyboard.press("Enter")
    expect(page.locator("#inspector h2")).to_have_text("<b>MarRy")
    expect(page.get_by_role("button", name="Rename")).to_be_focused()
    assert [shown["name"] for shown in server.state()["sessions"]] == ["<b>MarRy"]

    page.keyboard.press("Enter")
    page.get_by_role("button", name="Reset").click()
    expect(page.locator("#inspector h2")).to_have_text(generated)


def test_a_refused_name_stays_in_the_field_with_the_reason(page, home, repo, tolerated):
    tolerated.append("status of 40[09]")
    session, other = working(home, repo), working(home, repo)
    own, taken = name(page, session), name(page, other)
    field = start_renaming(page, session)
    for wish, reason in {taken: f"Another session is called {taken}", "x" * 25: "too long", " ": "blank"}.items():
        field.fill(wish)
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("alert")).to_contain_text(reason)
        expect(field).to_have_value(wish)
        expect(field).to_be_focused()

    page.keyboard.press("Escape")
    expect(field).to_have_count(0)
    expect(page.locator("#inspector h2")).to_have_text(own)


def test_a_half_typed_name_does_not_pass_to_the_next_selection(page, home, repo):
    session, asking = working(home, repo), working(home, repo)
    asking.call("ask")
    start_renaming(page, session).fill("Half")
    page.locator(".choose").click()
    expect(fact(page, "State")).to_contain_text("Waiting")
    expect(page.get_by_role("textbox")).to_have_count(0)
