"""`garrison usage`"""

import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import UTC, date, datetime
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from garrison.cli.output import json_option, say, to_json
from garrison.usage.query import GROUPINGS, Query, parse_day
from garrison.vendors import IDS

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

    from garrison.base.config import Settings
    from garrison.usage.api import Usage

_MOST_ROWS, _MOST_COMPACT_ROWS = 30, 7
# The header, the total and the notes.
_LINES_AROUND_ROWS = 6


def _day(context: click.Context, option: click.Parameter, text: str | None) -> date | None:
    return None if text is None else parse_day(text, datetime.now().astimezone().date())


@click.command()
@click.option("--by", type=click.Choice(GROUPINGS), default="day", help="What a row stands for. Days are local.")
@click.option("--since", callback=_day, metavar="DAY", help="The first day: 2026-03-31, today, yesterday or 7d.")
@click.option("--until", callback=_day, metavar="DAY", help="The last day.")
@click.option("--vendor", "vendors", type=click.Choice(IDS), multiple=True, help="Only this vendor. May be repeated.")
@click.option("--model", metavar="TEXT", help="Only models whose name holds this.")
@click.option("--project", metavar="TEXT", help="Only projects whose path holds this.")
@click.option("--session", metavar="ID", help="Show one session's context tax. The start of its id is enough.")
@click.option("--tools", is_flag=True, help="Show the hooks' record of tool calls.")
@click.option("--all", "every_row", is_flag=True, help=f"Show every row, and not only {_MOST_ROWS}.")
@click.option("--watch", is_flag=True, help="Show it under the load box, and read again every 3 seconds.")
@click.option("--compact", is_flag=True, help="Show a short form under a short load box.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the rows as CSV.")
@json_option
def usage(
    session: str | None,
    tools: bool,
    every_row: bool,
    watch: bool,
    compact: bool,
    as_csv: bool,
    as_json: bool,
    **filters: Any,
) -> None:
    """Show the tokens and the cost of all your agents, and what long contexts have added to it.

    \b
    Example: garrison usage --by project --since 7d
    """
    query = Query(**filters)
    query.span()
    if as_csv and (as_json or watch):
        raise click.UsageError("--csv goes with neither --json nor --watch.")
    if tools and (query.model or query.project or query.by != "day"):
        raise click.UsageError("The record of tool calls has no model or project, and its rows are kinds of tool.")
    if session and not tools and query != Query():
        raise click.UsageError("--session shows a whole session, and takes no grouping or other filter.")
    from garrison.monitor.settings import user_settings
    from garrison.usage.api import open_usage

    settings = user_settings()
    with open_usage(settings) as index:
        view = _View(index, settings, query, session, tools)
        view.refresh()
        if as_csv:
            view.print_csv()
        elif as_json and not watch:
            click.echo(to_json(view.fields()))
        elif watch or compact:
            _beside_load(view, settings, every_row=every_row, watch=watch, compact=compact, as_json=as_json)
        else:
            from garrison.terminal.usage import print_all, usage_console

            console = usage_console()
            print_all(console, view.parts(console, None if every_row or query.by == "day" else _MOST_ROWS))


class _View:
    """One of the three things that the command can show."""

    def __init__(self, index: "Usage", settings: "Settings", query: Query, session: str | None, tools: bool) -> None:
        self._index, self._settings, self._query, self._session, self._tools = index, settings, query, session, tools

    def refresh(self) -> None:
        from garrison.terminal.usage_live import scan_progress
        from garrison.usage.scanning import Scan

        try:
            with scan_progress() as progress:
                self._scan: Scan = Scan() if self._tools else self._index.scan(progress)
        except KeyboardInterrupt:
            say("Interrupted. What was read is kept, and the next run goes on from there.", err=True)
            raise

    def fields(self) -> dict[str, Any]:
        from msgspec.structs import asdict

        from garrison.sensors.quota import read_quotas
        from garrison.usage.tools import tool_rows

        if self._tools:
            return {"rows": tool_rows(self._query, self._session)}
        if self._session:
            return asdict(self._index.session(self._session)) | self._scan._asdict()
        quotas = read_quotas(self._settings, datetime.now(UTC))
        return asdict(self._index.report(self._query)) | {"quotas": quotas} | self._scan._asdict()

    def print_csv(self) -> None:
        import msgspec

        from garrison.base.spreadsheets import csv_text
        from garrison.usage.reports import Row, SessionRow
        from garrison.usage.sessions import Turn
        from garrison.usage.tools import ToolRow

        kind = ToolRow if self._tools else Turn if self._session else SessionRow if self._query.by == "session" else Row
        rows = msgspec.to_builtins(self.fields()["turns" if kind is Turn else "rows"])
        # As UTF-8 whatever the locale, since it is for a file.
        sys.stdout.buffer.write(csv_text(kind.__struct_fields__, (row.values() for row in rows)).encode())
        for problem in self._scan.problems:
            say(problem, err=True)

    def parts(self, console: "Console", most: int | None, *, compact: bool = False) -> Sequence["RenderableType"]:
        from garrison.sensors.quota import read_quotas
        from garrison.terminal import usage as shown
        from garrison.terminal.quota import quota_lines
        from garrison.usage.tools import tool_rows

        if self._tools:
            return shown.tool_parts(tool_rows(self._query, self._session))
        if self._session:
            return shown.session_parts(self._index.session(self._session), self._scan, console)
        now = datetime.now(UTC)
        quotas = quota_lines(read_quotas(self._settings, now), now, bars=not console.options.ascii_only)
        report, filtered = self._index.report(self._query), self._query != Query(self._query.by)
        table = shown.report_parts(report, self._scan, console, most=most, compact=compact, filtered=filtered)
        return [*quotas, *[""] * bool(quotas and not compact), *table]


def _beside_load(
    view: _View, settings: "Settings", *, every_row: bool, watch: bool, compact: bool, as_json: bool
) -> None:
    from garrison.monitor.gauge import gauges
    from garrison.terminal.usage import usage_console
    from garrison.terminal.usage_live import beside_load

    console = usage_console()

    def parts(lines: int) -> Sequence["RenderableType"]:
        view.refresh()
        most = _MOST_COMPACT_ROWS if compact else _MOST_ROWS
        if watch and console.is_interactive:
            most = min(most, max(1, lines - _LINES_AROUND_ROWS - len(view.fields().get("quotas", ()))))
        return view.parts(console, None if every_row else most, compact=compact)

    # Ctrl-C is how a watch is meant to end.
    with closing(gauges(settings, with_sessions=False)) as readings, suppress(*[KeyboardInterrupt] * watch):
        loads = (reading.load for reading in islice(readings, None if watch else 1))
        if not as_json:
            beside_load(console, loads, parts, compact=compact, in_place=watch)
            return
        for load in loads:
            view.refresh()
            click.echo(to_json(view.fields() | {"load": load}, indent=None))
