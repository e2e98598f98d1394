"""Vibe has no shell prefix, and its one way to replace an output also removes the result that a script reads."""

from garrison.vendors.shelling import Shell

SHELL = Shell(impossible="Vibe's hook can replace an output only by taking away the result that scripts read.")
