"""`garrison connectors`"""

import json
from pathlib import Path

import click

from garrison.base.errors import UserError
from garrison.base.text import printable
from garrison.cli.output import json_option

_MAX_TIMEOUT_S = 3600


@click.command()
@click.option(
    "-d",
    "--directory",
    "folder",
    metavar="DIR",
    default=".",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A project to include, in place of the current folder.",
)
@click.option("--probe", "name", metavar="NAME", help="Start or call this server, and do an MCP handshake with it.")
@click.option("--timeout", "timeout_s", metavar="SECONDS", default=30.0, show_default=True, help="For a probe.")
@json_option
def connectors(folder: Path, name: str | None, timeout_s: float, as_json: bool) -> None:
    """Show the MCP servers that agents are set up with, and which of them work.

    \b
    Example: garrison connectors --probe github
    """
    if not 0 < timeout_s <= _MAX_TIMEOUT_S:
        raise UserError("--timeout is out of range.", hint=f"Give more than 0 and at most {_MAX_TIMEOUT_S} seconds.")
    try:
        folder = folder.resolve()
    except FileNotFoundError:
        raise UserError("The current folder no longer exists.", hint="Name a project with -d.") from None
    if name is None:
        _list(folder, as_json=as_json)
    elif not _probe(folder, name, timeout_s, as_json=as_json):
        raise SystemExit(1)


def _list(folder: Path, *, as_json: bool) -> None:
    import msgspec

    from garrison.monitor.connectors import survey
    from garrison.monitor.settings import user_settings

    world, entries = survey(user_settings(), folder)
    if not as_json:
        from garrison.terminal.connectors import render

        click.echo(render(world, folder), color=True)
        return
    rows = [
        {**msgspec.to_builtins(connector), "transport": server.launch.transport, "file": str(server.file)}
        for connector in world.connectors
        for server in [entries[connector.id].server]
    ]
    problems = [sensor.problem for sensor in world.sensors if sensor.problem]
    click.echo(json.dumps({"connectors": rows, "problems": problems}, indent=2))


def _probe(folder: Path, name: str, timeout_s: float, *, as_json: bool) -> bool:
    from dataclasses import asdict

    from garrison.monitor.connectors import named
    from garrison.monitor.settings import user_settings

    entries = named(user_settings(), folder, name)
    # Only now, since the SDK takes a second to load.
    from garrison.monitor.probe import announce, probe

    results = []
    for entry in entries:
        click.echo(printable(announce(entry)), err=True)
        results.append(result := probe(entry, folder, timeout_s))
        if not as_json:
            click.echo(printable(result.summary()))
    ok = all(result.ok for result in results)
    if as_json:
        click.echo(json.dumps({"ok": ok, "probes": [asdict(result) for result in results]}, indent=2))
    return ok
