"""`garrison jump`"""

import click


@click.command()
def jump() -> None:
    raise NotImplementedError
