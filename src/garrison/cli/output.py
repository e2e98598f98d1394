"""How a command reports the World."""

import json
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from garrison.world.model import World

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")


def report(world: "World", *, as_json: bool) -> None:
    if as_json:
        import msgspec

        # As ASCII, since a terminal would obey the C1 controls and direction marks that JSON allows.
        click.echo(json.dumps(msgspec.to_builtins(world), indent=2))
    else:
        from garrison.terminal.status import render

        click.echo(render(world), color=True)
