import pytest
from playwright.sync_api import expect

from tests.browser.parts import fact, open_roster, row, working
from tests.support.workers import SPRINT, Worker, new_worktree

pytestmark = pytest.mark.browser


def test_a_sprints_workers_are_named_by_their_role_and_end_with_their_keepers(page, home, repo, spawn):
    worktree = new_worktree(repo)
    Worker(spawn(), repo, worktree, "writer")
    session = working(home, worktree)
    worker = Worker(spawn(), repo, worktree, "researcher", "claude", session.id)
    words = f"researcher of {SPRINT}"
    expect(row(page, session)).to_contain_text(words)
    expect(page.locator("[data-session]", has_text=f"writer of {SPRINT}")).to_contain_text("Working")

    open_roster(page)
    expect(row(page, session)).to_contain_text(words)
    row(page, session).click()
    expect(page.locator("#inspector")).to_contain_text(f"Claude Code · {words}")
    expect(fact(page, "Outfit")).to_contain_text("Owl scout")
    expect(fact(page, "Reach it")).to_contain_text(f"garrison sprint status {SPRINT}")

    worker.kill()
    expect(row(page, session)).to_contain_text("Ended")
