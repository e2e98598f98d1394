"""The simple commands in a shell command line, for the CLIs that judge each of them by itself."""

import re

# Quotes, escapes, substitutions and redirections such as `2>&1` belong to the command that they are in.
_SIMPLE_COMMAND = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\$\([^)]*\)?|\\.|[<>]&|&>|[^;&|\n()])+""", re.DOTALL)
_REDIRECTION = re.compile(r"""(?:\d?>>?|&>>?|<)&?\s*+[^\s'"]++""")


def simple_commands(*lines: str) -> list[str]:
    """As they were spelled, quotes included, and without their redirections."""
    return [_unredirected(part.strip()) for line in lines for part in _SIMPLE_COMMAND.findall(line) if part.strip()]


def _unredirected(command: str) -> str:
    end = len(command)
    for gap in reversed(list(re.finditer(r"\s+", command))):
        if _REDIRECTION.fullmatch(command, gap.end(), end):
            end = gap.start()
    return command[:end]
