"""`garrison artifact`"""

from pathlib import Path
from typing import BinaryIO

import click

from garrison.cli import output
from garrison.cli.output import directory_option, json_option, say, to_json

_assignment_option = click.option("--assignment", metavar="ID", help="The assignment that it belongs to.")


@click.group()
def artifact() -> None:
    """Keep long texts out of the conversation: store them, and pass their ids.

    \b
    Example: garrison artifact put build.log
    """


@artifact.command()
@click.argument("file", type=click.File("rb"))
@click.option("--title", metavar="TEXT", help="[default: the file's name]")
@click.option("--summary", metavar="TEXT", help="Up to 300 characters.  [default: the start of the text]")
@_assignment_option
@directory_option
@json_option
def put(
    file: BinaryIO, title: str | None, summary: str | None, assignment: str | None, directory: Path, as_json: bool
) -> None:
    """Store a text file (- for stdin), and print its id.

    \b
    Example: pytest 2>&1 | garrison artifact put - --title "Failing run"
    """
    from garrison.handoff.api import Handoffs
    from garrison.handoff.artifacts import MAX_BYTES
    from garrison.handoff.reading import read_text

    text, title = read_text(file, file.name, MAX_BYTES), title or Path(file.name).name
    stored = Handoffs(directory).put_artifact(text, title=title, summary=summary, assignment=assignment)
    output.show(stored, stored.id, as_json=as_json)


@artifact.command()
@click.argument("id")
@directory_option
@json_option
def show(id: str, directory: Path, as_json: bool) -> None:
    """Show an artifact's short summary view.

    \b
    Example: garrison artifact show art-9be04c7a11f3
    """
    from garrison.handoff.api import Handoffs
    from garrison.handoff.render import artifact_text

    found = Handoffs(directory).artifact(id)
    output.show(found, artifact_text(found), as_json=as_json)


@artifact.command()
@click.argument("id")
@click.option("--offset", type=click.IntRange(0), default=0, help="The character to start at.")
@click.option("--limit", type=click.IntRange(1), default=4_000, show_default=True, help="How many characters.")
@directory_option
@json_option
def read(id: str, offset: int, limit: int, directory: Path, as_json: bool) -> None:
    """Print a page of an artifact.

    \b
    Example: garrison artifact read art-9be04c7a11f3 --offset 4000
    """
    from garrison.handoff.api import Handoffs

    page = Handoffs(directory).read_artifact(id, offset=offset, limit=limit)
    output.show(page, page.text.removesuffix("\n"), as_json=as_json)
    if page.next_offset and not as_json:
        say(f"It has {page.chars:,} characters. The next page is at --offset {page.next_offset}.", err=True)


@artifact.command("list")
@_assignment_option
@click.option("--offset", type=click.IntRange(0), default=0, help="How many to skip.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="How many to show.")
@directory_option
@json_option
def list_(assignment: str | None, offset: int, limit: int, directory: Path, as_json: bool) -> None:
    """List summary views, newest first.

    \b
    Example: garrison artifact list --assignment asg-5d0c41e9b7a2
    """
    from garrison.handoff.api import Handoffs
    from garrison.handoff.render import artifact_text

    found = Handoffs(directory).artifacts(assignment=assignment, limit=limit + 1, offset=offset)
    shown, next_offset = found[:limit], offset + limit if len(found) > limit else None
    lines = [*map(artifact_text, shown), *([f"More are at --offset {next_offset}."] if next_offset else [])]
    output.show({"artifacts": shown, "next_offset": next_offset}, "\n".join(lines) or "No artifacts.", as_json=as_json)


@artifact.command()
@_assignment_option
@directory_option
@json_option
def export(assignment: str | None, directory: Path, as_json: bool) -> None:
    """Print every artifact with its text, as a line of JSON each, oldest first.

    \b
    Example: garrison artifact export > artifacts.jsonl
    """
    from garrison.handoff.api import Handoffs

    exported = Handoffs(directory).export_artifacts(assignment=assignment)
    for fields in [{"artifacts": list(exported)}] if as_json else exported:
        click.echo(to_json(fields, indent=None))
