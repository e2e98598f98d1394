"""Mistral Vibe with nobody there."""

from garrison.vendors.headless import Headless

HEADLESS = Headless(("--auto-approve",))
