"""The connectors as a table."""

from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from garrison.terminal.printing import new_console, plain, rendered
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


def render(world: World, folder: Path) -> str:
    return rendered(new_console(wide_in_a_pipe=True), _report(world, folder), whole_sentences=True)


def _report(world: World, folder: Path) -> Iterator[RenderableType]:
    degraded = [sensor for sensor in world.sensors if sensor.health is Health.DEGRADED]
    if world.connectors:
        yield _table(world)
    elif not degraded:
        yield plain(f"No MCP server is configured for you, for {short_path(str(folder))} or for any session's project.")
    if any(c.state not in (ConnectorState.UP, ConnectorState.UNUSED) for c in world.connectors):
        yield plain("Try one with `garrison connectors --probe NAME`.", "dim")
    for sensor in degraded:
        yield plain(f"{sensor.name} is degraded: {sensor.problem}", "yellow")


def _table(world: World) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("State", no_wrap=True)
    for title in ("Name", "Vendor", "Scope", "Sessions", "Evidence"):
        table.add_column(title, overflow="fold")
    names = {session.id: session.name for session in world.sessions}
    for connector in sorted(world.connectors, key=lambda connector: list(_STATES).index(connector.state)):
        shape, style = _STATES[connector.state]
        table.add_row(Text(f"{shape} {connector.state}", style), *map(plain, _cells(connector, names)))
    return table


def _cells(connector: Connector, names: Mapping[str, str]) -> list[str]:
    scope = PurePath(connector.worktree).name or connector.worktree if connector.worktree else "user"
    sessions = ", ".join(names[session] for session in connector.sessions)
    return [connector.name, connector.vendor, scope, sessions, connector.evidence or "none yet"]
