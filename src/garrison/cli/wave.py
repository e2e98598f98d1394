"""`garrison wave`"""

import sys
from pathlib import Path

import click

from garrison.base.errors import UserError
from garrison.cli.output import directory_option, json_option, show


@click.group()
def wave() -> None:
    """Follow assignments that were launched together, and merge them once all are in.

    \b
    Example: garrison wave status
    """


@wave.command("open")
@click.argument("name", required=False)
@click.option("--goal", metavar="TEXT", help="What the wave as a whole is for.")
@click.option("--supersedes", metavar="WAVE", help="An earlier wave whose assignments no longer count.")
@directory_option
@json_option
def open_(name: str | None, goal: str | None, supersedes: str | None, directory: Path, as_json: bool) -> None:
    """Start a wave. Without a goal or a wave to supersede, `handoff brief --wave NAME` is enough.

    \b
    Example: garrison wave open search --goal "Find why previews show the wrong language."
    """
    from garrison.handoff.api import Handoffs

    _show_status(directory, Handoffs(directory).open_wave(name, goal=goal, supersedes=supersedes).id, as_json=as_json)


@wave.command()
@click.argument("name", required=False)
@click.option("--all", "closed", is_flag=True, help="Show merged and superseded waves too.")
@directory_option
@json_option
def status(name: str | None, closed: bool, directory: Path, as_json: bool) -> None:
    """Show the open waves, or one: who has reported, which signals are open, and what to do next.

    \b
    Example: garrison wave status search
    """
    from garrison.handoff.api import Handoffs
    from garrison.handoff.render import wave_text

    waves = Handoffs(directory).wave_status(name, closed=closed)
    show({"waves": waves}, "\n\n".join(map(wave_text, waves)) or "No wave is open.", as_json=as_json)


@wave.command()
@click.argument("name", required=False)
@directory_option
@json_option
def merge(name: str | None, directory: Path, as_json: bool) -> None:
    """Accept all reports of a wave, print their digests and close it. Exit with 1 if it is too early.

    \b
    Example: garrison wave merge search
    """
    from garrison.handoff.api import Handoffs
    from garrison.handoff.render import merge_text

    result = Handoffs(directory).merge_wave(name)
    show(result, merge_text(result), as_json=as_json, failed=not result.merged)


@wave.command()
@click.argument("name", required=False)
@directory_option
@json_option
def signals(name: str | None, directory: Path, as_json: bool) -> None:
    """Show a wave's open signals, with their evidence. They are heuristics.

    \b
    Example: garrison wave signals search
    """
    from garrison.handoff.api import Handoffs
    from garrison.handoff.render import signals_text

    found = Handoffs(directory).wave_signals(name)
    show({"signals": found}, signals_text(found), as_json=as_json)


@wave.command()
@click.argument("name")
@click.option("--constraint", metavar="TEXT", help="Something new, which every later brief of the wave will carry.")
@click.option("--person", metavar="NAME", help="Reopen it on your own word. Asks at the terminal.")
@directory_option
@json_option
def reopen(name: str, constraint: str | None, person: str | None, directory: Path, as_json: bool) -> None:
    """Let a wave that a lock or tennis stopped dispatch again.

    \b
    Example: garrison wave reopen search --constraint "Treat the deployed config as the truth."
    """
    if not (constraint or person):
        raise click.UsageError("Give a new --constraint, or, as a person, --person NAME.")
    if person:
        # An agent's shell has no terminal.
        if not sys.stdin.isatty():
            raise UserError("--person needs a terminal.", hint="Ask a person to run this, or give a new --constraint.")
        if not click.confirm("Have you read the escape note, and should the wave go on?", err=True):
            sys.exit(1)
    from garrison.handoff.api import Handoffs

    Handoffs(directory).reopen_wave(name, constraint=constraint, person=person)
    _show_status(directory, name, as_json=as_json)


def _show_status(directory: Path, name: str, *, as_json: bool) -> None:
    from garrison.handoff.api import Handoffs
    from garrison.handoff.render import wave_text

    (found,) = Handoffs(directory).wave_status(name)
    show(found, wave_text(found), as_json=as_json)
