"""`garrison diet`"""

from pathlib import Path

import click

from garrison.cli.audit import vendor_option
from garrison.cli.output import directory_option, json_option, to_json


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option(
    "-s", "--section", "sections", metavar="TITLE", multiple=True, help="A heading, or its line. May be repeated."
)
@click.option("--name", help="Make one skill of this name. Otherwise each section is one, named after its heading.")
@click.option("--description", metavar="TEXT", help="When the agent should read the skill.")
@vendor_option
@click.option("--apply", is_flag=True, help="Write the files. Without it, nothing changes.")
@directory_option
@json_option
def diet(
    file: Path | None,
    sections: tuple[str, ...],
    name: str | None,
    description: str | None,
    vendors: tuple[str, ...],
    apply: bool,
    directory: Path,
    as_json: bool,
) -> None:
    """Move sections of an instruction FILE into skills, which an agent reads only when it needs them.

    It shows the diff and the tokens saved per turn. With no --section, it lists the sections worth moving.

    \b
    Example: garrison diet AGENTS.md --section "Database migrations" --apply
    """
    if not sections and (apply or name is not None or description is not None):
        raise click.UsageError("Choose what to move with --section.")
    from garrison.diet.moving import planning

    wish = planning.Wish(file, sections, name, description, vendors)
    result = planning.diet(wish, directory, apply=apply) if sections else planning.suggest(wish, directory)
    if as_json:
        click.echo(to_json(result))
    else:
        from garrison.terminal.diet import render

        click.echo(render(result), color=True)
