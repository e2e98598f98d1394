"""A history as one HTML file: inline SVG and CSS, with no script and nothing to load."""

import html
import math
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import pairwise

from garrison.base.text import printable
from garrison.diet.history import trends
from garrison.diet.history.model import History
from garrison.diet.history.trends import Rank, Stacks, Trend, figure

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
# Okabe and Ito's colours, which colour-blind readers tell apart, each with a hatching for print.
_FILLS = (
    ("#0072b2", ""),
    ("#e69f00", "M0 8L8 0"),
    ("#009e73", "M0 4H8"),
    ("#cc79a7", "M0 0L8 8"),
    ("#56b4e9", "M4 0V8"),
    ("#d55e00", "M0 0L8 8M0 8L8 0"),
    ("#888888", "M0 4H8M4 0V8"),
)
_SPARK_SAMPLES = 96
_MONTH_LABELS = 4


def render_page(history: History) -> str:
    style = files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>Document history</title><style>\n{style}</style>",
            f"<h1>Document history</h1><p>{trends.headline(history)}. {trends.ESTIMATE}</p>",
            *(f'<p class="note">{_text(note)}</p>' for note in history.notes),
            *(_sections(history) if history.documents else ()),
            "</html>\n",
        ]
    )


def _sections(history: History) -> Iterator[str]:
    stacks = trends.stacks(history, len(_FILLS))
    yield '<h2>Tokens by folder, at the end of each month</h2><div class="plot">'
    yield from _chart(stacks)
    yield '</div><ul class="legend">'
    for number, name in enumerate(stacks.categories):
        yield f'<li><svg><rect width="14" height="14" fill="url(#fill{number})"/></svg>{_text(name)}</li>'
    yield '</ul><div class="ranks">'
    yield _ranks("Heaviest", "Tokens, and share of the total", trends.heaviest(history), "")
    yield _ranks("Fastest growing", f"Tokens gained {trends.GROWTH_PERIOD}", trends.fastest_growing(history), "+")
    yield '</div><h2>Tokens, version by version</h2><table id="documents">'
    yield "<thead><tr><th>Document<th>History<th>Start<th>Peak<th>Present<tbody>"
    yield _row(trends.total_trend(history), "total")
    yield from (_row(trend, "removed" if trend.removed else "present") for trend in trends.document_trends(history))
    yield "</table>"


def _chart(stacks: Stacks) -> Iterator[str]:
    """Lengths are percentages, so that the bars stretch with the window and the labels keep their size."""
    yield '<svg class="chart" role="img" aria-label="Estimated tokens by folder and month">'
    for number, (colour, hatching) in enumerate(_FILLS):
        yield f'<pattern id="fill{number}" width="8" height="8" patternUnits="userSpaceOnUse">'
        yield f'<rect width="8" height="8" fill="{colour}"/><path d="{hatching}"/></pattern>'
    ticks = _ticks(max((sum(parts) for parts in stacks.months.values() if parts), default=0))
    for tick in ticks:
        y = f"{1 - tick / ticks[-1]:.3%}"
        yield f'<line x2="100%" y1="{y}" y2="{y}"/><text x="-8" y="{y}" dy="4" text-anchor="end">{tick:,}</text>'

    # A bar lasts until the next month with a change, which keeps the axis true to time.
    starts = [int(month[:4]) * 12 + int(month[5:]) for month in stacks.months]
    edges = [(start - starts[0]) / (starts[-1] + 1 - starts[0]) for start in (*starts, starts[-1] + 1)]
    width = 1 - edges[-2]
    gap, free_from = width / 10, 0.0
    for (month, parts), (left, right) in zip(stacks.months.items(), pairwise(edges), strict=True):
        place = f'x="{left + gap:.3%}" width="{right - left - 2 * gap:.3%}"'
        if parts is None:
            yield _label("?", left + width / 2, -6)
        else:
            yield from _bar(month, stacks.categories, parts, place, ticks[-1])
        if left >= free_from:
            yield _label(month, left + width / 2, 18)
            free_from = left + 1 / _MONTH_LABELS
    yield "</svg>"


def _label(text: str, x: float, below_axis: int) -> str:
    return f'<text x="{x:.3%}" y="100%" dy="{below_axis}" text-anchor="middle">{text}</text>'


def _bar(month: str, categories: Sequence[str], parts: Sequence[int], place: str, top: int) -> Iterator[str]:
    reached = 0
    for number, (name, tokens) in enumerate(zip(categories, parts, strict=True)):
        reached += tokens
        if tokens:
            yield (
                f'<rect {place} y="{1 - reached / top:.3%}" height="{tokens / top:.3%}" fill="url(#fill{number})">'
                f"<title>{month}, {_text(name)}: {tokens:,} of {sum(parts):,}</title></rect>"
            )


def _ticks(highest: int) -> range:
    """Up to five round steps from 0 that reach `highest`."""
    power = 10 ** max(0, len(str(highest)) - 2)
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor * 5 >= highest)
    return range(0, max(1, math.ceil(highest / step)) * step + 1, step)


def _ranks(title: str, meaning: str, ranks: Sequence[Rank], sign: str) -> str:
    rows = "".join(
        f"<tr><th>{_text(path)}<td>{tokens:{sign},}<td>{'' if share is None else format(share, f'{sign},.0%')}"
        for path, tokens, share in ranks
    )
    return f"<section><h2>{title}</h2><p>{meaning}</p><table>{rows}</table></section>" if ranks else ""


def _row(trend: Trend, kind: str) -> str:
    present = "removed" if trend.removed else figure(trend.present)
    cells = _spark(trend), figure(trend.start), figure(trend.peak), present
    return f'<tr class="{kind}"><th scope="row">{_text(trend.name)}<td>{"<td>".join(cells)}'


def _spark(trend: Trend) -> str:
    samples = trend.sampled(_SPARK_SAMPLES)
    top = max(tokens or 1 for tokens in samples)
    bars = "".join(f"M{at} {top}v-{tokens}h1v{tokens}z" for at, tokens in enumerate(samples) if tokens)
    box = f'viewBox="0 0 {len(samples)} {top}" preserveAspectRatio="none"'
    return f'<svg class="spark" {box} aria-hidden="true"><path d="{bars}"/></svg>'


def _text(outside: str) -> str:
    return html.escape(printable(outside))
