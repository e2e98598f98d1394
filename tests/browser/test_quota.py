import time

import pytest
from playwright.sync_api import expect

from tests.support.writers.codex import Codex

pytestmark = pytest.mark.browser


def test_a_quota_appears_when_it_is_reported_and_fits_a_phone(page, home, repo):
    panel = page.locator("#quota")
    expect(panel).to_be_hidden()
    page.set_viewport_size({"width": 360, "height": 740})
    limits = {
        "limit_id": "a_limit_with_a_name_that_is_too_long_for_any_phone",
        "primary": {"used_percent": 55, "window_minutes": 300, "resets_at": int(time.time()) - 90},
        "secondary": {"used_percent": 93, "window_minutes": 10_080, "resets_at": int(time.time()) + 9000},
    }
    Codex(home, repo).line("event_msg", type="token_count", rate_limits=limits)
    expect(panel.locator(".use")).to_have_text(["unknown", "93% used"])
    expect(panel).to_contain_text("as of")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
