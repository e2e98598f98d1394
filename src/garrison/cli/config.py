"""`garrison config`"""

from pathlib import Path

import click

from garrison.cli.output import directory_option, json_option, show


@click.command()
@directory_option
@json_option
def config(directory: Path, as_json: bool) -> None:
    """Show each setting, its value here, and where that comes from.

    A value that may hold a password or a key is hidden.

    \b
    Example: garrison config -d ~/shop
    """
    from garrison.monitor.provenance import configuration
    from garrison.terminal.config import render

    found = configuration(directory)
    show(found, render(found), as_json=as_json)
