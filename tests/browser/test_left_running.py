"""Real orphans, load and notifications, from the page."""

import json
import re
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.parts import alert_words, fact, finished, name, row, working
from tests.browser.staging import demo_world
from tests.support.running import Server, eventually, garrison
from tests.support.writers import Claude

pytestmark = pytest.mark.browser

LISTENER = """
import socket, time
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
time.sleep(600)
"""
RECORDER = """
window.shown = [];
window.Notification = class extends Notification {
    constructor(...parameters) {
        super(...parameters);
        shown.push(this);
    }
};
"""


@pytest.fixture
def leave(home, repo, spawn):
    """Starts a process with the variables of a session that has ended."""
    session, agent = working(home, repo), spawn()
    session.status(agent.pid, "busy")
    agent.kill()
    agent.wait()
    variables = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session.id, "PATH": "/usr/bin:/bin"}
    return lambda *command, **options: spawn(*command, env=variables, start_new_session=True, **options)


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def step(page):
    return page.locator("#cleanup h2")


def choose_orphan(page):
    page.locator(".alert .choose", has_text="Orphan").first.click()


def test_a_dev_server_is_stopped_in_two_steps_and_only_by_naming_its_port(leave, page):
    orphan = leave(sys.executable, "-c", LISTENER, stdout=-1, text=True)
    port = orphan.stdout.readline().strip()
    choose_orphan(page)
    press(page, "Inspect…")
    expect(step(page)).to_have_text("Refused")
    expect(page.get_by_role("button", name="Stop")).to_have_count(0)

    press(page, f"Allow port {port}")
    expect(step(page)).to_have_text("Ready to stop")
    page.keyboard.press("Enter")
    expect(page.locator("#cleanup")).to_contain_text(re.compile(rf"pid {orphan.pid}.*Good for \d+s"))
    assert orphan.poll() is None

    press(page, "Stop 1 process")
    expect(page.locator("#cleanup")).to_contain_text("gone after TERM")
    assert orphan.poll() is not None
    page.keyboard.press("Escape")
    expect(fact(page, "State")).to_have_text("No longer in the colony")


def test_a_batch_can_leave_out_what_is_refused(leave, page):
    idle = [leave("sleep", "600") for _ in range(2)]
    listener = leave(sys.executable, "-c", LISTENER, stdout=-1)
    listener.stdout.readline()
    expect(alert_words(page)).to_have_text(["Orphan"] * 3)
    choose_orphan(page)
    fact(page, "Stands in").get_by_role("button").click()
    press(page, "Inspect 3 orphans…")
    press(page, "Leave those out")
    press(page, "Stop 2 processes")
    expect(step(page)).to_have_text("Stopped")
    assert [process.poll() is None for process in (*idle, listener)] == [False, False, True]


def test_a_kept_orphan_is_no_longer_an_alert(leave, page):
    orphan = leave("sleep", "600")
    choose_orphan(page)
    press(page, "Keep")
    page.locator(".brand").hover()
    expect(alert_words(page)).to_have_count(0)
    assert [kept["pid"] for kept in json.loads(garrison("orphans", "--json").stdout)["kept"]] == [orphan.pid]


def test_the_machines_load_and_a_sessions_own_are_on_the_page(page, server, home, repo, spawn):
    session = working(home, repo)
    session.status((agent := spawn()).pid, "busy")
    total = eventually(lambda: server.state()["load"])["ram"]["total_bytes"]
    expect(page.locator("#load li", has_text="RAM").first).to_contain_text(f"/{total / 2**30:.1f}G")
    expect(page.locator("#load li", has_text="CPU").locator(".value")).to_have_text(re.compile(r"\d+%"))

    row(page, session).click()
    expect(fact(page, "Uses")).to_contain_text(re.compile(r"CPU 0% · \d+ MB"))
    press(page, "Jump to it")
    expect(page.get_by_role("status")).to_contain_text(f"pid {agent.pid}")


def test_the_browser_notifies_of_new_alerts_once_asked_to(tab, home, repo, config):
    with config.open("a") as file:
        file.write("notifications.delay_s = 0\n")
    tab.context.grant_permissions(["notifications"])
    tab.add_init_script(RECORDER)
    with Server() as server:
        tab.goto(server.link)
        finished(Claude(home, repo))
        eventually(lambda: server.state()["notifications"])
        tab.get_by_role("button", name="Notify").click()
        tab.reload()
        expect(tab.get_by_role("button", name="Notify")).to_have_attribute("aria-pressed", "true")

        asking = working(home, repo)
        asking.call("ask")
        called = name(tab, asking)
        assert eventually(lambda: tab.evaluate("shown.map(each => each.title)"), 20) == [f"shop (main) · {called}"]
        tab.evaluate("shown[0].dispatchEvent(new Event('click'))")
        expect(tab.locator("#inspector h2")).to_have_text(called)
        tab.goto("about:blank")


@pytest.mark.parametrize("service", [True, False])
def test_only_the_services_bare_address_is_a_bookmark(stage, server, service):
    stage.show(demo_world() | {"service": service})
    expect(stage.tab.locator(".freshness")).to_have_text("Live")
    later = stage.tab.context.new_page()
    later.goto(server.origin)
    expect(later.locator("main")).to_contain_text("No agents running" if service else "This link has no token")
