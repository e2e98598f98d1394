"""What `garrison dochistory` prints. Every category has a shape of its own, so no colour speaks alone."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from garrison.base.text import counted, printable
from garrison.diet.history import trends
from garrison.diet.history.model import History
from garrison.diet.history.trends import Rank, Stacks, Trend, figure
from garrison.terminal.printing import new_console, rendered

_DOCUMENTS, _MONTHS = 20, 12
_WIDEST = 100
# Below this, a document's name gets a line of its own.
_WIDTH_FOR_NAMES = 60
_LEAST_SAMPLES, _MOST_SAMPLES = 4, 24
_COLOURS = ("blue", "yellow", "green", "magenta", "cyan", "red", "default")


class _Glyphs(NamedTuple):
    steps: str
    fills: str


_UNICODE = _Glyphs("▁▂▃▄▅▆▇█", "█░▓▒#=:")
_ASCII = _Glyphs("_,-~=+*#", "#=%+@o:")


def render(history: History, *, whole: bool = False) -> str:
    console = new_console()
    console.width = min(console.width, _WIDEST)
    return rendered(console, _Report(console).parts(history, whole))


def sparkline(trend: Trend, most: int, steps: str) -> str:
    """On a scale from 0 to its own peak."""
    samples = trend.sampled(most)
    top = max(tokens or 1 for tokens in samples)
    return "".join("?" if tokens is None else steps[round(tokens / top * (len(steps) - 1))] for tokens in samples)


class _Report:
    def __init__(self, console: Console) -> None:
        self._width = console.width
        self._encoding = console.encoding
        self._glyphs = _ASCII if console.options.ascii_only else _UNICODE

    def parts(self, history: History, whole: bool) -> Iterator[RenderableType]:
        if history.documents:
            yield Text(trends.headline(history), "bold")
            yield Text(f"{trends.ESTIMATE}\n", "dim")
            documents = trends.document_trends(history)
            listed = documents if whole else documents[:_DOCUMENTS]
            yield from self._trends([trends.total_trend(history), *listed])
            yield from _more(len(documents) - len(listed), "more document")

            stacks = trends.stacks(history, len(_COLOURS), None if whole else _MONTHS)
            yield _title("By folder", "at the end of each month with a change")
            yield from _more(len(history.months) - len(stacks.months), "earlier month")
            yield from self._bars(stacks)
            yield from self._ranks("Heaviest", "with share of the total", trends.heaviest(history), "")
            yield from self._ranks("Fastest growing", trends.GROWTH_PERIOD, trends.fastest_growing(history), "+")
            if history.notes:
                yield ""
        yield from (self._plain(note, "yellow") for note in history.notes)

    def _trends(self, rows: Sequence[Trend]) -> Iterator[RenderableType]:
        cells = [("Start", "Peak", "Present")]
        cells += [
            (figure(row.start), figure(row.peak), "removed" if row.removed else figure(row.present)) for row in rows
        ]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        heads, *figures = ("  ".join(map(str.rjust, line, widths)) for line in cells)
        room = self._width - len(heads) - 2
        narrow = self._width < _WIDTH_FOR_NAMES
        most = min(_MOST_SAMPLES, max(_LEAST_SAMPLES, room if narrow else room // 3))
        sparks = [Text(sparkline(row, most, self._glyphs.steps), "cyan") for row in rows]
        names = [self._plain(row.name, "dim" if row.removed else "") for row in rows]
        names[0].stylize("bold")
        if narrow:
            yield Text(heads, "dim")
            for name, spark, numbers in zip(names, sparks, figures, strict=True):
                yield name
                yield Text.assemble(f"{numbers}  ", spark)
        else:
            table = Table.grid(padding=(0, 2))
            table.add_column(overflow="fold")
            table.add_column(no_wrap=True)
            table.add_column(no_wrap=True)
            table.add_row("Tokens", "History", heads, style="dim")
            for name, spark, numbers in zip(names, sparks, figures, strict=True):
                table.add_row(name, spark, numbers)
            yield table

    def _bars(self, stacks: Stacks) -> Iterator[Text]:
        sums = {month: None if parts is None else sum(parts) for month, parts in stacks.months.items()}
        digits = max(len(figure(tokens)) for tokens in sums.values())
        top = max(tokens or 1 for tokens in sums.values())
        for month, parts in stacks.months.items():
            line = Text(f"{month}  {figure(sums[month]):>{digits}}  ")
            room = max(0, self._width - len(line))
            # Rounding the edges, not the parts, keeps each bar as long as its total.
            edges = (round(reached / top * room) for reached in accumulate(parts or (), initial=0))
            for (left, right), fill, colour in zip(pairwise(edges), self._glyphs.fills, _COLOURS, strict=False):
                line.append(fill * (right - left), colour)
            yield line
        # An entry is not split over two lines unless it is longer than one.
        legend = Text()
        for name, fill, colour in zip(stacks.categories, self._glyphs.fills, _COLOURS, strict=False):
            entry = Text.assemble((fill * 2, colour), " ", self._plain(name))
            if legend and legend.cell_len + 2 + entry.cell_len > self._width:
                yield legend
                legend = Text()
            legend = Text.assemble(legend, "  " if legend else "", entry)
        yield legend

    def _ranks(self, title: str, meaning: str, ranks: Sequence[Rank], sign: str) -> Iterator[RenderableType]:
        if not ranks:
            return
        table = Table.grid(padding=(0, 2))
        for _ in range(2):
            table.add_column(justify="right", no_wrap=True, overflow="crop")
        table.add_column(overflow="fold")
        for path, tokens, share in ranks:
            table.add_row(f"{tokens:{sign},}", "" if share is None else f"{share:{sign},.0%}", self._plain(path))
        yield _title(title, meaning)
        yield table

    def _plain(self, outside: str, style: str = "") -> Text:
        """Letters that the terminal lacks are spelled out here, before the columns are measured."""
        return Text(printable(outside).encode(self._encoding, "backslashreplace").decode(self._encoding), style)


def _title(title: str, meaning: str) -> Text:
    return Text.assemble("\n", (title, "bold"), (f", {meaning}", "dim"))


def _more(hidden: int, thing: str) -> Iterator[Text]:
    if hidden:
        yield Text(f"--all lists {counted(hidden, thing)}.", "dim")
