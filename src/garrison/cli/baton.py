"""`garrison handoff write` and `garrison handoff resume`"""

from pathlib import Path

import click

from garrison.cli.output import directory_option, json_option, show


@click.command()
@click.option("--goal", metavar="TEXT", help="What the work is for.")
@click.option("--decision", "decisions", metavar="TEXT", multiple=True, help="What is settled. Repeat it for each.")
@click.option("--next", "next_steps", metavar="TEXT", multiple=True, help="A next step. Repeat it for each.")
@directory_option
@json_option
def write(
    goal: str | None, decisions: tuple[str, ...], next_steps: tuple[str, ...], directory: Path, as_json: bool
) -> None:
    """Draft HANDOFF.md for the next session, with the tree id, changed files and receipts.

    A part that you leave out stays as it is, and nothing that was written by hand is lost.

    \b
    Example: garrison handoff write --goal "Round totals once" --next "Fix the refund test"
    """
    from garrison.handoff.baton import write_handoff, written_text

    written = write_handoff(directory, goal=goal, decisions=decisions, next_steps=next_steps)
    show(written, written_text(written), as_json=as_json)


@click.command()
@directory_option
@json_option
def resume(directory: Path, as_json: bool) -> None:
    """Print HANDOFF.md, and what has changed since it was written.

    \b
    Example: garrison handoff resume
    """
    from garrison.handoff.baton import resume_handoff, resumed_text

    resumed = resume_handoff(directory)
    show(resumed, resumed_text(resumed), as_json=as_json)
