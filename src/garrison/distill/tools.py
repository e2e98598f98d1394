"""Which tool a command runs, for the statistics. Only that one word of a command is ever stored."""

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress

UNKNOWN = "unknown"
_NAME = re.compile(r"[\w+][\w.+-]{0,31}", re.ASCII)
_SHELLS = {"sh", "bash", "zsh", "dash"}
# What only starts the real tool, and the words that go with it.
_LAUNCHER = re.compile(r"env|time|timeout|nice|sudo|npx|bunx|uvx|exec|command|-.*|\w+=.*|[\d.]+[smhd]?|\{", re.DOTALL)
_RUNNERS = {"uv", "poetry", "pdm", "hatch", "pipenv", "bundle", "pnpm"}
_SET_UP = {"cd", "export", "set", "source", "."}
_SEPARATORS = "&|;()\n"
_MAX_SCRIPT_CHARACTERS = 2_000


def tool_name(command: Sequence[str]) -> str:
    words = list(command)
    while words:
        word, *words = words
        name = os.path.basename(word)
        if name in _SHELLS and words[:1] == ["-c"]:
            words = _first_command(next((script for script in words[1:] if script != "--"), ""))
        elif (name in _RUNNERS and words[:1] in (["run"], ["exec"])) or (
            name.startswith("python") and words[:1] == ["-m"]
        ):
            words = words[1:]
        elif not _LAUNCHER.fullmatch(word) and not _LAUNCHER.fullmatch(name):
            return name if _NAME.fullmatch(name) else UNKNOWN
    return UNKNOWN


def _first_command(script: str) -> list[str]:
    """The words of a script's first command that does more than set the scene."""
    lexer = shlex.shlex(script[:_MAX_SCRIPT_CHARACTERS], posix=True, punctuation_chars=_SEPARATORS)
    lexer.whitespace, lexer.whitespace_split = " \t", True
    words: list[str] = []
    # An unclosed quote comes after the program's name.
    with suppress(ValueError):
        for word in lexer:
            if word.strip(_SEPARATORS):
                words.append(word)
            elif words and words[0] not in _SET_UP:
                break
            else:
                words.clear()
    return words
