"""`garrison replay`"""

from datetime import UTC, datetime
from pathlib import Path

import click

from garrison.cli.output import json_option, report

_YEARS = range(1971, 9000)


def _moment(context: click.Context, parameter: click.Parameter, text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        moment = None
    if moment is None or moment.year not in _YEARS:
        raise click.BadParameter(f"{text!r} is not a time. Write it like 2026-03-01T14:30:00Z.")
    return moment.astimezone(UTC)


@click.command()
@click.argument("home", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--at", required=True, metavar="TIME", callback=_moment, help="ISO 8601; local time if it has no offset.")
@json_option
def replay(home: Path, at: datetime, as_json: bool) -> None:
    """Show the agents in a copied home folder as they were at TIME.

    Sessions with a record in the 30 minutes up to TIME are shown. No process is looked at, and nothing is written.

    \b
    Example: garrison replay ./home-copy --at 2026-03-01T14:30:00Z
    """
    from garrison.monitor.replay import replay
    from garrison.monitor.settings import user_settings

    report(replay(home, at, user_settings()), as_json=as_json)
