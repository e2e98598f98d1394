"""Usage as tables with bars, and one session's context as a chart. All of it reads without colour."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from garrison.base.text import counted, printable
from garrison.handoff.wording import some
from garrison.terminal.printing import new_console, plain, rendered
from garrison.terminal.words import short_path
from garrison.usage.reports import Report, Row, SessionRow
from garrison.usage.scanning import Scan
from garrison.usage.sessions import SessionTax, Turn
from garrison.usage.tools import ToolRow

_WIDTH_IN_A_PIPE = 140
_BAR_CELLS, _LEAST_BAR_CELLS = 24, 8
_KEY_CELLS = 40
_CHART_LINES = 8
# Most of an id's length is not needed to tell it from the others, but some begin with the time.
_ID_CHARS = 13


class _Glyphs(NamedTuple):
    # From an eighth of a cell to a whole one.
    across: str
    up: str
    beyond: str
    goal: str
    more: str


_UNICODE = _Glyphs("▏▎▍▌▋▊▉█", "▁▂▃▄▅▆▇█", "▒", "╌", "…")
_ASCII = _Glyphs("||||####", "..::####", "!", "-", "~")


class _Column(NamedTuple):
    title: str
    cell: Callable[[Row], str]
    # The highest go first when the terminal is narrow.
    spare: int = 0
    is_text: bool = False


def usage_console() -> Console:
    console = new_console()
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = _WIDTH_IN_A_PIPE
    return console


def print_all(console: Console, parts: Sequence[RenderableType]) -> None:
    print(rendered(console, parts, whole_sentences=True), flush=True)


def report_parts(
    report: Report,
    scan: Scan,
    console: Console,
    *,
    most: int | None = None,
    compact: bool = False,
    filtered: bool = False,
) -> list[RenderableType]:
    """`most` keeps the latest days, or the largest of other rows."""
    if not report.rows:
        advice = "Try it without the filters." if filtered else "docs/vendors.md says where Garrison looks."
        return [plain(f"No usage was found. {advice}"), *_gaps(scan)]
    rows = report.rows[-most:] if most and report.by == "day" else report.rows[:most]
    notes = []
    if left_out := len(report.rows) - len(rows):
        notes.append(f"The total includes {counted(left_out, 'more row')}{'' if compact else ', which --all shows'}.")
    if report.unpriced_models:
        advice = "" if compact else " Give one under [prices] in config.toml."
        notes.append(f"No price is known for {some(report.unpriced_models)}.{advice}")
    if not compact:
        notes.append("Bars show tokens. Costs are at API list prices. Tax paid for context beyond the handoff goal.")
    return [_table(report, rows, console, compact), *(plain(note, "dim") for note in notes), *_gaps(scan)]


def session_parts(tax: SessionTax, scan: Scan, console: Console) -> list[RenderableType]:
    total, turns = tax.total, [turn for turn in tax.turns if turn.context_tokens]
    helpers = f", with {counted(tax.subagents, 'subagent')}" if tax.subagents else ""
    parts: list[RenderableType] = [
        plain(f"{tax.session} ({tax.vendor}) in {short_path(tax.project)}", "bold"),
        plain(f"{counted(total.calls, 'request')}{helpers}: {amount(total.tokens)} tokens, {_cost(total)}."),
    ]
    if turns:
        parts += ["", *_chart(turns, console), ""]
    if total.tax_tokens:
        beyond = sum(turn.tax_tokens > 0 for turn in turns)
        share = f"{total.tax_tokens / total.tokens:.0%} of its tokens"
        cost = "at an unknown price" if total.tax_usd is None else f"for {dollars(total.tax_usd)}"
        carried = f"{amount(total.tax_tokens)} tokens ({share}) were carried beyond the handoff goal, {cost}"
        parts.append(plain(f"Context tax: {carried}. {beyond} of its own {len(turns)} requests were over.", "bold"))
    else:
        parts.append(plain("Context tax: none. No request is known to have passed the handoff goal."))
    return [*parts, *_gaps(scan)]


def tool_parts(rows: Sequence[ToolRow]) -> list[RenderableType]:
    if not rows:
        return [plain("No tool call is recorded. Hooks record them after `garrison install`, and keep them 30 days.")]
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("Vendor")
    table.add_column("Tool")
    for title in ("Calls", "Failed", "Denied", "Median", "Time", "In", "Out", "Saved"):
        table.add_column(title, justify="right", no_wrap=True)
    for row in rows:
        times = ("?" if ms is None else _duration(ms) for ms in (row.median_ms, row.total_ms))
        sizes = ("?" if n is None else f"{amount(n)}B" for n in (row.input_bytes, row.output_bytes, row.saved_bytes))
        counts = (f"{count:,}" for count in (row.calls, row.failed, row.denied))
        table.add_row(*map(plain, (row.vendor, row.tool, *counts, *times, *sizes)))
    unknown = sum(row.unknown_outcome for row in rows)
    return [table, *([plain(f"Of {counted(unknown, 'call')}, the outcome is unknown.", "dim")] if unknown else [])]


def amount(count: float) -> str:
    for unit in ("", "k", "M", "G"):
        if count < 999.5:
            return f"{count:.1f}{unit}" if unit and count < 99.95 else f"{count:.0f}{unit}"
        count /= 1000
    return f"{count:,.1f}T"


def dollars(usd: float) -> str:
    return "<$0.01" if 0 < usd < 0.005 else f"${usd:,.2f}"


def _table(report: Report, rows: Sequence[Row], console: Console, compact: bool) -> Text:
    glyphs, everything = _glyphs(console), [*rows, report.total]
    room = min(_KEY_CELLS, max(10, console.width // 3))
    columns = [_Column(report.by.capitalize(), lambda row: _key(row, report.by, room, glyphs), is_text=True)]
    if report.by == "session":
        columns += [
            _Column("Vendor", lambda row: row.vendor if isinstance(row, SessionRow) else "", 2, is_text=True),
            _Column("Project", lambda row: _project(row, glyphs), 1, is_text=True),
            _Column("Last", lambda row: f"{row.last_at:%Y-%m-%d}" if isinstance(row, SessionRow) else "", 3),
            _Column("Peak", lambda row: amount(row.peak_context_tokens) if row.peak_context_tokens else "?", 1),
        ]
    columns += [
        _Column("Calls", lambda row: f"{row.calls:,}", 5),
        _Column("Input", lambda row: amount(row.input), 4),
        _Column("Output", lambda row: amount(row.output), 4),
        _Column("Cache read", lambda row: amount(row.cache_read), 4),
        _Column("Cache write", lambda row: amount(row.cache_write), 4),
        _Column("Tokens", lambda row: amount(row.tokens)),
        _Column("Cost", _cost),
        _Column("Tax", lambda row: "?" if row.tax_usd is None else dollars(row.tax_usd) if row.tax_tokens else "-", 1),
    ]
    cells = {column: [printable(column.cell(row)) for row in everything] for column in columns}
    widths = {column: max(map(cell_len, [column.title, *cells[column]])) for column in columns}
    for allowed in range(0 if compact else 5, -1, -1):
        shown = [column for column in columns if column.spare <= allowed]
        left = console.width - sum(widths[column] + 2 for column in shown)
        if left >= _LEAST_BAR_CELLS:
            break

    def line(texts: Iterable[str]) -> str:
        gaps = (
            (column, text, " " * (widths[column] - cell_len(text))) for column, text in zip(shown, texts, strict=True)
        )
        return "  ".join(text + gap if column.is_text else gap + text for column, text, gap in gaps)

    # As plain lines: rich's table takes a millisecond a row, and a history has thousands of sessions.
    table = Text(no_wrap=True, overflow="crop")
    table.append("" if compact else line(column.title for column in shown) + "\n", "dim")
    largest, width = max(row.tokens for row in rows), min(left, _BAR_CELLS)
    for number, row in enumerate(rows):
        table.append(line(cells[column][number] for column in shown))
        table.append(f"  {_bar(row.tokens / largest * width, glyphs)}\n" if width > 0 else "\n", "cyan")
    return table.append(line(cells[column][-1] for column in shown), "bold")


def _key(row: Row, by: str, room: int, glyphs: _Glyphs) -> str:
    if isinstance(row, SessionRow):
        return row.key[: _ID_CHARS + len("session-") * row.key.startswith("session-")]
    return _end_of(printable(short_path(row.key) if by == "project" else row.key), room, glyphs)


def _project(row: Row, glyphs: _Glyphs) -> str:
    return _end_of(printable(row.project.rpartition("/")[2]), 20, glyphs) if isinstance(row, SessionRow) else ""


def _end_of(text: str, cells: int, glyphs: _Glyphs) -> str:
    if cell_len(text) <= cells:
        return text
    return glyphs.more + next(text[-n:] for n in range(cells, 0, -1) if cell_len(text[-n:]) < cells)


def _cost(row: Row) -> str:
    if row.cost_usd is not None:
        return dollars(row.cost_usd)
    return f"{dollars(row.known_cost_usd)}+?" if row.known_cost_usd else "unknown"


def _bar(cells: float, glyphs: _Glyphs) -> str:
    whole, eighths = divmod(max(1, round(cells * 8)), 8)
    return glyphs.across[-1] * whole + (glyphs.across[eighths - 1] if eighths else "")


def _chart(turns: Sequence[Turn], console: Console) -> Iterator[Text]:
    """A column is the largest of the requests that it stands for."""
    glyphs, count = _glyphs(console), min(len(turns), max(10, min(console.width, 110) - 14))
    groups = (turns[n * len(turns) // count : (n + 1) * len(turns) // count] for n in range(count))
    columns = [max(group, key=lambda turn: turn.context_tokens or 0) for group in groups]
    goal = turns[-1].goal_tokens
    step = max(goal, *(turn.context_tokens or 0 for turn in columns)) / _CHART_LINES
    goal_line = max(0, round(goal / step) - 1)
    for level in reversed(range(_CHART_LINES)):
        label = f"goal {amount(goal)}" if level == goal_line else amount(step * (level + 1)) * (level % 2)
        line = Text(f"{label:>11} ", "dim")
        for turn in columns:
            eighths = min(8, round(((turn.context_tokens or 0) / step - level) * 8))
            if eighths > 0 and turn.tax_tokens and level > goal_line:
                line.append(glyphs.beyond, "not dim red")
            elif eighths > 0 or level == 0:
                line.append(glyphs.up[max(1, eighths) - 1], "not dim cyan")
            else:
                line.append(glyphs.goal if level == goal_line else " ")
        yield line
    span = f"{turns[0].at:%Y-%m-%d %H:%M} to {turns[-1].at:%Y-%m-%d %H:%M}"
    yield plain(f"{'':11} The context of {counted(len(turns), 'request')}, {span}", "dim")


def _gaps(scan: Scan) -> Iterator[Text]:
    yield from (plain(problem, "yellow") for problem in scan.problems[:3])
    if len(scan.problems) > 3:
        yield plain(f"And {len(scan.problems) - 3:,} more, which --json lists.", "yellow")
    if scan.bad_lines:
        yield plain(f"Not counted, since damaged: {counted(scan.bad_lines, 'line')} of the transcripts.", "yellow")


def _duration(ms: int) -> str:
    return f"{ms} ms" if ms < 1000 else f"{ms / 1000:.1f} s" if ms < 120_000 else f"{ms / 60_000:,.0f} min"


def _glyphs(console: Console) -> _Glyphs:
    return _ASCII if console.options.ascii_only else _UNICODE
