"""The `garrison` command, and the one exit for errors."""

import io
import sys
from typing import NoReturn

import click

from garrison import __version__
from garrison.base import log
from garrison.base.errors import UserError
from garrison.base.text import printable
from garrison.cli.alert import alert
from garrison.cli.artifact import artifact
from garrison.cli.audit import audit
from garrison.cli.classify import classify
from garrison.cli.connectors import connectors
from garrison.cli.diet import diet
from garrison.cli.distill import distill, execute
from garrison.cli.dochistory import dochistory
from garrison.cli.doctor import doctor
from garrison.cli.gate import gate
from garrison.cli.handoff import handoff
from garrison.cli.hook import hook
from garrison.cli.install import install, uninstall
from garrison.cli.jump import jump
from garrison.cli.lease import lease
from garrison.cli.ledger import ledger
from garrison.cli.load import load
from garrison.cli.log import log as show_log
from garrison.cli.mcp import mcp
from garrison.cli.orphans import orphans
from garrison.cli.release import release
from garrison.cli.rename import rename
from garrison.cli.replay import replay
from garrison.cli.service import service
from garrison.cli.signals import signals
from garrison.cli.sprint import sprint
from garrison.cli.status import status
from garrison.cli.stream import stream
from garrison.cli.ticket import ticket
from garrison.cli.top import top
from garrison.cli.up import up
from garrison.cli.usage import usage
from garrison.cli.wave import wave
from garrison.cli.worktree import worktree

_COMMANDS = [
    *(up, status, top, replay, alert, rename, jump, orphans, connectors, load, service, stream),
    *(install, uninstall, doctor, hook, lease, worktree, execute, distill, show_log),
    *(ticket, handoff, wave, artifact, gate, signals, mcp, sprint, ledger),
    *(usage, dochistory, audit, diet, classify, release),
]
_INTERRUPTED = 130
_OWN_OPTIONS = ("-h", "--help", "--version")


@click.group(commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="garrison")
def garrison() -> None:
    """See what your CLI coding agents are doing, and when they need you.

    With no command, `garrison` runs `up`.
    """


def run() -> NoReturn:
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in _OWN_OPTIONS):
        arguments.insert(0, "up")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name or a path can hold letters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(garrison.main(arguments, prog_name="garrison", standalone_mode=False))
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
    except Exception as error:  # noqa: BLE001 - a traceback could quote a transcript
        log.bug("command", error)
        _fail(1, f"This is a bug in Garrison ({type(error).__name__}). Please report it with {log.log_file()}.")


def _fail(code: int, message: str) -> NoReturn:
    click.echo(f"garrison: {printable(message)}", err=True)
    sys.exit(code)
