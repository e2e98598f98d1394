"""`garrison rename`"""

import click

from garrison.cli.hosts import asker, on_host_option
from garrison.cli.output import say


@click.command()
@click.argument("session")
@click.argument("name", required=False)
@click.option("--reset", is_flag=True, help="Go back to the generated name.")
@on_host_option
def rename(session: str, name: str | None, reset: bool, host: str | None = None) -> None:
    """Give a session a name of your own.

    SESSION is its name now, its id or the start of its id. NAME has 1 to 24 characters.

    \b
    Example: garrison rename calolin "Cart fix"
    """
    if reset == (name is not None):
        raise click.UsageError("Give either a NAME or --reset.")
    from garrison.monitor.live import Monitor
    from garrison.monitor.remote.wishes import Rename
    from garrison.monitor.settings import user_settings
    from garrison.world.hosts import off_host
    from garrison.world.renaming import fit_name

    if host is not None:
        before, after = asker(host)(Rename(off_host(session, host), None if name is None else fit_name(name)))
    else:
        with Monitor(user_settings()) as monitor:
            monitor.poll()
            before, after = Rename(session, name).grant(monitor)
    say(f"{before} is now called {after}.")
