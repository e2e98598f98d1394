"""Remote hosts, through the real server and its patches."""

import pytest
from playwright.sync_api import expect

from tests.browser.fleet import PROBLEM, FleetServer
from tests.browser.parts import fact, inspect, next_action, open_roster
from tests.browser.staging import crowded_world
from tests.support.running import eventually

pytestmark = pytest.mark.browser


@pytest.fixture
def fleet(tab):
    """Starts a server with these hosts, and shows it."""
    servers = []

    def show(**hosts):
        servers.append(FleetServer(**hosts))
        tab.goto(servers[-1].link)
        expect(tab.locator(".freshness")).to_have_text("Live")
        return servers[-1]

    yield show
    tab.goto("about:blank")
    for server in servers:
        server.stop()


def load_box(page, host):
    return page.locator(f'#hosts [data-host="{host}"]')


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def test_a_lost_host_turns_to_fog_while_the_rest_stays_live_and_comes_back(canvas, tab, fleet):
    server = fleet(local="empty", build="busy")
    expect(load_box(tab, "build")).to_contain_text("streaming")
    expect(load_box(tab, "build").locator("li", has_text="CPU")).to_contain_text("%")
    canvas.word("This machine")
    lit = eventually(lambda: canvas.colour("ironLight"))["count"]

    server.turn("build", "lost")
    canvas.word("lost 2m ago")
    assert (canvas.colour("ironLight") or {"count": 0})["count"] < lit / 2
    expect(load_box(tab, "build")).to_have_text(f"buildstreaminglost 2m ago{PROBLEM}")
    expect(load_box(tab, "local")).to_contain_text("%")
    expect(tab.locator(".freshness")).to_have_text("Live")
    expect(tab.locator("#alerts")).to_contain_text("Alerts may be missing")
    expect(tab.locator("#announcer p")).to_have_text(["Lost: build."])

    canvas.click(canvas.word("build"))
    expect(fact(tab, "Problem")).to_have_text(PROBLEM)
    expect(fact(tab, "Next try")).to_contain_text("In ")
    expect(next_action(tab)).to_have_text("Try ssh build.")

    server.turn("build", "busy")
    expect(fact(tab, "State")).to_contain_text("Connected")
    expect(tab.locator("#announcer p").last).to_have_text("Connected: build.")
    expect(tab.locator(".alert", has_text="Contested")).to_contain_text("build:shop")


def test_a_host_is_inspected_from_its_box_by_keyboard_at_360_px(tab, fleet):
    tab.set_viewport_size({"width": 360, "height": 740})
    fleet(nightly="batch", **{f"host-with-a-long-name-{number}.example.com": "empty" for number in range(49)})
    expect(tab.locator("#hosts .host")).to_have_count(51)
    expect(load_box(tab, "nightly")).to_contain_text("batch3m ago")
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert tab.locator("#map").bounding_box()["y"] < 740

    load_box(tab, "local").get_by_role("button").focus()
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    expect(tab.locator("#inspector h2")).to_have_text("nightly")
    expect(fact(tab, "Garrison")).to_have_text("0.9.1")
    expect(fact(tab, "Clock")).to_have_text("1m behind ours")
    expect(fact(tab, "Notes")).to_have_text("A banner.")
    tab.keyboard.press("Escape")
    expect(load_box(tab, "nightly").get_by_role("button")).to_be_focused()


def test_no_agents_is_not_claimed_until_every_host_is_heard(canvas, tab, fleet):
    server = fleet(local="empty", a="connecting", b="unreached")
    expect(tab.locator("#card")).to_have_text("No agents in sightHosts in fog may have some: 1 lost, 1 connecting.")
    canvas.word("never reached")
    canvas.word("connecting")

    for host in "ab":
        server.turn(host, "empty")
    expect(tab.locator("#card h2")).to_have_text("No agents running")
    expect(tab.locator("#alerts")).to_contain_text("Nothing needs you")


def test_equal_paths_and_pids_stay_apart_down_to_the_cleanup(tab, fleet, tolerated):
    tolerated.append("status of 409")
    server, wishes = fleet(build="busy"), []
    tab.on("request", lambda request: request.method == "POST" and wishes.append(request.post_data_json))
    ours, theirs = (process for process in server.state()["processes"] if process["orphaned_at"])
    pid, ports = theirs["pid"], theirs["ports"]
    assert (ours["pid"], ours["worktree"], theirs["host"]) == (pid, theirs["worktree"], "build")

    open_roster(tab)
    tab.locator("#roster .room").get_by_role("button", name="build:shop", exact=True).click()
    expect(fact(tab, "Host")).to_have_text("build")
    expect(fact(tab, "Sessions").locator("li")).to_have_count(2)

    inspect(tab, f"process:{theirs['id']}")
    expect(tab.locator("#inspector .command code")).to_have_text(f"garrison orphans --host build inspect {pid}")
    press(tab, "Keep")
    expect(tab.get_by_role("alert")).to_be_visible()
    fact(tab, "Stands in").get_by_role("button").click()
    press(tab, "Inspect 1 orphan…")
    expect(tab.locator("#cleanup")).to_contain_text("On build")
    press(tab, f"Allow port {ports[0]}")
    press(tab, "Stop 1 process")
    expect(tab.locator("#cleanup h2")).to_have_text("Nothing was stopped")
    assert wishes == [
        {"host": "build", "pid": pid},
        {"host": "build", "pids": [pid], "allow_ports": []},
        {"host": "build", "pids": [pid], "allow_ports": ports},
        {"host": "build", "token": "demo"},
    ]

    tab.keyboard.press("Escape")
    inspect(tab, f"process:{theirs['id']}")
    server.turn("build", "lost")
    expect(fact(tab, "State")).to_have_text("Out of sight")
    tab.get_by_role("button", name="Anvil in build:shop:").click()
    expect(fact(tab, "State")).to_have_text("Unknown")
    expect(next_action(tab)).to_contain_text("Its host is not heard")


def test_a_long_list_ends_in_a_fold_that_never_hides_the_selected(stage):
    page = stage.tab
    stage.show(crowded_world(sessions=230, rooms=4) | {"alerts": []})
    rows = page.locator("[data-session]")
    expect(rows).to_have_count(200)
    press(page, "30 more")
    page.locator('[data-session="s229"]').click()

    open_roster(page)
    expect(rows).to_have_count(230)
    press(page, "30 more")
    expect(rows).to_have_count(201)
    expect(rows.last).to_have_attribute("data-session", "s229")
