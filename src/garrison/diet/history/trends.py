"""What the terminal and the page both say about a history, in estimated tokens. Pure."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from garrison.base.text import counted
from garrison.diet.history.measure import BYTES_PER_TOKEN
from garrison.diet.history.model import Document, History
from garrison.diet.history.totals import known_sum

GROWTH_DAYS = 90
ESTIMATE = f"Tokens are an estimate: bytes / {BYTES_PER_TOKEN}."
GROWTH_PERIOD = f"in the {GROWTH_DAYS} days up to the last change"
_RANKED = 5


class Trend(NamedTuple):
    name: str
    # One for each version, oldest first.
    tokens: list[int | None]
    removed: bool = False

    @property
    def start(self) -> int | None:
        return self.tokens[0]

    @property
    def peak(self) -> int | None:
        return _highest(self.tokens)

    @property
    def present(self) -> int | None:
        return self.tokens[-1]

    def sampled(self, most: int) -> list[int | None]:
        """At most that many values, among them the start, the peak and the present."""
        if len(self.tokens) <= most:
            return self.tokens
        between, runs = self.tokens[1:-1], most - 2
        edges = [len(between) * run // runs for run in range(runs + 1)]
        return [self.start, *(_highest(between[edges[run] : edges[run + 1]]) for run in range(runs)), self.present]


class Rank(NamedTuple):
    path: str
    tokens: int
    # Of the total, or of the document's earlier size.
    share: float | None


class Stacks(NamedTuple):
    categories: list[str]
    # By month, the tokens in each category; None if any of them is unknown.
    months: dict[str, list[int] | None]


def headline(history: History) -> str:
    stats = history.stats
    removed = sum(document.snapshots[-1].removed for document in history.documents)
    documents = counted(len(history.documents), "document") + (f" ({removed:,} removed)" if removed else "")
    work = counted(stats.commits, "commit"), counted(stats.blobs, "blob"), counted(stats.cache_hits, "cache hit")
    return ", ".join([documents, *work, f"{stats.latency_ms:,.0f} ms"])


def figure(tokens: int | None) -> str:
    return "?" if tokens is None else f"{tokens:,}"


def total_trend(history: History) -> Trend:
    return Trend("Total", [total.est_tokens for total in history.totals])


def document_trends(history: History) -> list[Trend]:
    """The heaviest first, and those that were removed last."""
    trends = (
        Trend(document.path, [snapshot.est_tokens for snapshot in document.snapshots], document.snapshots[-1].removed)
        for document in history.documents
    )
    return sorted(trends, key=lambda trend: (trend.removed, -(trend.present or 0)))


def heaviest(history: History) -> list[Rank]:
    total = history.totals[-1].est_tokens
    return [
        Rank(trend.name, trend.present, trend.present / total if total else None)
        for trend in document_trends(history)[:_RANKED]
        if trend.present
    ]


def fastest_growing(history: History) -> list[Rank]:
    """By tokens gained lately. A newer document counts from its first version: being written is not growing."""
    last_change = history.totals[-1].commit_time
    ranks = []
    for document in history.documents:
        before, present = _earlier_tokens(document, last_change), document.snapshots[-1].est_tokens
        if before is not None and present is not None and present > before:
            ranks.append(Rank(document.path, present - before, (present - before) / before if before else None))
    return sorted(ranks, key=lambda rank: -rank.tokens)[:_RANKED]


def stacks(history: History, most_categories: int, last_months: int | None = None) -> Stacks:
    """The categories that occur in those months, heaviest first. If there are too many, the lightest become one."""
    months = history.months[-last_months:] if last_months else history.months
    peaks: dict[str, int] = {}
    for month in months:
        for name, tokens in month.categories.items():
            peaks[name] = max(peaks.get(name, 0), tokens or 0)
    names = sorted(peaks, key=lambda name: (-peaks[name], name))
    groups = [[name] for name in names]
    if len(names) > most_categories:
        groups[most_categories - 1 :] = [names[most_categories - 1 :]]
    stacked: dict[str, list[int] | None] = {}
    for month in months:
        sums = [known_sum([month.categories.get(name, 0) for name in group]) for group in groups]
        stacked[month.month] = None if None in sums else [tokens or 0 for tokens in sums]
    return Stacks([group[0] if len(group) == 1 else f"{len(group)} other folders" for group in groups], stacked)


def _earlier_tokens(document: Document, last_change: datetime) -> int | None:
    period = timedelta(days=GROWTH_DAYS)
    older = [each for each in document.snapshots if last_change - each.commit_time >= period and not each.removed]
    return (older[-1] if older else document.snapshots[0]).est_tokens


def _highest(tokens: Sequence[int | None]) -> int | None:
    return None if None in tokens else max(count or 0 for count in tokens)
