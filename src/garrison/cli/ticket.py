"""`garrison ticket`"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from garrison.base.text import printable
from garrison.cli.output import directory_option, json_option, say, show

if TYPE_CHECKING:
    from garrison.tickets import Ticket


def _parse_number(context: click.Context, parameter: click.Parameter, text: str) -> int:
    if not (match := re.fullmatch(r"#?([0-9]{1,18})", text.strip())):
        raise click.BadParameter(f"{text[:40]!r} is not a ticket number such as 7 or 007.")
    return int(match[1])


_number = click.argument("number", callback=_parse_number)


@click.group()
def ticket() -> None:
    """Number, claim and close the Markdown tickets in issues/.

    \b
    Example: garrison ticket list --ready
    """


@ticket.command("next")
@click.option("--reserve", metavar="[TITLE]", is_flag=False, flag_value="", help="Take it, and write a draft.")
@click.argument("title", required=False)
@directory_option
@json_option
def next_(reserve: str | None, title: str | None, directory: Path, as_json: bool) -> None:
    """Print the next free number. Only with --reserve is it yours.

    \b
    Example: garrison ticket next --reserve "Round the cart's total"
    """
    from garrison import tickets

    # Another option may stand between --reserve and its title.
    if title is not None and reserve != "":
        raise click.UsageError("Give one title, in quotes, together with --reserve.")
    if reserve is None:
        number = tickets.next_number(directory)
        show({"number": number, "path": None}, f"{number:03}", as_json=as_json)
    else:
        draft = tickets.reserve_ticket(directory, reserve or title)
        show({"number": draft.number, "path": draft.path}, f"{draft.number:03}\t{draft.path}", as_json=as_json)


@ticket.command("list")
@click.option("--ready", is_flag=True, help="Only those that are Open, unclaimed and wait for no other.")
@click.option("--all", "done", is_flag=True, help="Closed and archived ones too.")
@directory_option
@json_option
def list_(ready: bool, done: bool, directory: Path, as_json: bool) -> None:
    """List the unfinished tickets, and name any cycle in their dependencies.

    \b
    Example: garrison ticket list --ready --json
    """
    from garrison import tickets
    from garrison.tickets.render import summary, table

    found = tickets.list_tickets(directory, ready=ready, done=done)
    result = {"tickets": list(map(summary, found.tickets)), "cycles": found.cycles, "problems": found.problems}
    nothing = "No ticket is ready." if ready else "No tickets." if done else "No unfinished tickets."
    show(result, table(found, if_empty=nothing), as_json=as_json)


@ticket.command("show")
@_number
@directory_option
@json_option
def show_(number: int, directory: Path, as_json: bool) -> None:
    """Print a ticket, who has it and what it waits for.

    \b
    Example: garrison ticket show 7
    """
    from garrison import tickets
    from garrison.tickets.render import in_full

    found = tickets.read_ticket(directory, number)
    show(found, in_full(found), as_json=as_json)


@ticket.command()
@_number
@click.option("--by", metavar="NAME", help="Who you are, for those who come second.")
@click.option("--take-over", metavar="CLAIM", help="Replace the claim with this id, which a refusal names.")
@directory_option
@json_option
def start(number: int, by: str | None, take_over: str | None, directory: Path, as_json: bool) -> None:
    """Claim a ticket. One caller in all worktrees wins; the others exit with 1.

    \b
    Example: garrison ticket start 7 --by cart-fix
    """
    from garrison import tickets

    _change(lambda: tickets.start_ticket(directory, number, by=by, take_over=take_over), as_json=as_json)


@ticket.command("open")
@_number
@click.option("--force", is_flag=True, help="End another worktree's claim too.")
@directory_option
@json_option
def open_(number: int, force: bool, directory: Path, as_json: bool) -> None:
    """Make a ticket Open: finish a draft, give up a claim, unblock or reopen it.

    \b
    Example: garrison ticket open 7
    """
    from garrison import tickets

    _change(lambda: tickets.open_ticket(directory, number, force=force), as_json=as_json)


@ticket.command()
@_number
@click.argument("reason", required=False)
@directory_option
@json_option
def block(number: int, reason: str | None, directory: Path, as_json: bool) -> None:
    """Mark a ticket Blocked, and give up the claim on it.

    \b
    Example: garrison ticket block 7 "needs the new tax table"
    """
    from garrison import tickets

    _change(lambda: tickets.block_ticket(directory, number, reason), as_json=as_json)


@ticket.command()
@_number
@click.argument("resolution", required=False)
@directory_option
@json_option
def close(number: int, resolution: str | None, directory: Path, as_json: bool) -> None:
    """Close a ticket. One with `**Verification**: live` takes a receipt from `garrison gate run --live`.

    \b
    Example: garrison ticket close 7 "fixed in 58d1fa3"
    """
    from garrison import tickets

    _change(lambda: tickets.close_ticket(directory, number, resolution), as_json=as_json)


def _change(change: Callable[[], "Ticket"], *, as_json: bool) -> None:
    from garrison.tickets import Refused
    from garrison.tickets.render import outcome, summary

    try:
        changed = change()
    except Refused as refused:
        if as_json:
            result = {**summary(refused.ticket), "refused": refused.reason, "message": str(refused)}
            show(result, "", as_json=True, failed=True)
        say(f"garrison: {printable(str(refused))}", err=True)
        click.get_current_context().exit(1)
    show({**summary(changed), "refused": None}, outcome(changed), as_json=as_json)
