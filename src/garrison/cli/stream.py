"""`garrison stream`"""

import sys
from contextlib import suppress

import click


@click.command(hidden=True)
def stream() -> None:
    """Write this machine's observations to stdout, until stdin ends. `--host` runs this through ssh.

    \b
    Example: garrison stream > observations.jsonl
    """
    from garrison.monitor.remote import stream as far_end
    from garrison.monitor.settings import user_settings

    # A buffer of its own, so that the interpreter finds nothing to flush into a broken pipe as it exits.
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as output:
        far_end.stream(user_settings(), sys.stdin.buffer, output)
