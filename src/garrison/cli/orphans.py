"""`garrison orphans`"""

import click


@click.command()
def orphans() -> None:
    raise NotImplementedError
