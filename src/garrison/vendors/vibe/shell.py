"""Distilling in Vibe."""

from garrison.vendors.shelling import Shell

SHELL = Shell()
