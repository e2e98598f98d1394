"""Codex with nobody there. Its flag trusts the scratch home's hooks, which are all ours, for that one run."""

from garrison.vendors.headless import Headless
from garrison.vendors.script import Tool

HEADLESS = Headless(("--dangerously-bypass-hook-trust",), Tool("wait_agent", {"timeout_ms": 60_000}))
