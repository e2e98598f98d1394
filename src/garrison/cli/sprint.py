"""`garrison sprint`"""

import os
import signal
from collections.abc import Callable
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, TypeVar

import click

from garrison.cli.output import directory_option, json_option, say, show

if TYPE_CHECKING:
    from garrison.sprint.model import Sprint
    from garrison.sprint.watch import Progress

F = TypeVar("F", bound=Callable[..., Any])
_INTERRUPTED = 130
_LISTED = 20
sprint_argument = click.argument("id", required=False)


def limit_options(command: F) -> F:
    for option in (
        click.option("--command-minutes", type=float, help="The budget for time in external commands."),
        click.option("--minutes", type=float, help="The budget for wall time."),
        click.option("--tokens", type=int, help="The budget for tokens."),
        click.option("--tool-calls", type=int, help="The budget for tool calls."),
        click.option("--repairs", type=int, help="How many further rounds a refused patch gets."),
        click.option("--apply", is_flag=True, help="Bring the patch into your checkout, if the combination passes."),
    ):
        command = option(command)
    return command


@click.group()
def sprint() -> None:
    """Have fresh workers make a change, and get a patch that is tested and reviewed.

    \b
    Example: garrison sprint run --task "Key the cache by locale" --test pytest
    """


@sprint.command()
@click.argument("words", nargs=-1, metavar="[PLAN] [NUMBER...]")
@click.option("--task", metavar="TEXT", help="The objective.")
@click.option("--ticket", "tickets", type=int, multiple=True, metavar="NUMBER...", help="Do these tickets.")
@click.option("--accept", multiple=True, metavar="TEXT", help="An acceptance criterion. May be repeated.")
@click.option("--non-goal", multiple=True, metavar="TEXT", help="What is to stay as it is. May be repeated.")
@click.option("--research", multiple=True, metavar="QUESTION", help="A researcher's question. May be repeated.")
@click.option("--test", metavar="COMMAND", help="The shell command that runs the tests.")
@click.option("--agent", metavar="VENDOR", help="The CLI for every role that the plan gives no agent of its own.")
@click.option("--candidates", type=int, help="How many writers try side by side.")
@click.option("--dry-run", is_flag=True, help="Show the briefs and the budget, and start nothing.")
@limit_options
@directory_option
@json_option
def run(
    words: tuple[str, ...],
    tickets: tuple[int, ...],
    dry_run: bool,
    apply: bool,
    directory: Path,
    as_json: bool,
    **given: Any,
) -> None:
    """Run a sprint from a plan file, a task or tickets. Exit with 0 only for a verified patch.

    Options add to the plan, or replace its values. Ctrl-C cancels.

    \b
    Example: garrison sprint run --ticket 78 79 80 --agent codex --apply
    """
    from garrison.handoff.records import Site
    from garrison.sprint import drafting, supervisor
    from garrison.sprint.plan import Plan, read_plan
    from garrison.sprint.revising import revised
    from garrison.terminal.sprint import dry_run_text

    numbers = [word for word in words if tickets and word.isdecimal() and len(word) < 20]
    files = [Path(word) for word in words if word not in numbers]
    if len(files) > 1 or not (files or tickets or given["task"]) or (tickets and given["task"]):
        raise click.UsageError("Give one plan file, or --task TEXT, or --ticket NUMBER.")
    site = Site(directory)
    if files:
        plan = read_plan(files[0] if os.path.exists(files[0]) else directory / files[0])
    else:
        plan = Plan(directory=site.directory.relative_to(site.root).as_posix())
    drafted = drafting.draft(site, revised(plan, **given), (*tickets, *map(int, numbers)), apply=apply)
    if dry_run:
        dry = drafting.dry_run(site, drafted)
        return show(dry, dry_run_text(dry), as_json=as_json)
    drafting.require_programs(site, drafted.plan)
    agents = ", ".join(dict.fromkeys(agent.kind for agent in drafted.plan.agents))
    say(f"{drafted.id} starts, with {agents} and `{drafted.plan.test}`.", err=True)
    return _attend(lambda progress, stop: supervisor.run(site, drafted, progress, stop), as_json)


@sprint.command()
@sprint_argument
@limit_options
@directory_option
@json_option
def resume(id: str | None, apply: bool, directory: Path, as_json: bool, **limits: Any) -> None:
    """Go on with a sprint, by default the latest, without repeating finished work.

    \b
    Example: garrison sprint resume --tokens 20000000
    """
    from garrison.handoff.records import Site
    from garrison.sprint import store, supervisor
    from garrison.sprint.revising import revised

    found = store.named(here := Site(directory), id)
    store.refuse_if_elsewhere(here, found)
    site = Site(Path(found.checkout) if os.path.isdir(found.checkout) else directory)

    def amend(sprint: "Sprint") -> None:
        sprint.plan, sprint.apply = revised(sprint.plan, **limits), sprint.apply or apply

    _attend(lambda progress, stop: supervisor.resume(site, found.id, progress, stop, amend), as_json)


@sprint.command()
@sprint_argument
@directory_option
@json_option
def status(id: str | None, directory: Path, as_json: bool) -> None:
    """List the latest sprints, with the workers and the budget of those that run.

    \b
    Example: garrison sprint status
    """
    from garrison.handoff.records import Site
    from garrison.sprint import store
    from garrison.sprint.account import account_of
    from garrison.terminal.sprint import status_text

    site = Site(directory)
    sprints = [store.named(site, id)] if id else store.newest(site, _LISTED)
    show({"sprints": [account_of(each) for each in sprints]}, status_text(sprints), as_json=as_json)


@sprint.command()
@sprint_argument
@directory_option
@json_option
def report(id: str | None, directory: Path, as_json: bool) -> None:
    """Give the account of a sprint, by default the latest.

    \b
    Example: garrison sprint report
    """
    from garrison.handoff.records import Site
    from garrison.sprint import store
    from garrison.sprint.account import account_of
    from garrison.terminal.sprint import account_text

    account = account_of(store.named(Site(directory), id))
    show(account, account_text(account), as_json=as_json)


@sprint.command()
@sprint_argument
@directory_option
@json_option
def cancel(id: str | None, directory: Path, as_json: bool) -> None:
    """Stop a sprint, or the one worker whose assignment ID names, and tell what is left. Edits are kept.

    Exit with 1 if the stop is unconfirmed.

    \b
    Example: garrison sprint cancel asg-3f9c01d2b7e4
    """
    from garrison.handoff.records import Site
    from garrison.sprint import cancelling
    from garrison.terminal.sprint import cancellation_text

    result = cancelling.cancel(Site(directory), id)
    show(result, cancellation_text(result), as_json=as_json, failed=not result.confirmed)


@sprint.command()
@click.argument("id")
@directory_option
@json_option
def clean(id: str, directory: Path, as_json: bool) -> None:
    """Remove the worktrees that a sprint has kept, with their edits. Its branch and its account stay.

    \b
    Example: garrison sprint clean sprint-3f9c01d2
    """
    from garrison.handoff.records import Site
    from garrison.sprint import cancelling

    removed = cancelling.clean(Site(directory), id)
    show({"removed": removed}, "\n".join(f"Removed {p}" for p in removed) or "It kept no worktree.", as_json=as_json)


@sprint.command()
@click.argument("file", type=click.Path(path_type=Path), default="sprint.toml")
@directory_option
@json_option
def init(file: Path, directory: Path, as_json: bool) -> None:
    """Write a plan to edit, by default sprint.toml.

    \b
    Example: garrison sprint init
    """
    from garrison.handoff.records import Site
    from garrison.sprint.template import write_plan

    site, path = Site(directory), directory / file
    write_plan(path, site.directory, site.root)
    text = f"Wrote {path}. Fill in its objective, then try `garrison sprint run {path} --dry-run`."
    show({"path": str(path.absolute())}, text, as_json=as_json)


def _attend(supervise: Callable[["Progress", Event], "Sprint"], as_json: bool) -> None:
    from garrison.sprint.account import account_of
    from garrison.terminal.sprint import account_text
    from garrison.terminal.sprint_progress import LiveProgress

    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under `nohup`, a closed terminal is no reason to stop.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: stop.set())
    with LiveProgress() as progress:
        account = account_of(supervise(progress, stop))
    show(account, f"\n{account_text(account)}", as_json=as_json)
    click.get_current_context().exit(0 if account.verified else _INTERRUPTED if stop.is_set() else 1)
