"""`garrison release`"""

import sys
from pathlib import Path

import click

from garrison.base.text import printable
from garrison.cli.output import directory_option, json_option, say, show


@click.command()
@click.option("--bump", metavar="patch|minor|major|X.Y.Z", help="The part to raise, or the version.  [default: patch]")
@click.option("--tag-prefix", metavar="P", help="What stands before the version in this project's tags.  [default: v]")
@click.option("--push", is_flag=True, help="Push the commit and the tag together, then publish.")
@click.option("--dry-run", is_flag=True, help="Show the diff and the steps, and change nothing.")
@click.option("--continue", "resume", is_flag=True, help="Finish an interrupted release, or with --push, a local one.")
@click.option("--abort", is_flag=True, help="Undo an interrupted release.")
@directory_option
@json_option
def release(
    bump: str | None,
    tag_prefix: str | None,
    push: bool,
    dry_run: bool,
    resume: bool,
    abort: bool,
    directory: Path,
    as_json: bool,
) -> None:
    """Check, bump, build, commit and tag the project in a folder. Local unless --push.

    \b
    Example: garrison release -d extensions/linklit --bump minor --dry-run
    """
    if abort and (resume or push or dry_run or bump is not None or tag_prefix is not None):
        raise click.UsageError("--abort goes with -d and --json only.")
    from garrison.release import commands, releasing
    from garrison.terminal.release import render

    def tell(line: str) -> None:
        say(printable(line), err=True)

    commands.stop_on_signals()
    try:
        if abort:
            result = releasing.abort(directory, tell=tell)
        else:
            run = releasing.resume if resume else releasing.start
            result = run(directory, bump=bump, tag_prefix=tag_prefix, push=push, dry_run=dry_run, tell=tell)
    except KeyboardInterrupt:
        tell(f"garrison: Interrupted. {releasing.advice(directory)}")
        raise click.Abort from None
    if as_json or dry_run or not result.failure:
        show(result, render(result), as_json=as_json)
    if result.failure:
        tell(f"garrison: {result.failure.message}")
        sys.exit(1)
