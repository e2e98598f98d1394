"""Whether a process runs a given command. Arguments hold secrets, so nothing but the answer leaves this file."""

import os
import re
import sys
from collections.abc import Sequence
from fnmatch import fnmatchcase
from glob import escape

if sys.platform == "linux":
    from garrison.processes import linux as system
else:
    from garrison.processes import portable as system

# In a command, stands for any text. No real argument can hold it.
ANY = "\0"
# An interpreter, its options or a launcher's own words may come before the program.
_MAX_LEADING_WORDS = 4
_VERSION = re.compile(r"[\d.]*(?:\.[cm]?js)?$")


def runs(pid: int, command: Sequence[str]) -> bool:
    program, *arguments = command
    name = _name(program)
    # A process that sets its title has all its words in the first.
    words = " ".join(system.command_line(pid)).split()
    if name == "npx" and words[:2] == ["npm", "exec"]:
        # npm's title drops npm's own options.
        package = next((index for index, word in enumerate(arguments) if not word.startswith("-")), 0)
        name, arguments = "exec", arguments[package:]
    wanted = " ".join(" ".join(arguments).split())
    if not (name + wanted).replace(ANY, "").strip():
        return False
    return any(
        _fits(_name(word), name) and _fits(" ".join(words[index + 1 :]), wanted)
        for index, word in enumerate(words[: _MAX_LEADING_WORDS + program.count(" ")])
    )


def _name(program: str) -> str:
    """A shim for `python` may run `python3.12`, and macOS calls it `Python`."""
    return _VERSION.sub("", os.path.basename(program).rpartition(" ")[2].lower(), count=1)


def _fits(text: str, pattern: str) -> bool:
    if ANY not in pattern:
        return text == pattern
    return fnmatchcase(text, "*".join(map(escape, pattern.split(ANY))))
