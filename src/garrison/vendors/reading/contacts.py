"""What an error from an MCP call says of its server. The text goes no further than this."""

import re

from msgspec import Raw, Struct

from garrison.vendors.reading.decoding import decode_if
from garrison.world.terms import Contact

# The MCP SDKs' own words, and the whole message: a server may well say that its database is "not connected".
_CLOSED = re.compile(r"(?:Error: )?(?:MCP error -32000: )?(?:Connection closed|Not connected)")
_UNREACHABLE = re.compile(
    r"(?:\w*Error: )?(?:ECONNREFUSED: )?Unable to connect\. Is the computer able to access the url\?"
    r"""|(?:Error: )?MCP server "[^"]+" is not connected"""
)
# The person, a rule or the CLI stopped the call, which may never have reached the server.
_NOT_MADE = re.compile(r"(?i)<tool_use_error>|\b(?:the user|by user|permission|denied|approval|abort|cancel|interrupt)")
_GLANCE = 300


class _Block(Struct):
    text: str = ""


def first_text(content: Raw) -> str:
    """Of a result, which is a text or a list of blocks."""
    return decode_if(content, str) or next((block.text for block in decode_if(content, list[_Block]) or ()), "")


def from_error(message: str) -> Contact | None:
    # Claude Code may add a hint of its own after an empty line.
    first = message[:_GLANCE].partition("\n\n")[0].strip()
    if _CLOSED.fullmatch(first):
        return Contact.CLOSED
    if _UNREACHABLE.match(first):
        return Contact.UNREACHABLE
    return None if _NOT_MADE.search(first) else Contact.ERRED


def server_of(tool: str) -> str | None:
    """Of a tool named `mcp__server__tool`."""
    return tool.split("__")[1] if tool.startswith("mcp__") else None
