"""Mistral Vibe with nobody there."""

from garrison.vendors.headless import Headless
from garrison.vendors.script import Tool

HEADLESS = Headless(("--auto-approve",), Tool("wait", {"timeout_ms": 60_000}))
