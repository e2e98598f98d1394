"""Gemini CLI with nobody there."""

from garrison.vendors.headless import Headless

HEADLESS = Headless(("--allowed-tools", "run_shell_command"))
