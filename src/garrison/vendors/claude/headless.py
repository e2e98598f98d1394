"""Claude Code with nobody there."""

from garrison.vendors.headless import Headless

HEADLESS = Headless(("--allowedTools", "Bash"))
