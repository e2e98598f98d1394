"""`garrison service`"""

import json
from contextlib import suppress
from dataclasses import asdict

import click

from garrison.base.errors import UserError
from garrison.base.text import printable
from garrison.cli.output import json_option

_port_option = click.option(
    "--port", type=click.IntRange(1, 65_535), help="Listen here and nowhere else. Default: as before, else server.port."
)


@click.group()
def service() -> None:
    """Keep Garrison running from login, and try your notifications.

    \b
    Example: garrison service install
    """


@service.command()
@_port_option
def install(port: int | None) -> int:
    """Start it now and at each login, and print a link to bookmark.

    \b
    Example: garrison service install --port 7433
    """
    from garrison.monitor.service import control
    from garrison.monitor.settings import user_settings
    from garrison.server.serve import listen

    port, manager = _fixed_port(port, user_settings().port), control.system_manager()
    changed = control.install(manager, port, lambda port: listen(port, exactly=True).close())
    _say(f"{'Installed' if changed else 'Already installed:'} {manager.file}")
    return _announce(port, manager.log)


@service.command()
def restart() -> int:
    """Start it afresh, after a change of settings or an upgrade.

    \b
    Example: garrison service restart
    """
    from garrison.monitor.service import control
    from garrison.monitor.settings import user_settings

    # A mistake in them is better heard of here than in the log of a service that has stopped.
    user_settings()
    manager = control.system_manager()
    return _announce(control.restart(manager), manager.log)


@service.command()
def uninstall() -> None:
    """Stop it, and remove what `install` added.

    \b
    Example: garrison service uninstall
    """
    from garrison.monitor.service import control
    from garrison.monitor.service.finding import proven_link

    manager = control.system_manager()
    port = control.last_port(manager)
    _say(f"Removed {manager.file}" if control.uninstall(manager) else "The service is not installed.")
    if port and proven_link(port):
        _say(f"A `garrison service run` still answers on port {port}. Stop it where it was started.")


@service.command()
@json_option
def status(as_json: bool) -> int:
    """Say whether it runs, and where. Exits with 1 if it does not.

    \b
    Example: garrison service status --json
    """
    from garrison.monitor.service import control

    found = control.status(control.system_manager())
    if as_json:
        click.echo(json.dumps(asdict(found), indent=2))
    elif found.running:
        _say(f"Garrison is running at {found.address} and `garrison` opens it.")
        _say(f"{found.manager} starts it at login: {found.file}" if found.installed else "It is not installed.")
    elif found.installed:
        _say(f"The service is installed, but does not answer. For the reason, see: {found.log}")
        _say("`garrison service install` starts it again.")
    else:
        _say("The service is not installed. `garrison service install` installs it.")
    return 0 if found.running else 1


@service.command()
@_port_option
def run(port: int | None) -> None:
    """Be the service, in the foreground.

    For a machine with no systemd: start this from autostart, cron or tmux.

    \b
    Example: garrison service run --port 7433
    """
    from garrison.monitor.service.finding import address, keep_port, proven_link, service_port
    from garrison.monitor.settings import user_settings
    from garrison.monitor.watching import watching
    from garrison.server.serve import listen, serve

    settings = user_settings()
    port = _fixed_port(port, settings.port)
    with (
        listen(port, exactly=True) as listener,
        watching(settings, settings.hosts) as monitor,
        suppress(KeyboardInterrupt),
    ):
        # Plain `garrison` goes on opening one that already runs.
        other = service_port()
        if not (other and other != port and proven_link(other)):
            with suppress(OSError):
                keep_port(port)
        # Not the link: this goes to a journal, which others may read.
        greeting = f"Garrison is watching at {address(port)}"
        serve(monitor, listener, lambda link: _say(greeting), settings=settings, is_service=True)


@service.command("notify-test")
@json_option
def notify_test(as_json: bool) -> int:
    """Send a test to the desktop and to your command. Exits with 1 if one fails, or neither is on.

    \b
    Example: garrison service notify-test
    """
    from garrison.monitor.notify.trial import try_channels
    from garrison.monitor.settings import user_settings

    trials = try_channels(user_settings())
    if as_json:
        click.echo(json.dumps({"channels": [asdict(trial) for trial in trials]}, indent=2))
    else:
        for trial in trials:
            _say(f"{trial.channel}: {trial.state}. {trial.detail or ''}".rstrip())
    states = {trial.state for trial in trials}
    return 0 if "sent" in states and "failed" not in states else 1


def _fixed_port(named: int | None, configured: int) -> int:
    from garrison.monitor.service import control

    if port := named or control.last_port(control.system_manager()) or configured:
        return port
    raise UserError("server.port is 0, and a bookmark needs a port that stays.", hint="Name one with --port.")


def _announce(port: int, log: str) -> int:
    from garrison.monitor.service.control import await_link

    if link := await_link(port):
        _say("Garrison is running, and will be from each login. Bookmark this, or just run `garrison`:")
        _say(link)
        return 0
    click.echo(f"garrison: The service does not answer on port {port}. For the reason, see: {printable(log)}", err=True)
    return 1


def _say(line: str) -> None:
    click.echo(printable(line))
