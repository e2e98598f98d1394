"""Gemini CLI's AfterTool hook gets a command's whole output, whatever its exit code, and may replace it."""

from garrison.vendors.shelling import Shell


class _Shell(Shell):
    by_hook = True


SHELL = _Shell()
