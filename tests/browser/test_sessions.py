import pytest
from playwright.sync_api import expect

from tests.browser.parts import alert_words, fact, finished, name, open_roster, row, working
from tests.support.running import git, new_repository
from tests.support.writers import Claude, Codex

pytestmark = pytest.mark.browser


def test_choosing_an_alert_inspects_its_session(page, home, repo, spawn):
    process, session = spawn(), Claude(home, repo)
    session.status(process.pid, "busy")
    session.prompt()
    session.edit(repo / "first.py")
    session.edit(repo / "second.py")
    session.call("shell", tokens=142_300)
    session.status(process.pid, "waiting", "permission prompt")

    open_roster(page)
    page.locator(".choose").click()
    expect(row(page, session)).to_have_attribute("data-selected", "true")
    expect(row(page, session)).to_have_attribute("data-context-tokens", "142300")
    expect(page.locator("#inspector h2")).to_have_text(name(page, session))
    for term, text in {
        "State": "Waiting",
        "Evidence": "The CLI's own status",
        "Context": "142,300 tokens Loaded",
        "Model": session.model,
        "Worktree": f"{repo} main",
        "Reach it": f"pid {process.pid}",
        "Lease": "shop",
    }.items():
        expect(fact(page, term)).to_contain_text(text)
    expect(fact(page, "Context")).to_contain_text("(assumed)")
    expect(fact(page, "Edited").locator("li")).to_have_text(["second.py", "first.py"])
    expect(page.locator("#inspector footer")).to_contain_text(f"Answer in {name(page, session)}'s terminal.")

    process.kill()
    process.wait()
    expect(row(page, session)).to_contain_text("Ended")


def test_finished_subagents_fold_and_the_keyboard_reaches_the_rest(page, home, repo):
    parent = working(home, repo)
    for _ in range(4):
        finished(parent.subagent())
    parent.subagent().prompt()
    fold = page.get_by_role("button", name="4 finished subagents")
    expect(fold).to_be_visible()
    expect(page.locator(".subagent")).to_have_count(1)

    parent_name = name(page, parent)
    row(page, parent).get_by_role("button").focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(fact(page, "Parent")).to_have_text(parent_name)
    page.get_by_role("button", name="Close").press("Enter")
    expect(page.locator(".subagent .name")).to_be_focused()

    fold.click()
    expect(page.locator(".subagent")).to_have_count(5)


def test_focus_and_selected_text_survive_a_reordering(page, home, repo):
    working(home, repo)
    last = finished(Codex(home, repo))
    open_roster(page)
    expect(page.locator(".session").nth(1)).to_have_attribute("data-session", last.id)
    button = row(page, last).get_by_role("button")
    button.focus()
    row(page, last).locator(".branch").evaluate("branch => getSelection().selectAllChildren(branch)")

    last.prompt()
    last.call("ask")
    expect(page.locator(".session").first).to_have_attribute("data-session", last.id)
    expect(button).to_be_focused()
    assert page.evaluate("getSelection().toString()") == "main"


def test_names_like_html_stay_text(page, home):
    repo = new_repository(home / "<u>shop")
    git(repo, "checkout", "-b", "<img/src=x/onerror=alert(1)>")
    session = working(home, repo)
    session.edit(repo / "<img src=x>\u202eyp.exe")

    open_roster(page)
    row(page, session).click()
    expect(row(page, session).locator(".place .cut")).to_have_text(["<u>shop", "<img/src=x/onerror=alert(1)>"])
    expect(fact(page, "Edited")).to_have_text(r"<img src=x>\u202eyp.exe")
    expect(page.locator("img, u")).to_have_count(0)
    assert "\u202e" not in page.content()


def test_unknown_context_is_hatched_and_has_no_number(page, home, repo):
    session = Claude(home, repo)
    session.prompt()
    context = row(page, session).locator(".context")
    expect(context).to_have_text("Context unknown ?")
    open_roster(page)
    expect(context).to_have_text("Context unknown")
    expect(context.locator(".hatched")).to_be_visible()
    expect(context.locator(".fill")).to_have_count(0)
    assert row(page, session).get_attribute("data-context-tokens") is None

    session.call("shell", tokens=31_000)
    expect(context).to_have_text("31k / 250k Nimble")
    expect(context.locator(".hatched")).to_have_count(0)


def test_a_phone_has_alerts_on_top_a_bottom_sheet_and_no_sideways_scroll(page, home):
    def overflow():
        return page.evaluate("document.documentElement.scrollWidth - innerWidth")

    page.set_viewport_size({"width": 360, "height": 740})
    assert overflow() == 0

    repo = new_repository(home / ("long" * 30))
    git(repo, "checkout", "-b", "branch" * 20)
    for writer in (Claude, Codex):
        working(home, repo, writer=writer).edit(repo / ("file" * 40))
    expect(alert_words(page)).to_have_text(["Contested"])
    alerts, stage = page.locator("#alerts").bounding_box(), page.locator("#map").bounding_box()
    assert alerts["y"] + alerts["height"] <= stage["y"]
    assert overflow() == 0
    open_roster(page)

    page.locator(".choose").click()
    sheet = page.locator("#inspector").bounding_box()
    assert (sheet["width"], round(sheet["y"] + sheet["height"])) == (360, 740)
    page.get_by_role("button", name="Legend").click()
    assert overflow() == 0
    for panel in ("#legend", "#alerts .scroller", "#inspector .scroller", "#inspector footer"):
        assert page.locator(panel).evaluate("panel => panel.scrollWidth - panel.clientWidth") == 0, panel
