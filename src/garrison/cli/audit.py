"""`garrison audit`"""

from functools import partial
from pathlib import Path

import click

from garrison.cli.output import directory_option, json_option, say, to_json
from garrison.vendors import IDS

vendor_option = click.option(
    "--vendor", "vendors", multiple=True, type=click.Choice(IDS), help="Only this vendor. May be repeated."
)


@click.command()
@vendor_option
@click.option(
    "--max-tokens", metavar="N", type=click.IntRange(0), help="Exit with 1 if any vendor's baseline is over N tokens."
)
@click.option("--live", is_flag=True, help="Also measure each real CLI's first request, on a copy and at no cost.")
@click.option(
    "--timeout",
    "timeout_s",
    metavar="SECONDS",
    type=click.IntRange(1, 3600),
    default=90,
    show_default=True,
    help="With --live: how long to wait for one run of a CLI.",
)
@click.option("--all", "everything", is_flag=True, help="List every file and finding, not only the largest.")
@directory_option
@json_option
def audit(
    vendors: tuple[str, ...],
    max_tokens: int | None,
    live: bool,
    timeout_s: int,
    everything: bool,
    directory: Path,
    as_json: bool,
) -> None:
    """Show what each agent loads here before the first word, and what of that is wasted.

    It finds rules stated twice, heavy sections that serve one domain, and references to files that are gone.
    It changes nothing.

    \b
    Example: garrison audit --vendor claude --max-tokens 4000
    """
    from garrison.diet.audit import report

    measure = None
    if live:
        from garrison.diet.audit.live import Gauge
        from garrison.monitor.probe_children import leaving_nothing

        progress = partial(say, err=True)
        measure = Gauge(vendors, supervisor=leaving_nothing, progress=progress, timeout_s=timeout_s).measure
    result = report.audit(vendors, directory, max_tokens, measure)
    if as_json:
        click.echo(to_json(result))
    else:
        from garrison.terminal.audit import render

        click.echo(render(result, everything=everything), color=True)
    if not result.ok:
        click.get_current_context().exit(1)
