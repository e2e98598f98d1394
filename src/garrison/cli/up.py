"""`garrison up`"""

import os
import sys
import threading
from contextlib import suppress

import click


@click.command()
@click.option("--port", type=click.IntRange(0, 65_535), help="Listen here, or nearby if it is taken. 0: anywhere.")
@click.option("--no-open", is_flag=True, help="Only print the link.")
def up(port: int | None, no_open: bool) -> None:
    """Serve the live page on this machine, and open it."""
    from garrison.monitor.live import Monitor
    from garrison.monitor.settings import user_settings
    from garrison.server.serve import listen, serve

    settings = user_settings()
    wanted = settings.port if port is None else port

    def announce(link: str) -> None:
        click.echo(link)
        if sys.stderr.isatty():
            click.echo("Garrison is watching. Press Ctrl-C to stop.", err=True)
        if not no_open:
            _open_browser(link)

    with listen(wanted) as listener, Monitor(settings) as monitor, suppress(KeyboardInterrupt):
        if wanted not in (0, listener.getsockname()[1]):
            click.echo(f"Port {wanted} is taken, so this one is {listener.getsockname()[1]}.", err=True)
        serve(monitor, listener, announce)


def _open_browser(link: str) -> None:
    import webbrowser

    # With no display, Python would start a text browser over this terminal.
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
