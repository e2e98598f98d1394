"""The `garrison` command, and the one exit for errors."""

import errno
import io
import os
import sys
from contextlib import suppress
from typing import NoReturn

import click

from garrison import __version__
from garrison.base.errors import UserError
from garrison.base.text import printable
from garrison.cli.catalogue import Catalogue
from garrison.cli.help import Overview

_INTERRUPTED = 130
_OWN_OPTIONS = ("-h", "--help", "--version")
# What the system refuses because of the user's paths or disk. Any other OSError that gets this far is our bug.
_ADVICE = {
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "Check its permissions."),
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT), "Free some space, then try again."),
    **dict.fromkeys((errno.EISDIR, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG), "Check the path."),
}


@click.group(cls=Overview, commands=Catalogue(), context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="garrison")
def garrison() -> None:
    """See what your CLI coding agents are doing, and when they need you.

    With no command, `garrison` runs `up`. `garrison COMMAND --help` tells more of each.
    """


def run() -> NoReturn:
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in _OWN_OPTIONS):
        arguments.insert(0, "up")
    _prepare_streams()
    try:
        exit_code = garrison.main(arguments, prog_name="garrison", standalone_mode=False)
        sys.stdout.flush()
        sys.exit(exit_code)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "garrison"
        _fail(2, f"{error.format_message()} See `{command} --help`.")
    except UserError as error:
        _fail(2, str(error))
    except click.Abort:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        # As click does when the reader leaves earlier.
        sys.exit(1)
    except Exception as error:  # noqa: BLE001 - a traceback could quote a transcript
        if isinstance(error, OSError) and (refusal := _refusal(error)):
            _fail(2, refusal)
        _fail_as_bug(error)
    finally:
        _drop_unwritable_output()


def _prepare_streams() -> None:
    # Python makes None of a stream that was closed, as by `>&-`.
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115 - these serve until the exit
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name or a path can hold letters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")


def _drop_unwritable_output() -> None:
    """Or the interpreter would try it again as it exits, and print its own complaint."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _refusal(error: OSError) -> str | None:
    if error.errno in _ADVICE:
        return f"{error.filename or 'A file or the output'} cannot be used: {error.strerror}. {_ADVICE[error.errno]}"
    if isinstance(error, FileNotFoundError):
        try:
            os.getcwd()
        except FileNotFoundError:
            return "The current folder no longer exists. Change to one that does."
    return None


def _fail_as_bug(error: Exception) -> NoReturn:
    from garrison.base import log

    log.bug("command", error)
    _fail(1, f"This is a bug in Garrison ({type(error).__name__}). Please report it with {log.log_file()}.")


def _fail(code: int, message: str) -> NoReturn:
    with suppress(OSError):
        click.echo(f"garrison: {printable(message)}", err=True)
    sys.exit(code)
