"""The connectors as a table."""

from collections.abc import Mapping
from pathlib import Path, PurePath

from rich.console import Console
from rich.table import Table
from rich.text import Text

from garrison.base.text import printable
from garrison.terminal.words import short_path
from garrison.world.model import Connector, World
from garrison.world.terms import ConnectorState, Health

# Worst first.
_STATES = {
    ConnectorState.DOWN: ("x", "bold red"),
    ConnectorState.DEGRADED: ("!", "yellow"),
    ConnectorState.UP: ("+", "green"),
    ConnectorState.UNKNOWN: ("?", ""),
    ConnectorState.UNUSED: ("-", "dim"),
}
_WIDTH_IN_A_PIPE = 160


def render(world: World, folder: Path) -> str:
    console = Console(highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _WIDTH_IN_A_PIPE
    degraded = [sensor for sensor in world.sensors if sensor.health is Health.DEGRADED]
    with console.capture() as capture:
        if world.connectors:
            console.print(_table(world))
        elif not degraded:
            where = printable(short_path(str(folder)))
            console.print(Text(f"No MCP server is configured for you, for {where} or for any session's project."))
        if any(c.state not in (ConnectorState.UP, ConnectorState.UNUSED) for c in world.connectors):
            console.print(Text("Try one with `garrison connectors --probe NAME`.", "dim"))
        for sensor in degraded:
            console.print(Text(printable(f"{sensor.name} is degraded: {sensor.problem}"), "yellow"), soft_wrap=True)
    return "\n".join(line.rstrip() for line in capture.get().splitlines())


def _table(world: World) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("State", no_wrap=True)
    for title in ("Name", "Vendor", "Scope", "Sessions", "Evidence"):
        table.add_column(title, overflow="fold")
    names = {session.id: session.name for session in world.sessions}
    for connector in sorted(world.connectors, key=lambda connector: list(_STATES).index(connector.state)):
        shape, style = _STATES[connector.state]
        table.add_row(
            Text(f"{shape} {connector.state}", style), *(Text(printable(c)) for c in _cells(connector, names))
        )
    return table


def _cells(connector: Connector, names: Mapping[str, str]) -> list[str]:
    scope = PurePath(connector.worktree).name or connector.worktree if connector.worktree else "user"
    sessions = ", ".join(names[session] for session in connector.sessions)
    return [connector.name, connector.vendor, scope, sessions, connector.evidence or "none yet"]
