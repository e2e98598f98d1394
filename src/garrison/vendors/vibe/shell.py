"""Vibe's hook can replace the output of a direct call. One made from a script is the script's to read."""

from garrison.vendors.shelling import Shell

SHELL = Shell(by_hook=True)
