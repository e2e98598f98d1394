"""Our plugin for OpenCode gets a command's whole output, whatever its exit code, and may replace it."""

from garrison.vendors.shelling import Shell

SHELL = Shell(by_hook=True)
