"""`garrison handoff`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from garrison.cli import output
from garrison.cli.baton import resume, write
from garrison.cli.output import directory_option, json_option, say

if TYPE_CHECKING:
    from garrison.handoff.api import Assignment

_wave_option = click.option("--wave", metavar="NAME", help="The wave to join, which is made if it is new.")


@click.group(commands=[write, resume])
def handoff() -> None:
    """Give an agent a brief, and check what comes back.

    \b
    Example: garrison handoff brief cache.toml
    """


@handoff.command()
@click.argument("file", type=click.File("rb"))
@_wave_option
@click.option("--supersedes", metavar="ASSIGNMENT", help="The assignment that this one replaces.")
@directory_option
@json_option
def brief(file: BinaryIO, wave: str | None, supersedes: str | None, directory: Path, as_json: bool) -> None:
    """Open an assignment from a TOML file (- for stdin), and print the text to give the agent.

    The file has agent, task (one sentence), scope (paths) and output_format. It may have inputs, decisions, must_not,
    tools, max_turns and writes.

    \b
    Example: garrison handoff brief cache.toml --wave search
    """
    from garrison.handoff.api import Handoffs, parse_brief
    from garrison.handoff.reading import read_text

    given = parse_brief(read_text(file, file.name), file.name)
    _dispatched(Handoffs(directory).brief(given, wave=wave, supersedes=supersedes), as_json=as_json)


@handoff.command()
@click.argument("assignment")
@click.argument("correction", required=False)
@_wave_option
@directory_option
@json_option
def correct(assignment: str, correction: str | None, wave: str | None, directory: Path, as_json: bool) -> None:
    """Dispatch an assignment's brief again under a new id, with what has changed and your correction.

    \b
    Example: garrison handoff correct asg-5d0c41e9b7a2 "The bug shows only with a German locale."
    """
    from garrison.handoff.api import Handoffs

    _dispatched(Handoffs(directory).correct(assignment, correction, wave=wave), as_json=as_json)


@handoff.command()
@click.argument("assignment")
@click.option("--reason", metavar="TEXT", help="Kept with the assignment.")
@directory_option
@json_option
def cancel(assignment: str, reason: str | None, directory: Path, as_json: bool) -> None:
    """Withdraw an assignment. Its report is kept as history; its agent is not stopped.

    \b
    Example: garrison handoff cancel asg-5d0c41e9b7a2 --reason "The source says otherwise."
    """
    from garrison.handoff.api import Handoffs

    cancelled = Handoffs(directory).cancel(assignment, reason)
    output.show(_fields(cancelled), f"{cancelled.id} is cancelled.", as_json=as_json)


@handoff.command()
@click.argument("assignment")
@directory_option
@json_option
def show(assignment: str, directory: Path, as_json: bool) -> None:
    """Show an assignment: its state, its snapshot, the ids of its reports, and its brief.

    \b
    Example: garrison handoff show asg-5d0c41e9b7a2
    """
    from garrison.handoff.api import Handoffs
    from garrison.handoff.render import assignment_text

    handoffs = Handoffs(directory)
    found, reports = handoffs.assignment(assignment), handoffs.reports(assignment)
    output.show({**_fields(found), "reports": reports}, assignment_text(found, reports), as_json=as_json)


@handoff.command()
@click.argument("assignment")
@click.argument("file", type=click.File("rb"))
@directory_option
@json_option
def submit(assignment: str, file: BinaryIO, directory: Path, as_json: bool) -> None:
    """Store an assignment's report from a JSON file (- for stdin), and print its marker last.

    \b
    Example: garrison handoff submit asg-5d0c41e9b7a2 /tmp/report.json
    """
    from garrison.handoff.api import Handoffs, parse_report
    from garrison.handoff.reading import read_text
    from garrison.handoff.render import submission_text

    stored = Handoffs(directory).submit(assignment, parse_report(read_text(file, file.name), file.name))
    fields = {name: getattr(stored, name) for name in ("assignment", "overflow", "late", "marker")}
    output.show({"artifact_id": stored.id, **fields}, submission_text(stored), as_json=as_json)


@handoff.command()
@click.argument("assignment")
@directory_option
@json_option
def marker(assignment: str, directory: Path, as_json: bool) -> None:
    """Read an agent's last message on stdin. Exit with 0 only if it ends with that assignment's real marker.

    \b
    Example: garrison handoff marker asg-5d0c41e9b7a2 < last-message.txt
    """
    from garrison.handoff.api import Handoffs
    from garrison.handoff.marker import MAX_MESSAGE_BYTES
    from garrison.handoff.reading import read_text

    message = read_text(sys.stdin.buffer, "The message", MAX_MESSAGE_BYTES, torn_ok=True)
    check = Handoffs(directory).check_marker(assignment, message)
    fields = {**check._asdict(), "marker": check.marker and check.marker._asdict()}
    output.show(fields, check.message, as_json=as_json, failed=not check.valid)


@handoff.command()
@click.argument("assignment")
@directory_option
@json_option
def accept(assignment: str, directory: Path, as_json: bool) -> None:
    """Check an assignment's report, and print the digest to read in its place. Exit with 0 only for COMPLETE.

    \b
    Example: garrison handoff accept asg-5d0c41e9b7a2
    """
    from garrison.handoff.api import Handoffs, Status, digest_text

    digest = Handoffs(directory).accept(assignment)
    output.show(digest, digest_text(digest), as_json=as_json, failed=digest.status is not Status.COMPLETE)


def _dispatched(assignment: "Assignment", *, as_json: bool) -> None:
    # Only the text goes to stdout, so that it can be piped to an agent.
    for warning in assignment.warnings:
        say(f"garrison: warning: {warning}", err=True)
    output.show(_fields(assignment), assignment.text, as_json=as_json)
    if not as_json:
        say(f"\nOpened {assignment.id} in wave {assignment.wave}: an estimated {assignment.tokens} tokens.", err=True)


def _fields(assignment: "Assignment") -> dict[str, object]:
    from msgspec.structs import asdict

    fields = asdict(assignment)
    # Up to a thousand object ids, which mean nothing to a reader.
    del fields["sketch"]
    return {"assignment": fields.pop("id"), **fields}
