"""`garrison top`"""

import click


@click.command()
def top() -> None:
    raise NotImplementedError
