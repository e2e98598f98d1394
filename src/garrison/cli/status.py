"""`garrison status`"""

import click

from garrison.cli.output import json_option, report


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show every live agent, most urgent first. Needs no running server."""
    from garrison.monitor import live
    from garrison.monitor.settings import user_settings

    report(live.status(user_settings()), as_json=as_json)
