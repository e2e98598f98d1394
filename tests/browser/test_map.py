"""What happens in a transcript shows on the canvas."""

import pytest
from playwright.sync_api import expect

from tests.browser.parts import alert_words, finished, name, working
from tests.support.running import Server, eventually, git, new_repository
from tests.support.writers import Claude, Codex

pytestmark = pytest.mark.browser

ALARMS = ("critical", "warning", "needs")


def contest(session):
    session.edit(f"{session.cwd}/cart.py")
    working(session.home, session.cwd, writer=Codex).edit(f"{session.cwd}/cart.py")


def alarms(canvas):
    return [colour for colour in ALARMS if canvas.colour(colour)]


@pytest.mark.parametrize(
    ("append", "word", "colours"),
    [
        (contest, "Contested", ["critical"]),
        (lambda session: session.call("read", tokens=262_000), "Rot 262k", ["critical"]),
        (lambda session: session.call("ask"), "Waiting", ["needs"]),
        (lambda session: session.fail(429), "Failed", ["warning"]),
        (lambda session: session.call("read", tokens=210_000), "Hand off", ["warning"]),
        (finished, "Finished", []),
    ],
)
def test_each_alert_goes_from_an_append_to_the_canvas_and_the_hud(canvas, page, home, repo, append, word, colours):
    session = working(home, repo)
    canvas.word(name(page, session))
    assert alarms(canvas) == []

    append(session)
    canvas.word(word)
    assert alarms(canvas) == colours
    expect(alert_words(page)).to_have_text([word.removesuffix(" 262k")])


def test_a_badge_goes_with_its_cause(canvas, page, home, repo):
    session = working(home, repo)
    question = session.call("ask")
    canvas.word("Waiting")
    session.result(question)
    eventually(lambda: alarms(canvas) == [])


@pytest.mark.parametrize(("second", "word", "kind"), [(20, "Orphan", "vite"), (66, "Down", "postgres")])
def test_the_bay_shows_its_alerts_and_they_can_be_chosen(canvas, demo, demo_page, second, word, kind):
    demo.seek(second)
    expect(alert_words(demo_page).get_by_text(word)).to_be_visible()
    canvas.click(canvas.word(word))
    expect(demo_page.locator("#inspector h2")).to_contain_text(kind)


def test_a_pawn_walks_to_the_station_of_its_tool(canvas, page, home, repo):
    session = working(home, repo)
    room = canvas.word("shop")

    def stands(east, south):
        coat = canvas.colour("claude")
        return coat and (coat["x"] > room["x"] + 100, coat["y"] > room["y"] + 260) == (east, south)

    eventually(lambda: stands(east=True, south=False))
    session.call("read")
    eventually(lambda: stands(east=False, south=False))
    session.call("ask")
    eventually(lambda: stands(east=True, south=True))


def test_a_handoff_is_filed_counted_and_relayed(canvas, page, home, repo):
    working(home, repo, 150_000).edit(repo / "HANDOFF.md", tokens=150_000)
    eventually(lambda: "1" in canvas.words(), explain=canvas.words)
    assert canvas.colour("relay") is None

    picker = Claude(home, repo)
    picker.prompt()
    picker.read(repo / "HANDOFF.md")
    eventually(lambda: canvas.colour("relay"))


def test_a_worktree_is_built_beside_its_repository_and_no_room_moves(canvas, page, home, repo):
    def plot(room):
        """At 2x a plot is 352 by 288 pixels, and a name may be longer than another."""
        place, first = canvas.word(room), canvas.word("shop")
        return round((place["x"] - first["x"]) / 352), round((place["y"] - first["y"]) / 288)

    for folder in (repo, new_repository(home / "api"), new_repository(home / "docs")):
        working(home, folder)
        canvas.word(folder.name)
    assert [plot("api"), plot("docs")] == [(1, 0), (0, 1)]

    git(home / "docs", "worktree", "add", "-b", "side", home / "a-side")
    working(home, home / "a-side")
    assert [plot("a-side"), plot("api"), plot("docs")] == [(1, 1), (1, 0), (0, 1)]


def test_names_like_html_are_drawn_and_listed_as_text(canvas, page, home):
    markup = "<img src=x onerror=alert(1)>"
    repo = new_repository(home / markup)
    session = working(home, repo)
    session.edit(repo / f"{markup}.py")
    canvas.click(canvas.word(markup))
    expect(page.locator("#inspector h2")).to_contain_text(markup)
    page.locator("#inspector").get_by_role("button", name="Anvil").click()
    expect(page.locator("#inspector")).to_contain_text(f"{markup}.py")
    assert page.locator("img").count() == 0


def test_the_map_is_fogged_and_frozen_until_the_server_is_back(canvas, page, server, home, repo, tolerated):
    tolerated.append("ERR_CONNECTION_REFUSED|ERR_INCOMPLETE_CHUNKED_ENCODING")
    session = working(home, repo)
    eventually(lambda: canvas.colour("claude"))

    server.stop()
    expect(page.locator("#fog")).to_contain_text("Last update")
    eventually(lambda: not canvas.colour("claude") and canvas.frames_in(1) == 0)
    assert name(page, session) in canvas.words()

    session.call("ask")
    with Server(server.port):
        canvas.word("Waiting")
        assert canvas.colour("claude")
        page.goto("about:blank")


def test_each_weather_has_its_own_sky(canvas, demo, demo_page):
    demo_page.get_by_role("button", name="Reduce motion").click()
    skies = set()
    for second, weather in ((20, "Thunderstorm"), (33, "Rain"), (41, "Clear"), (97, "Fog"), (114, "Snow")):
        demo.seek(second)
        expect(demo_page.locator(".weather")).to_contain_text(weather)
        skies.add(eventually(lambda: (sky := canvas.corner()) not in skies and sky))
    assert len(skies) == 5
