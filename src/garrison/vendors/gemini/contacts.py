"""What a finished MCP call of Gemini CLI says of its server."""

import re

from msgspec import Raw, Struct

from garrison.vendors.reading.contacts import from_error
from garrison.vendors.reading.decoding import Name, decode_if
from garrison.world.terms import Contact

# The tool's own name is `mcp_server_tool`, which does not say where the server's ends.
_SHOWN_AS = re.compile(r"\S+ \((.+) MCP Server\)")
_REPLY = " with response: "
# The CLI's client gave up. An error that the server sent has `content` instead.
_CLIENT_ERROR = re.compile(r'\[\{"functionResponse":\{"name":"[^"]*","response":\{"error":\{"message":"([^"]*)')


class _Error(Struct):
    error: str = ""


class _Response(Struct):
    response: _Error


class _Result(Struct, rename="camel"):
    function_response: _Response


def of_call(display_name: Raw, status: str, result: Raw) -> tuple[str | None, Contact | None]:
    shown = _SHOWN_AS.fullmatch(decode_if(display_name, Name) or "")
    return shown[1] if shown else None, Contact.ANSWERED if status == "success" else _failed(result)


def _failed(result: Raw) -> Contact | None:
    error = next((part.function_response.response.error for part in decode_if(result, list[_Result]) or ()), "")
    if _REPLY not in error:
        return None
    if client := _CLIENT_ERROR.match(error.rpartition(_REPLY)[2]):
        return Contact.UNREACHABLE if client[1] == "fetch failed" else from_error(client[1])
    return Contact.ERRED
