"""Add documents up, commit by commit and month by month. Pure."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from garrison.diet.history.model import Document, Month, Snapshot, Total

_ROOT = "root"


def add_up(documents: Sequence[Document], order: Iterable[str]) -> tuple[list[Total], list[Month]]:
    """For the commits in `order` that changed a document, and for the months that hold one of them."""
    changed: dict[str, list[tuple[int, Snapshot]]] = defaultdict(list)
    for number, document in enumerate(documents):
        for snapshot in document.snapshots:
            changed[snapshot.commit_sha].append((number, snapshot))
    steps = [changed[sha] for sha in order if sha in changed]
    times = [step[0][1].commit_time for step in steps]
    # Clocks can be wrong, so a month's commits need not be neighbours. The one that was applied last ends it.
    month_ends = set({(time.year, time.month): at for at, time in enumerate(times)}.values())

    totals, months = [], []
    tally = _Tally()
    for at, step in enumerate(steps):
        for number, snapshot in step:
            tally.update(number, snapshot)
        totals.append(tally.total(step[0][1].commit_sha, times[at]))
        if at in month_ends:
            months.append(Month(times[at].isoformat()[:7], tally.by_category()))
    return totals, sorted(months, key=lambda month: month.month)


def category(path: str) -> str:
    folder = path.rpartition("/")[0]
    return f"./{_ROOT}" if folder == _ROOT else folder or _ROOT


class _Tally:
    """Running sums, so that a commit costs what it changed and not a pass over every document."""

    def __init__(self) -> None:
        self._present: dict[int, Snapshot] = {}
        self._unknown = self._bytes = self._lines = self._words = self._tokens = self._headings = 0

    def update(self, document: int, snapshot: Snapshot) -> None:
        if before := self._present.pop(document, None):
            self._count(before, -1)
        if not snapshot.removed:
            self._present[document] = snapshot
            self._count(snapshot, 1)

    def total(self, sha: str, time: datetime) -> Total:
        if self._unknown:
            return Total(sha, time, len(self._present), None, None, None, None, None)
        return Total(sha, time, len(self._present), self._bytes, self._lines, self._words, self._tokens, self._headings)

    def by_category(self) -> dict[str, int | None]:
        groups = defaultdict(list)
        for snapshot in self._present.values():
            groups[category(snapshot.path)].append(snapshot.est_tokens)
        return {name: known_sum(tokens) for name, tokens in sorted(groups.items())}

    def _count(self, snapshot: Snapshot, sign: int) -> None:
        self._unknown += sign * (snapshot.raw_bytes is None)
        self._bytes += sign * (snapshot.raw_bytes or 0)
        self._lines += sign * (snapshot.lines or 0)
        self._words += sign * (snapshot.words or 0)
        self._tokens += sign * (snapshot.est_tokens or 0)
        self._headings += sign * (snapshot.headings or 0)


def known_sum(counts: Sequence[int | None]) -> int | None:
    """None if any part is unknown."""
    return None if None in counts else sum(filter(None, counts))
