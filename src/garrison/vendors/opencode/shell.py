"""Distilling in OpenCode."""

from garrison.vendors.shelling import Shell

SHELL = Shell()
