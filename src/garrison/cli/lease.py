"""`garrison lease`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from garrison.base.text import counted
from garrison.cli.output import directory_option, json_option, show

if TYPE_CHECKING:
    from garrison.guard.leasing.listing import Holding

_all_option = click.option("--all", "everywhere", is_flag=True, help="In every worktree, and not only this one.")


@click.group(invoke_without_command=True)
@_all_option
@directory_option
@json_option
@click.pass_context
def lease(context: click.Context, everywhere: bool, directory: Path, as_json: bool) -> None:
    """Show who holds which files in this worktree.

    \b
    Example: garrison lease --all
    """
    if context.invoked_subcommand:
        # So that an option counts on either side of the subcommand.
        context.default_map = {context.invoked_subcommand: context.params}
        return
    from garrison.guard.leasing.listing import holdings, worktree_at

    worktree = None if everywhere else worktree_at(directory)
    held = holdings(worktree)
    text = _lines(held) or f"No session holds a lease{f' in {worktree}' if worktree else ''}."
    show({"worktree": worktree, "leases": held}, text, as_json=as_json)


@lease.command()
@click.argument("session", required=False)
@_all_option
@directory_option
@json_option
def release(session: str | None, everywhere: bool, directory: Path, as_json: bool) -> None:
    """Give up a session's leases in this worktree, or with no SESSION, everyone's.

    SESSION is its name, its id or the start of its id. Its next edit takes a new lease.

    \b
    Example: garrison lease release calolin
    """
    from garrison.guard.leasing.listing import release_holdings, worktree_at

    worktree = None if everywhere else worktree_at(directory)
    released = release_holdings(worktree, session)
    text = "\n".join(f"{held.name} no longer holds {_count(held)} in {held.worktree}." for held in released)
    show({"worktree": worktree, "released": released}, text or "There was no lease to release.", as_json=as_json)


def _lines(holdings: "Sequence[Holding]") -> str:
    from garrison.base.text import printable

    lines = []
    for held in holdings:
        until = f"until {held.expires_at.astimezone():%H:%M}"
        state = f"{held.activity.replace('_', ' ')}, {'in mid-turn' if held.mid_turn else 'blocks nobody'}"
        lines.append(f"{held.name} ({held.vendor}, {state}) holds {_count(held)} in {held.worktree} {until}")
        lines += [f"  {file.removeprefix(f'{held.worktree}/')}" for file in held.files]
    return "\n".join(map(printable, lines))


def _count(held: "Holding") -> str:
    return counted(len(held.files), "file")
