"""`garrison log`"""

import json
import re
import sys
from functools import partial, reduce

import click

from garrison.base.errors import UserError
from garrison.cli.distill import max_bytes_option
from garrison.cli.output import json_option

_LISTED = 20


@click.command()
@click.argument("log_id", metavar="[ID]", required=False)
@click.option("--lines", metavar="A:B", help="Only these lines, both ends included. Either end may be left out.")
@click.option("--grep", metavar="RE", help="Only the lines that match this Python regular expression, numbered.")
@click.option("-C", "--context", type=click.IntRange(0, 1000), default=0, metavar="N", help="Lines around each match.")
@max_bytes_option
@click.option("--raw", is_flag=True, help="The very bytes, with their colour and no cap.")
@click.option("--stats", is_flag=True, help="Bytes saved, by tool.")
@json_option
def log(
    log_id: str | None,
    lines: str | None,
    grep: str | None,
    context: int,
    max_bytes: int,
    raw: bool,
    stats: bool,
    as_json: bool,
) -> None:
    """Read the full output behind a distilled one. With no ID, list the latest.

    \b
    Examples: garrison log 3fa85f64 --lines 120:180
              garrison log 3fa85f64 --grep 'Timeout|refused' -C 2
    """
    if log_id is None and (lines is not None or grep is not None or raw):
        raise click.UsageError("Give the ID from the last line of the distilled output.")
    if log_id is not None and stats:
        raise click.UsageError("--stats is about all runs, and takes no ID.")
    if raw and (grep is not None or as_json):
        raise click.UsageError("--raw goes only with --lines.")
    if log_id is None:
        (_stats if stats else _list)(as_json=as_json)
        return
    from garrison.distill import logs, reading, totals

    saved = logs.find_log(log_id)
    span = reading.Span() if lines is None else reading.Span.parse(lines)
    if raw:
        size = sum(map(sys.stdout.buffer.write, reading.read_raw(saved, span)))
    else:
        render = reading.as_json if as_json else partial(reading.as_text, numbered=grep is not None)
        pattern = None if grep is None else _pattern(grep)
        size = sys.stdout.buffer.write(reading.read_page(saved, span, render, max_bytes, pattern, context))
        if pattern and not size:
            click.echo("garrison: No line matches.", err=True)
    sys.stdout.flush()
    totals.add(saved.tool, totals.Totals(bytes_read_back=size))


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        problem = f"{text!r} is not a regular expression: {error}."
        raise UserError(problem, hint="Put a backslash before each ( [ * + ? that stands for itself.") from error


def _list(*, as_json: bool) -> None:
    from datetime import UTC, datetime

    from garrison.distill import logs

    logs.prune()
    rows = [
        {
            "id": saved.id,
            "tool": saved.tool,
            "bytes": saved.size,
            "written_at": datetime.fromtimestamp(saved.written_at, UTC).astimezone().isoformat(timespec="seconds"),
        }
        for saved in logs.saved_logs()
    ]
    if as_json:
        click.echo(json.dumps({"logs": rows}, indent=2))
    else:
        from garrison.terminal.savings import render_logs

        click.echo(render_logs(rows[:_LISTED], len(rows)))


def _stats(*, as_json: bool) -> None:
    from garrison.distill import totals

    tools = dict(sorted(totals.read().items(), key=lambda item: -item[1].bytes_saved))
    total = reduce(totals.Totals.plus, tools.values(), totals.Totals())
    if as_json:
        rows = [{"tool": tool, **row._asdict(), "bytes_saved": row.bytes_saved} for tool, row in tools.items()]
        click.echo(json.dumps({"tools": rows, **total._asdict(), "bytes_saved": total.bytes_saved}, indent=2))
    else:
        from garrison.terminal.savings import render_totals

        click.echo(render_totals(tools, total))
