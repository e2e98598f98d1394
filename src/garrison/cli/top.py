"""`garrison top`"""

import click

from garrison.cli.hosts import chosen, hosts_options, refuse_in_demo


@click.command()
@click.option("--demo", is_flag=True, help="Play a made-up story. None of your data is read, and nothing is written.")
@hosts_options
def top(demo: bool, hosts: tuple[str, ...] = (), local: bool = False) -> None:
    """Watch every agent live, in this terminal.

    Arrows select, Enter jumps to a session or inspects an orphan, ? lists the keys and q quits.

    \b
    Example: garrison top --host build
    """
    from garrison.terminal.top.start import run

    if demo:
        refuse_in_demo(hosts)
    run(demo=demo, choose_hosts=lambda settings: chosen(settings, hosts, local))
