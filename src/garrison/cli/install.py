"""`garrison install` and `garrison uninstall`"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from garrison.base.errors import UserError
from garrison.cli.output import json_option, say, to_json
from garrison.vendors import IDS

if TYPE_CHECKING:
    from garrison.guard.install import Plan


def _options(command: Callable[..., None]) -> Callable[..., None]:
    folder = click.Path(path_type=Path, exists=True, file_okay=False)
    for option in (
        json_option,
        click.option("-d", "directory", metavar="DIR", type=folder, help="Only for the project that holds DIR."),
        click.option("--project", is_flag=True, help="Only for the project that you are in."),
        click.option("--yes", is_flag=True, help="Do not ask."),
        click.option("--dry-run", is_flag=True, help="Show the changes, and make none."),
        click.argument("vendors", metavar="[VENDOR]...", nargs=-1, type=click.Choice(IDS)),
    ):
        command = option(command)
    return command


@click.command()
@_options
@click.option(
    "--with",
    "extras",
    multiple=True,
    type=click.Choice(["handoff", "distill", "quota"]),
    help="handoff: the MCP server and two skills. distill: the shell prefix, even in settings that are synced. "
    "quota: record the plan's quota from the status line, and keep showing your own.",
)
def install(
    vendors: tuple[str, ...], extras: tuple[str, ...], project: bool, directory: Path | None, **flags: bool
) -> None:
    """Put the guards into each agent that is found, or each VENDOR named. Shows the changes, and asks.

    \b
    Vendors: claude, codex, gemini, vibe, deepseek, opencode.
    Example: garrison install claude codex --with handoff
    """
    from garrison.guard.install import is_found, plan_install

    home, root = Path.home(), _root(project, directory)
    if root and "quota" in extras:
        raise UserError("A quota is your account's, not a project's.", hint="Leave out --project and -d.")
    chosen = list(dict.fromkeys(vendors)) or [vendor for vendor in IDS if is_found(vendor, home, os.environ)]
    if not chosen:
        raise UserError("No agent was found.", hint=f"Install one, or name one of {', '.join(IDS)}.")
    _carry_out(
        lambda: plan_install(chosen, home=home, environ=os.environ, project=root, extras=extras),
        {"vendors": chosen, "project": root and str(root)},
        done=f"Installed for {', '.join(chosen)}. `garrison doctor` checks that it works.",
        idle=f"Nothing to change: up to date for {', '.join(chosen)}.",
        **flags,
    )


@click.command()
@_options
def uninstall(vendors: tuple[str, ...], project: bool, directory: Path | None, **flags: bool) -> None:
    """Remove what `install` added, from your settings and every project. Running sessions go on working.

    \b
    Example: garrison uninstall codex --yes
    """
    from garrison.guard.install import plan_uninstall

    root, chosen = _root(project, directory), list(dict.fromkeys(vendors or IDS))
    _carry_out(
        lambda: plan_uninstall(chosen, home=Path.home(), environ=os.environ, project=root),
        {"vendors": chosen, "project": root and str(root)},
        done="Uninstalled.",
        idle="Nothing to remove.",
        **flags,
    )


def _root(project: bool, directory: Path | None) -> Path | None:
    from garrison.base.git import project_root

    return project_root(directory or Path(), Path.home()) if project or directory else None


def _carry_out(
    make_plan: Callable[[], "Plan"],
    facts: dict[str, object],
    *,
    done: str,
    idle: str,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    from garrison.base.paths import state_dir
    from garrison.guard.install.reports import describe, preview, steps

    plan, backup = make_plan(), None
    wanted = bool(plan.changes) and not dry_run
    asking = wanted and not yes and sys.stdin is not None and sys.stdin.isatty()
    if (asking or not as_json) and (text := preview(plan, Path.home())):
        say(text + "\n", err=as_json)
    applied = wanted and (yes or (asking and click.confirm("Make these changes?", err=True)))
    if applied:
        # While the question stood, an agent may have saved its settings.
        plan = make_plan() if asking else plan
        backup = plan.apply(state_dir() / "backups")
    if as_json:
        click.echo(to_json({**facts, "applied": applied, "backup": backup and str(backup), **describe(plan)}))
    elif applied or not plan.changes:
        copies = [f"Your files as they were: {backup}"] if backup else []
        say("\n".join([done if applied else idle, *copies, *steps(plan)]))
    elif dry_run or asking:
        say("Nothing was changed.")
    if wanted and not (yes or asking):
        raise UserError("Nothing was changed: there is no terminal to ask at.", hint="Add --yes to make the changes.")
    if wanted and not applied:
        click.get_current_context().exit(1)
