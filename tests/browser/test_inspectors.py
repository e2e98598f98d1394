"""Every kind of thing on the map, reached through the roster."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.parts import fact, inspect, next_action, open_roster
from tests.browser.staging import demo_world

pytestmark = pytest.mark.browser

HOME = "/home/dev"
AGE = re.compile(r"\d+[smhd]")


def title(page):
    return page.locator("#inspector h2")


def first(demo, **wanted):
    return next(s for s in demo.state()["sessions"] if all(s[field] == value for field, value in wanted.items()))


def test_each_kind_has_a_state_evidence_with_its_age_and_a_next_action(demo_page):
    open_roster(demo_page)
    for key, heading, state, advice in [
        (f"room:{HOME}/shop", "shop", "Contested", "garrison worktree new"),
        (f"room:{HOME}/shop-checkout", "shop-checkout", "4 working", "Nothing to do"),
        (f"anvil:{HOME}/shop", "Anvil", "Contested", "garrison worktree new"),
        (f"anvil:{HOME}/shop-checkout", "Anvil", "Held by", "Nothing to do"),
        (f"bench:{HOME}/shop-checkout", "Research bench", "working", "Nothing to do"),
        (f"terminal:{HOME}/infra", "Terminal", "Nobody is here", "Nothing to do"),
        (f"lectern:{HOME}/infra", "Lectern", "Waiting", "Answer in"),
        (f"bookshelf:{HOME}/shop-search", "Bookshelf", "handoffs shelved", "has been picked up"),
        (f"easel:{HOME}/shop-checkout", "Easel", "1 working", "Nothing to do"),
        ("connector:", "github", "Up", "Nothing to do"),
        ("process:", "vite", "Orphan", "garrison orphans inspect"),
        ("batch:", "ticket-triage", "Running", "Nothing to do"),
        ("gatehouse:", "Gatehouse", "clean handoffs in a row", "Nothing to do"),
        ("bay:", "Comms and power", "4 connectors, 3 processes", "garrison orphans inspect"),
    ]:
        inspect(demo_page, key)
        expect(title(demo_page)).to_have_text(heading)
        expect(fact(demo_page, "State")).to_contain_text(state)
        expect(fact(demo_page, "Evidence")).to_contain_text(AGE)
        expect(next_action(demo_page).first).to_contain_text(advice)


@pytest.mark.parametrize("second", [20, 66, 98, 116])
def test_the_roster_has_all_that_the_world_has_and_each_opens(demo, demo_page, second):
    demo.seek(second)
    demo_page.reload()
    open_roster(demo_page)
    world = demo.state()
    opened = demo_page.evaluate(
        """() => [...document.querySelectorAll("#roster [data-key]")].flatMap((button) => {
            button.click();
            const isWhole = ['[data-gone="false"]', "footer li"].every((part) => inspector.querySelector(part));
            return isWhole && !/undefined|null|NaN/.test(inspector.textContent) ? button.dataset.key : [];
        })"""
    )
    assert len(opened) == demo_page.locator("#roster [data-key]").count()
    kinds = {"connector": "connectors", "process": "processes", "batch": "batches"}
    wanted = {f"{kind}:{thing['id']}" for kind, field in kinds.items() for thing in world[field]}
    wanted |= {f"session:{session['id']}" for session in world["sessions"] if not session["parent_id"]}
    wanted |= {f"room:{session['worktree']}" for session in world["sessions"]}
    assert wanted | {"gatehouse:", "bay:"} <= set(opened)


def test_a_session_has_its_history_its_files_and_the_way_to_it(demo, demo_page):
    session = first(demo, vendor="gemini")
    demo_page.locator(f'[data-session="{session["id"]}"]').click()
    expect(demo_page.get_by_role("img", name="against a goal of 250k")).to_be_visible()
    expect(fact(demo_page, "Edited")).to_contain_text("billing/tax/vat.py")
    expect(fact(demo_page, "Reach it")).to_contain_text(f"pid {session['pid']} · {session['terminal']}")

    expect(fact(demo_page, "Uses")).to_contain_text(f"{session['memory_bytes'] >> 20} MB")

    demo_page.get_by_role("button", name="Jump to it").click()
    expect(demo_page.get_by_role("status")).to_contain_text("This is a demo")


def test_links_lead_from_one_thing_to_another(demo, demo_page):
    def follow(term, text):
        fact(demo_page, term).get_by_role("button", name=text, exact=True).first.click()
        expect(title(demo_page)).to_have_text(re.compile(f"^{text}$", re.IGNORECASE))

    scout = first(demo, outfit="scout")
    demo_page.locator(f'[data-session="{scout["id"]}"]').click()
    expect(fact(demo_page, "Outfit")).to_contain_text("Owl scout")
    follow("Parent", first(demo, id=scout["parent_id"])["name"])
    follow("Subagents", scout["name"])
    follow("Where", "bookshelf")
    follow("Room", "shop-checkout")
    follow("Beside", "shop-search")
    heir = next(session for session in demo.state()["sessions"] if session["handoff_from"])
    follow("Sessions", heir["name"])
    follow("Handoff from", first(demo, id=heir["handoff_from"])["name"])
    follow("Processes", "vite")
    follow("Stands in", "Comms and power")
    follow("Connectors", "postgres")


def test_a_thing_that_leaves_says_so_and_shows_again_if_it_returns(demo, demo_page):
    demo_page.locator('[data-kind="OrphanProcess"] .choose').click()
    expect(fact(demo_page, "State")).to_contain_text("Orphan")
    demo.seek(116)
    expect(fact(demo_page, "State")).to_have_text("No longer in the colony")
    expect(title(demo_page)).to_have_text("vite")
    expect(next_action(demo_page)).to_contain_text("Nothing to do")
    demo.seek(20)
    expect(fact(demo_page, "State")).to_contain_text("Orphan")


def test_a_room_that_everyone_has_left_says_so(stage):
    page, world = stage.tab, demo_world()
    stage.show(world)
    open_roster(page)
    inspect(page, f"room:{HOME}/billing-api")
    stage.show(world | {"sessions": [], "leases": [], "alerts": []})
    expect(fact(page, "State")).to_contain_text("Everyone has left")
    fact(page, "Stations").get_by_role("button", name="Anvil").click()
    expect(fact(page, "Room")).to_contain_text(re.compile("billing-api.*Everyone has left"))
