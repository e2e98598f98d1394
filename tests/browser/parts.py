"""Sessions to put on the page, and where to find them there."""

from playwright.sync_api import expect

from tests.support.writers import Claude


def working(home, folder, tokens=20_000, writer=Claude):
    session = writer(home, folder)
    session.prompt()
    session.call("shell", tokens=tokens)
    return session


def finished(session, tokens=20_000):
    session.prompt()
    session.finish(tokens)
    return session


def row(page, session):
    return page.locator(f'[data-session="{session.id}"]')


def name(page, session):
    # A row's inner text is empty until the browser first paints it.
    return row(page, session).locator(".name").text_content()


def alert_words(page):
    return page.locator(".raised .word")


def fact(page, term):
    return page.locator(f'#inspector dt:text-is("{term}") + dd')


def open_roster(page):
    page.get_by_role("button", name="Roster").click()
    expect(page.locator(".roster")).to_be_visible()


def inspect(page, key):
    """Through the roster, which must be open. `key` may be only the start of one."""
    page.locator(f'#roster [data-key^="{key}"]').first.click()


def next_action(page):
    return page.locator("#inspector footer li")


def point_away(page):
    page.locator(".brand").hover()
