"""`garrison top`"""

import click


@click.command()
@click.option("--demo", is_flag=True, help="Play a made-up story. None of your data is read, and nothing is written.")
def top(demo: bool) -> None:
    """Watch every agent live, in this terminal.

    Arrows select, Enter jumps to a session or inspects an orphan, ? lists the keys and q quits.
    """
    from garrison.terminal.top.start import run

    run(demo=demo)
