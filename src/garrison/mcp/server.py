"""The server: list the tools, and run one.

A tool runs in a thread that is never abandoned. A cancelled call has therefore either not begun or runs to its end,
and only its reply is dropped.

Only a call that could not be carried out is a tool error. A check that fails is an answer: clients, and Garrison's
own monitor, take repeated errors for a broken server.
"""

from pathlib import Path
from typing import Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from garrison import __version__
from garrison.base import log
from garrison.base.errors import UserError
from garrison.base.text import encodable
from garrison.mcp import artifacts, fleet, handoffs, tickets, waves
from garrison.mcp.lines import MAX_MESSAGE_CHARS, take_stdin
from garrison.mcp.tool import Tool, parse, schema

TOOLS: dict[str, type[Tool]] = {
    tool.name: tool for module in (tickets, handoffs, waves, artifacts, fleet) for tool in module.TOOLS
}
_INSTRUCTIONS = (
    "To delegate: handoff_brief, and give the worker its text. The worker calls handoff_submit and ends with the "
    "marker. Then handoff_marker and handoff_accept; read the digest, not the report. "
    "Where a reply names a `garrison` command, a tool here usually does the same."
)
# An error can quote its input, which may be of any size.
_MAX_ERROR_CHARS = 1_500


def serve(directory: Path) -> None:
    """Until stdin closes. Meanwhile the SDK points descriptor 1 at stderr, so no stray output reaches the client."""
    if not directory.is_dir():
        raise UserError(f"{directory} is not a folder.", hint="Give -d a folder of the repository.")

    lines = take_stdin()

    async def run() -> None:
        server = build(directory)
        async with stdio_server(anyio.wrap_file(lines)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)
    if lines.overflowed:
        raise UserError(
            f"A message was over the limit of {MAX_MESSAGE_CHARS:,} characters, and was not carried out.",
            hint="Connect again, and send less.",
        )


def build(directory: Path) -> Server[Any]:
    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_described, TOOLS.values())))

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        return await anyio.to_thread.run_sync(_call, directory, params.name, params.arguments or {})

    return Server(
        "garrison", version=__version__, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


def _described(tool: type[Tool]) -> types.Tool:
    arguments = schema(tool)
    hints = types.ToolAnnotations(read_only_hint=tool.read_only, open_world_hint=False)
    description = " ".join(arguments.pop("description").split())
    return types.Tool(name=tool.name, description=description, input_schema=arguments, annotations=hints)


def _call(directory: Path, name: str, arguments: dict[str, Any]) -> types.CallToolResult:
    try:
        if name not in TOOLS:
            raise UserError(f"There is no tool {name}.", hint=f"There are {', '.join(TOOLS)}.")
        return _result(parse(TOOLS[name], arguments).run(directory))
    except UserError as error:
        return _result(f"{error.message[:_MAX_ERROR_CHARS]} {error.hint[:_MAX_ERROR_CHARS]}", error=True)
    except Exception as error:  # noqa: BLE001 - the SDK would print it, and it could quote a transcript
        log.bug(f"mcp {name}", error)
        return _result(f"This is a bug in Garrison ({type(error).__name__}), logged in {log.log_file()}.", error=True)


def _result(text: str, *, error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=encodable(text))], is_error=error)
