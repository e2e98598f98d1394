"""`garrison dochistory`"""

from pathlib import Path

import click

from garrison.cli.output import directory_option, json_option, say, to_json


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--all", "whole", is_flag=True, help="List every document and month, not the top 20 and the last 12.")
@click.option("--html", "page", metavar="FILE.html", type=click.Path(path_type=Path), help="Write a chart there too.")
@directory_option
@json_option
def dochistory(paths: tuple[str, ...], whole: bool, page: Path | None, directory: Path, as_json: bool) -> None:
    """Show how the agents' instruction files, skills and docs/ grew, commit by commit.

    A PATH is a file, a folder or a quoted glob, to show instead of those.

    \b
    Example: garrison dochistory AGENTS.md 'prompts/**' --html growth.html
    """
    # Taken for a flag, as in `--html AGENTS.md`, it would overwrite a document.
    if page and page.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError(f"--html takes the name of the file to write, ending in .html, but got {page}.")
    if page and not page.parent.is_dir():
        raise click.UsageError(f"--html names a file in {page.parent}, which is no folder.")
    from garrison.diet.history.engine import read_history

    history = read_history(directory, paths)
    if page:
        from garrison.base.saving import replace_file, writing
        from garrison.diet.history.page import render_page

        with writing():
            replace_file(page, render_page(history).encode())
    if as_json:
        click.echo(to_json(history))
    else:
        from garrison.terminal.dochistory import render

        click.echo(render(history, whole=whole), color=True)
    if page:
        say(f"Wrote {page}", err=True)
