"""`garrison jump`"""

import click

from garrison.cli.hosts import asker, on_host_option
from garrison.cli.output import json_option, show


@click.command()
@click.argument("name")
@on_host_option
@json_option
def jump(name: str, as_json: bool, host: str | None = None) -> None:
    """Go to a session: focus its tmux pane, or say where to look.

    NAME is its name, its id or the start of its id.

    \b
    Example: garrison jump calolin
    """
    from garrison.monitor.live import onlooker
    from garrison.monitor.remote.wishes import Jump
    from garrison.monitor.settings import user_settings
    from garrison.world.hosts import off_host, on_host

    if host is not None:
        jumped = asker(host)(Jump(off_host(name, host)))
        jumped = jumped._replace(session=on_host(jumped.session, host), message=f"On {host}: {jumped.message}")
    else:
        with onlooker(user_settings()) as monitor:
            monitor.poll()
            jumped = Jump(name).grant(monitor)
    show(jumped._asdict(), jumped.message, as_json=as_json)
