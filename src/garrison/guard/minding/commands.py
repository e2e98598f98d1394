"""Garrison's own commands in an agent's shell script."""

import os
from collections.abc import Iterator

from garrison.guard.leasing.shell import UNKNOWN, Command, commands, resolve

_LAUNCHERS = ("uv", "uvx", "pipx", "poetry", "python")


def garrison_commands(script: str, cwd: str) -> Iterator[Command]:
    """The words of each that are no options, after `garrison`, and the real folder that it is about."""
    for words, folder in commands(script, cwd):
        names = [os.path.basename(word) for word in words]
        if "garrison" not in names or not (names[0] == "garrison" or names[0].startswith(_LAUNCHERS)):
            continue
        rest = iter(words[names.index("garrison") + 1 :])
        plain = []
        for word in rest:
            if word == "-d":
                folder = resolve(folder, next(rest, ""))
            elif word in ("-h", "--help"):
                break
            elif not word.startswith("-"):
                plain.append(word)
        else:
            yield plain, os.path.realpath(cwd if UNKNOWN in folder else folder)
