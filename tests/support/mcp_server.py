"""A real MCP server: `python mcp_server.py [PORT [sse]] [--ready=FILE]`. It blurts out its arguments.

FILE is made when a client has asked for the tools.
"""

import os
import sys
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations


class Stock(MCPServer):
    async def list_tools(self):
        for argument in sys.argv:
            if argument.startswith("--ready="):
                Path(argument.removeprefix("--ready=")).touch()
        return await super().list_tools()


server = Stock("stock")
tool = server.tool(annotations=ToolAnnotations(read_only_hint=True))


@tool
def count() -> str:
    """Count the stock."""
    return "seven"


@tool
def refuse() -> str:
    """Answer with an error."""
    raise ToolError(f"no such item for {sys.argv[1:]}")


@tool
def crash() -> str:
    """Exit without an answer."""
    os._exit(1)


if __name__ == "__main__":
    print(sys.argv[1:], file=sys.stderr)
    if sys.argv[1:] and sys.argv[1].isdigit():
        server.run("sse" if "sse" in sys.argv else "streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
