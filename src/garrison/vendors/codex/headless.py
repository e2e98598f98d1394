"""Codex with nobody there. Its flag trusts the scratch home's hooks, which are all ours, for that one run."""

from garrison.vendors.headless import Headless

HEADLESS = Headless(("--dangerously-bypass-hook-trust",))
