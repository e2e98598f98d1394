"""`garrison jump`"""

import json

import click

from garrison.cli.output import json_option


@click.command()
@click.argument("name")
@json_option
def jump(name: str, as_json: bool) -> None:
    """Go to a session: focus its tmux pane, or say where to look.

    NAME is its name, its id or the start of its id.
    """
    from garrison.monitor import live
    from garrison.monitor.jump import go_to
    from garrison.monitor.settings import user_settings
    from garrison.world.renaming import find_session

    settings = user_settings()
    world = live.status(settings)
    session = find_session(world.sessions, name)
    arrival = go_to(world, session.id, settings.root_pid)
    said = {"session": session.id, "name": session.name, **arrival._asdict()}
    click.echo(json.dumps(said, indent=2) if as_json else arrival.message)
