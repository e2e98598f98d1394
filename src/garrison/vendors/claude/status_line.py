"""The status line's command, with our recorder put before the user's own.

The shell does the chaining, and the user's command stands in ours word for word. So it never waits for Garrison, works
on a machine without it, can be edited where it is, and can be given back with no receipt.
"""

MARK = "garrison_status_input"

# The dot keeps the shell from cutting off the input's last newline.
_READ = f"{MARK}=$(cat; echo .); "
_REPLAY = f'printf %s "${{{MARK}%.}}" | '
_OPEN, _CLOSE = f" & }} >/dev/null 2>&1; {_REPLAY}{{ ", "\n}"
_NONE = "cat >/dev/null"


def chained(recorder: str, theirs: str | None) -> str:
    return f"{_READ}{{ {_REPLAY}{recorder}{_OPEN}{theirs if theirs and theirs.strip() else _NONE}{_CLOSE}"


def unchained(command: str) -> str | None:
    """The user's own. A command that is not ours, or that something else has wrapped in turn, is all theirs."""
    if not (command.startswith(_READ) and _OPEN in command and command.endswith(_CLOSE)):
        return command
    theirs = command.partition(_OPEN)[2].removesuffix(_CLOSE)
    return None if theirs == _NONE else theirs
