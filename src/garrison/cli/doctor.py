"""`garrison doctor`"""

from functools import partial
from pathlib import Path

import click

from garrison.cli.output import directory_option, json_option, say, to_json
from garrison.vendors import IDS


@click.command()
@click.argument("vendors", metavar="[VENDOR]...", nargs=-1, type=click.Choice(IDS))
@click.option("--live", is_flag=True, help="Also run each CLI in a scratch home against a scripted model, at no cost.")
@click.option(
    "--timeout",
    "timeout_s",
    metavar="SECONDS",
    type=click.IntRange(1, 3600),
    default=90,
    show_default=True,
    help="With --live: how long to wait for one run of a CLI.",
)
@directory_option
@json_option
def doctor(vendors: tuple[str, ...], live: bool, timeout_s: int, directory: Path, as_json: bool) -> None:
    """Check that the guards work in each agent, or each VENDOR named. Exits with 1 if anything installed does not.

    It changes nothing.

    \b
    Vendors: claude, codex, gemini, vibe, deepseek, opencode.
    Example: garrison doctor claude --live
    """
    from garrison.guard.doctor.checkup import examine

    prover = None
    if live:
        from garrison.guard.doctor.live import prove
        from garrison.monitor.probe_children import leaving_nothing

        prover = partial(prove, supervisor=leaving_nothing, progress=partial(say, err=True), timeout_s=timeout_s)
    report = examine(vendors, directory, prover)
    if as_json:
        click.echo(to_json(report))
    else:
        from garrison.terminal.doctor import render

        if (shared := report.shared_ledger) and shared.format is not None:
            say(f"Shared ledger: {shared.server} answers{'' if shared.format else ', and is still empty'}.\n")
        click.echo(render(report), color=True)
    if not report.ok:
        click.get_current_context().exit(1)
