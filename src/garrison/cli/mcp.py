"""`garrison mcp`"""

from pathlib import Path

import click

from garrison.cli.output import directory_option


@click.command()
@directory_option
def mcp(directory: Path) -> None:
    """Serve tickets, handoffs and the fleet's status to an agent, over MCP on stdin and stdout.

    The agent's CLI starts it, in the repository that the agent works in.

    \b
    Example: claude mcp add garrison -- garrison mcp
    """
    from garrison.mcp.server import serve

    serve(directory.absolute())
