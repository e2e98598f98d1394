"""How commands report, and the options that they share."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from garrison.base.text import printable

if TYPE_CHECKING:
    from garrison.world.model import World

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
directory_option = click.option(
    "-d", "directory", metavar="DIR", type=click.Path(path_type=Path), default=".", help="Work in this folder."
)


def report(world: "World", *, as_json: bool) -> None:
    if as_json:
        click.echo(to_json(world))
    else:
        from garrison.terminal.status import render

        click.echo(render(world), color=True)


def show(value: object, text: str, *, as_json: bool, failed: bool = False) -> None:
    """Print a result as JSON or as `text`, and exit with 1 if the thing checked failed."""
    if as_json:
        click.echo(to_json(value))
    else:
        say(text)
    if failed:
        click.get_current_context().exit(1)


def say(text: str, *, err: bool = False) -> None:
    """Print lines that others wrote, keeping their tabs and line ends, and spelling out what would steer a terminal."""
    lines = ("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))
    click.echo("\n".join(lines), err=err)


def to_json(value: object, indent: int | None = 2) -> str:
    import msgspec

    # As ASCII, since a terminal would obey the C1 controls and direction marks that JSON allows.
    return json.dumps(msgspec.to_builtins(value), indent=indent)
