"""`garrison distill` and `garrison exec`. Plain uses of both start in `quick.py`."""

import sys

import click

from garrison.base.errors import UserError
from garrison.cli.quick import has_piped_input
from garrison.distill.distiller import DEFAULT_MAX_BYTES

max_bytes_option = click.option(
    "--max-bytes",
    type=click.IntRange(min=1),
    default=DEFAULT_MAX_BYTES,
    show_default=True,
    metavar="N",
    help="Never print more than this.",
)


@click.command()
@max_bytes_option
@click.option("--exit-code", type=int, metavar="N", help="The command's exit code, to report and to exit with.")
@click.option("--tool", metavar="NAME", help="What to count it under in `garrison log --stats`.")
def distill(max_bytes: int, exit_code: int | None, tool: str | None) -> None:
    """Cut the output on stdin down to its failures and its tally.

    A pipe does not carry the command's exit code, so prefer `garrison exec`.

    \b
    Example: garrison distill --exit-code 1 < build.log
    """
    from garrison.distill.relay import end_as
    from garrison.distill.running import distill_stdin

    if not has_piped_input():
        raise UserError("There is no output on stdin.", hint="Pipe one in, or run `garrison exec -- COMMAND`.")
    sys.exit(end_as(distill_stdin(exit_code=exit_code, max_bytes=max_bytes, tool=tool)))


@click.command("exec", context_settings={"allow_interspersed_args": False})
@max_bytes_option
@click.option("--shell", "script", metavar="SCRIPT", help="Run a shell script, with its pipes, && and heredocs.")
@click.argument("command", nargs=-1)
def execute(max_bytes: int, script: str | None, command: tuple[str, ...]) -> None:
    """Run a command, print its distilled output, and exit as it did.

    \b
    Examples: garrison exec -- pytest -v
              garrison exec --shell 'make && make test'
    """
    from garrison.distill import running
    from garrison.distill.relay import end_as

    if (script is None) == (not command):
        raise click.UsageError("Give either `-- COMMAND...` or `--shell 'SCRIPT'`, with the script as one argument.")
    arguments = list(command) if script is None else running.shell_command(script)
    sys.exit(end_as(running.execute(arguments, max_bytes=max_bytes)))
