"""Reduce a tool call to the little that may be known of it. Its arguments go no further than this."""

import re
from typing import NamedTuple

from garrison.world.relay import is_handoff
from garrison.world.terms import HANDOFF_FILE, ToolKind

_MAX_COMMAND = 64_000
# Where a command can begin, also inside the quotes of a script that runs it.
_START = r"""(?:^|[;&|(\n"'`]|\\n)[ \t]{0,8}(?:\w{1,40}=\S{0,200} ){0,4}"""
_HANDOFF = re.escape(HANDOFF_FILE)
_COMMIT = re.compile(_START + r"git(?: +(?:-[cC] +|--)\S{1,300}){0,4} +commit(?![\w-])")
_TEST = re.compile(
    _START + r"(?:(?:uv|poetry) run |npx |python3? -m )?(?:\S{1,200}/)?"
    r"(?:pytest|unittest|tox|jest|vitest|rspec|ctest"
    r"|(?:go|cargo|npm|pnpm|yarn|bun|deno|make|mvn|gradlew?|dotnet|zig build|swift)(?: run)? test)\b"
)
_WRITES_HANDOFF = re.compile(rf"(?:>|\btee(?: -a)?|(?:Add|Update) File:) ?\S{{0,300}}?\b{_HANDOFF}")
_READS_HANDOFF = re.compile(
    _START + rf"""(?:cat|head|tail|sed|nl|less|bat) (?:[^;&|>\n]{{0,200}}? )?["']?([^\s;&|>"']{{0,300}}{_HANDOFF})"""
)
_RELAYS = re.compile(
    _START + r"(?:uvx |uv run |python3? -m )?(?:\S{1,200}/)?garrison +handoff +(write|resume)\b(?! +--?h)"
)


class Call(NamedTuple):
    kind: ToolKind
    # The file that the call reads or edits, as the agent wrote it.
    path: str | None = None
    closes_out: bool = False
    # The MCP server that it goes to.
    server: str | None = None


def tool_call(kind: ToolKind, *, path: str | None = None, command: str | None = None) -> Call:
    if kind is ToolKind.SHELL and command:
        return _shell_call(command[:_MAX_COMMAND])
    return Call(kind, path, closes_out=kind is ToolKind.EDIT and path is not None and is_handoff(path))


def patch_call(patch: str) -> Call:
    return Call(ToolKind.EDIT, closes_out=_writes_handoff(patch))


def _shell_call(command: str) -> Call:
    if "handoff" in command and (relay := _RELAYS.search(command)):
        writes = relay[1] == "write"
        return Call(ToolKind.EDIT if writes else ToolKind.READ, HANDOFF_FILE, closes_out=writes)
    if ("commit" in command and _COMMIT.search(command)) or _writes_handoff(command):
        return Call(ToolKind.SHELL, closes_out=True)
    if HANDOFF_FILE in command and (read := _READS_HANDOFF.search(command)):
        return Call(ToolKind.READ, read[1])
    return Call(ToolKind.TEST if _TEST.search(command) else ToolKind.SHELL)


def _writes_handoff(text: str) -> bool:
    return HANDOFF_FILE in text and _WRITES_HANDOFF.search(text) is not None
