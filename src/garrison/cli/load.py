"""`garrison load`"""

import click


@click.command()
def load() -> None:
    raise NotImplementedError
