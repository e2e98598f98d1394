"""`garrison gate`"""

import sys
from functools import partial
from pathlib import Path

import click

from garrison.cli.output import directory_option, json_option, say, show

# Options after the command's name are the command's own.
_PASS_THROUGH = {"allow_interspersed_args": False}


@click.group()
def gate() -> None:
    """Prove that a command passed on the files as they are now.

    \b
    Example: garrison gate run -- pytest -q
    """


@gate.command(context_settings=_PASS_THROUGH)
@click.argument("command", nargs=-1, required=True)
@click.option("--live", is_flag=True, help="This is a run in the real, restarted environment. Needs --log.")
@click.option("--log", type=click.Path(path_type=Path), help="The debug log that a live run writes to.")
@directory_option
@json_option
def run(command: tuple[str, ...], live: bool, log: Path | None, directory: Path, as_json: bool) -> None:
    """Run a command, record a receipt for this tree, and exit as the command did.

    With --json, the command's own output goes to stderr.

    \b
    Example: garrison gate run --live --log /tmp/app.log -- scripts/smoke
    """
    if live != (log is not None):
        raise click.UsageError("A live run comes with its debug log: give both --live and --log FILE.")
    import msgspec

    from garrison.handoff.api import Handoffs
    from garrison.handoff.receipts import outcome

    stdout = sys.stderr if as_json else None
    receipt = Handoffs(directory).run_gate(command, live_log=log, stdout=stdout, on_note=partial(say, err=True))
    if as_json:
        show({**msgspec.structs.asdict(receipt), "passed": receipt.passed}, "", as_json=True)
    say(f"Receipt {receipt.id} for tree {receipt.tree[:12]}: {outcome(receipt)}", err=True)
    if receipt.changed:
        say("Have git ignore what the command writes, or run it again once the files have settled.", err=True)
    if live and not receipt.live:
        say(f"It does not count as live: nothing readable was written to {log} during the run.", err=True)
    sys.exit(receipt.exit_code or int(live and not receipt.live))


@gate.command(context_settings=_PASS_THROUGH)
@click.argument("command", nargs=-1)
@click.option("--live", is_flag=True, help="Count only live receipts.")
@directory_option
@json_option
def check(command: tuple[str, ...], live: bool, directory: Path, as_json: bool) -> None:
    """Exit with 0 only if a passing receipt matches the tree as it is now. With a COMMAND, only its receipts count.

    \b
    Example: garrison gate check -- pytest -q
    """
    from garrison.handoff.api import Handoffs
    from garrison.handoff.render import gate_text

    result = Handoffs(directory).check_gate(command, live=live)
    show(result, gate_text(result), as_json=as_json, failed=not result.passed)
