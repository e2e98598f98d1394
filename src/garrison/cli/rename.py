"""`garrison rename`"""

import click


@click.command()
@click.argument("session")
@click.argument("name", required=False)
@click.option("--reset", is_flag=True, help="Go back to the generated name.")
def rename(session: str, name: str | None, reset: bool) -> None:
    """Give a session a name of your own.

    SESSION is its name now, its id or the start of its id. NAME has 1 to 24 characters.

    \b
    Example: garrison rename calolin "Cart fix"
    """
    if reset == (name is not None):
        raise click.UsageError("Give either a NAME or --reset.")
    from garrison.monitor.live import Monitor
    from garrison.monitor.settings import user_settings
    from garrison.world.renaming import find_session

    with Monitor(user_settings()) as monitor:
        monitor.poll()
        before = find_session(monitor.world().sessions, session)
        monitor.rename(before.id, name)
        click.echo(f"{before.name} is now called {find_session(monitor.world().sessions, before.id).name}.")
