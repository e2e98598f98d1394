"""From a transcript on another machine, through a real sshd, to the page."""

from playwright.sync_api import expect

from tests.remote.conftest import build, network  # noqa: F401 - fixtures
from tests.support.running import COMMAND, Server
from tests.support.writers import Claude


def test_a_remote_session_and_its_load_show_fog_over_and_return(request, tab):
    machine = request.getfixturevalue("build")
    session = Claude(machine.home, "/srv/shop")
    session.finish(tokens=41_000)
    with Server(command=[*COMMAND, "up", "--no-open", "--port", "0", "--host", "build"]) as server:
        tab.goto(server.link)
        box, row = tab.locator('#hosts [data-host="build"]'), tab.locator(f'[data-session="{session.id}@build"]')
        expect(row).to_have_attribute("data-context-tokens", "41000")
        expect(box).to_contain_text("streaming")
        expect(box).to_contain_text("%")

        machine.cable.state = "cut"
        expect(box).to_have_attribute("data-link", "lost")
        expect(box).not_to_contain_text("%")
        expect(row).not_to_have_attribute("data-context-tokens", "41000")

        session.finish(tokens=42_000)
        machine.cable.state = "whole"
        expect(row).to_have_attribute("data-context-tokens", "42000", timeout=60_000)
        tab.goto("about:blank")
