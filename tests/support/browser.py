"""The Chromium that `scripts/test` installed."""

from tests.support.running import TOOLS, require

CHROMIUM = TOOLS / "chromium"


def launch(playwright):
    """Headless: the system's build if it was linked, else Playwright's own shell."""
    # Found by name, since Playwright reads its own variable only as it starts, and tests run without any.
    shells = sorted(path for path in CHROMIUM.glob("chromium_headless_shell-*/*/*headless?shell") if path.is_file())
    linked = CHROMIUM / "chromium"
    executable = require(shells[-1] if shells and not linked.exists() else linked)
    return playwright.chromium.launch(executable_path=executable, args=["--no-proxy-server"])
