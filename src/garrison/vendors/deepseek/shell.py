"""Distilling in DeepSeek."""

from garrison.vendors.shelling import Shell

SHELL = Shell()
