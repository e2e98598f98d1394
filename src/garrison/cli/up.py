"""`garrison up`"""

import os
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from garrison.cli.hosts import chosen, hosts_options, refuse_in_demo

if TYPE_CHECKING:
    from garrison.base.config import Settings
    from garrison.monitor.source import Source


@click.command()
@click.option("--port", type=click.IntRange(0, 65_535), help="Listen here, or nearby if it is taken. 0: anywhere.")
@click.option("--no-open", is_flag=True, help="Only print the link.")
@click.option("--demo", is_flag=True, help="Play a made-up story. None of your data is read, and nothing is written.")
@hosts_options
def up(port: int | None, no_open: bool, demo: bool = False, hosts: tuple[str, ...] = (), local: bool = False) -> None:
    """Serve the live page on this machine, and open it.

    If the service runs (`garrison service`) and no port or host is named, its page is opened instead.

    \b
    Example: garrison up --demo
    """
    if demo:
        from garrison.monitor.demo.player import Demo
        from garrison.server.access import fresh_token

        refuse_in_demo(hosts)
        # Not the usual port, where a bookmark or an open page expects the real agents.
        _serve(Demo(), port or 0, fresh_token(), None, "This is a demo: nothing in it is real.", no_open=no_open)
    elif port is None and not (hosts or local) and (link := _service_link()):
        click.echo(link)
        if sys.stderr.isatty():
            click.echo("Garrison's service is already watching, at this address.", err=True)
        if not no_open:
            _open_browser(link)
    else:
        from garrison.monitor.settings import user_settings
        from garrison.monitor.watching import watching

        settings = user_settings()
        with watching(settings, chosen(settings, hosts, local)) as monitor:
            port = settings.port if port is None else port
            _serve(monitor, port, None, settings, "Garrison is watching.", no_open=no_open)


def _service_link() -> str | None:
    from garrison.monitor.service.finding import proven_link, service_port

    return proven_link(port) if (port := service_port()) else None


def _serve(
    source: "Source", port: int, token: str | None, settings: "Settings | None", greeting: str, *, no_open: bool
) -> None:
    from garrison.server.serve import listen, serve

    def announce(link: str) -> None:
        click.echo(link)
        if sys.stderr.isatty():
            click.echo(f"{greeting} Press Ctrl-C to stop.", err=True)
        if not no_open:
            threading.Thread(target=_open_browser, args=(link,), daemon=True).start()

    with listen(port) as listener, suppress(KeyboardInterrupt):
        if port not in (0, listener.getsockname()[1]):
            click.echo(f"Port {port} is taken, so this one is {listener.getsockname()[1]}.", err=True)
        serve(source, listener, announce, token, settings)


def _open_browser(link: str) -> None:
    import webbrowser

    # With no display, Python would start a text browser over this terminal.
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        webbrowser.open(link)
