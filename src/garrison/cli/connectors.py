"""`garrison connectors`"""

import click


@click.command()
def connectors() -> None:
    raise NotImplementedError
