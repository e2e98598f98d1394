"""The check before a view takes over the terminal."""

import os
import sys

from garrison.base.errors import UserError


def claim_terminal(command: str, instead: str) -> None:
    # Textual draws on stderr.
    for name, stream in (("input", sys.stdin), ("output", sys.stdout), ("error output", sys.stderr)):
        if stream is None or not stream.isatty():
            raise UserError(
                f"`garrison {command}` needs a terminal, and its {name} is not one.",
                hint=f"Over SSH, use `ssh -t`. For a pipe or a script, use {instead}.",
            )
    if os.environ.get("TERM") == "dumb":
        raise UserError("This terminal cannot move its cursor (TERM=dumb).", hint=f"Use {instead}.")
    # Textual would believe these over the terminal, and never follow a resize.
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)
