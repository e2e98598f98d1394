"""`garrison hook`. Only its help comes this way: a call starts in `quick.py`."""

import click


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="VENDOR", nargs=-1)
def hook(arguments: tuple[str, ...]) -> None:
    """Answer an agent's hook: its payload on stdin, the reply on stdout. Always exits with 0.

    `garrison install` sets the agents up to call this.

    \b
    Example: garrison hook claude < payload.json
    """
    from garrison.guard.hook import run

    run(list(arguments))
