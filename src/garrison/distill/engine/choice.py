"""Spends the bytes, on what matters most first.

What an agent needs to fix a failure may fill the page up to its cap. What merely helps is added only while the page
is small beside the output, so a quiet run stays short however much room is left.
"""

from collections.abc import Iterable, Iterator, Sequence

from garrison.distill.engine.failures import Certainty, find_failures
from garrison.distill.engine.faults import Fault, label
from garrison.distill.engine.output import Output
from garrison.distill.engine.page import Page, counted
from garrison.distill.engine.surroundings import Surroundings
from garrison.distill.engine.triage import triage

_COMFORT_SHARE = 0.05
_MIN_COMFORT_BYTES = 2_000
# Room that the closing notes are sure to find.
_CLOSING_BYTES = 160
# Allowances, for what may or may not be needed.
_SUSPECT_BYTES = 1_500
_CONTEXT_BYTES = 1_500
_ODD_LINE_BYTES = 600
_UNEXPLAINED_BYTES = 2_000

_FEW = 5
_DOZEN = 12
_MAX_LISTED = 100
_MAX_LABEL_CHARACTERS = 200
# After this many attempts that do not fit, the page counts as full.
_MAX_MISSES = 50


def choose(output: Output, max_bytes: int, *, failed: bool | None) -> list[str]:
    """`failed` is None if the exit code is unknown."""
    failures = find_failures(output)
    found = triage(output, failures, failed=failed is not False)
    around = Surroundings(output, failures)
    cap = max_bytes - min(_CLOSING_BYTES, max_bytes // 3)
    comfort = min(cap, max(_MIN_COMFORT_BYTES, int(_COMFORT_SHARE * output.excerpt.total_bytes)))
    writer = _Writer(output, max_bytes)
    unexplained = failed and not any(fault.shown.sites for fault in found.first)

    def allowing(more_bytes: int) -> int:
        return min(cap, writer.page.size + more_bytes) if failed or found.first else comfort

    writer.add(around.ending(), cap // 2)
    writer.show(found.first, cap)
    writer.add(found.unreported[:_DOZEN], cap)
    writer.show(found.suspects, allowing(_SUSPECT_BYTES))
    writer.add(around.odd_lines(), allowing(_ODD_LINE_BYTES))
    writer.add(writer.context(found.first, 2), cap)
    writer.list_copies(found.first, cap)
    writer.show(found.further, cap)
    writer.list_copies(found.further, cap)
    writer.add(found.unreported, cap)
    writer.add(writer.context(found.first + found.further[:_DOZEN], _FEW), allowing(_CONTEXT_BYTES))
    writer.add(found.named_again[:_DOZEN], cap)
    if unexplained:
        writer.add(
            [*around.last_words(), *around.samples(), *around.minorities(), *around.odd_lines()],
            allowing(_UNEXPLAINED_BYTES),
        )

    writer.add(writer.context(found.first + found.further + found.suspects), comfort)
    writer.show(found.crowd if failed is not False else [], comfort)
    writer.add(around.tail(), comfort)
    writer.show(found.minor, comfort)
    writer.add(around.odd_lines(), min(comfort, allowing(_UNEXPLAINED_BYTES)))
    if not failed and not found.first:
        writer.add(around.opening(), comfort)
    writer.add(around.samples(), comfort)
    return writer.close([f.shown.failure.head for f in found.first + found.further + found.crowd] + found.unreported)


class _Writer:
    """Puts lines and faults on a page, each time within a limit on the size of the whole."""

    def __init__(self, output: Output, max_bytes: int) -> None:
        self.page = Page(output, max_bytes)
        self._output = output
        self._max_bytes = max_bytes
        self._listed: set[frozenset[str]] = set()

    def add(self, places: Iterable[int], limit: int) -> None:
        misses = 0
        for place in places:
            misses += not self.page.add([place], limit)
            if misses > _MAX_MISSES:
                break

    def show(self, faults: Sequence[Fault], limit: int) -> None:
        """An outline of each before the details of any."""
        misses = 0
        for fault in faults:
            note = self._note(fault, 0)
            if not self.page.add(fault.shown.outline, limit - len(note)):
                misses += 1
            elif note:
                self.page.annotate(_end(fault), note, limit + 1)
            if misses > _MAX_MISSES:
                break
        for fault in self._shown(faults):
            self.add(fault.shown.essentials, limit)

    def list_copies(self, faults: Iterable[Fault], limit: int) -> None:
        """A few names for each fault, and then all of them where they are not a flood."""
        listed = sorted((fault for fault in self._shown(faults) if fault.copies), key=lambda fault: len(fault.copies))
        for fault in listed:
            self.page.annotate(_end(fault), self._note(fault, _FEW), limit)
        for fault in listed:
            if len(fault.copies) <= (_MAX_LISTED if fault.certainty is Certainty.CERTAIN else _DOZEN):
                names = frozenset(self._labels(fault, _MAX_LISTED))
                # A runner may report each failure twice: as it happens, and at the end.
                if names not in self._listed and self.page.annotate(_end(fault), self._note(fault, _MAX_LISTED), limit):
                    self._listed.add(names)

    def context(self, faults: Iterable[Fault], most: int | None = None) -> Iterator[int]:
        """The best line of each fault, then the second best of each."""
        lists = [fault.shown.context[:most] for fault in self._shown(faults)]
        for turn in range(max(map(len, lists), default=0)):
            yield from (context[turn] for context in lists if turn < len(context))

    def close(self, heads: Iterable[int]) -> list[str]:
        """The page, ending in how many of the failures with these heads it lacks."""
        notes = []
        if missing := [head for head in heads if head not in self.page]:
            line = self._output.lines[min(missing)].number
            notes.append(f"[... {counted(len(missing), 'more distinct failure')} not shown, from line {line}]")
        if unexamined := self._output.excerpt.unexamined:
            notes.append(f"[... {counted(unexamined, 'more line')} with a word for failure went unexamined]")
        return self.page.render() + [n for at, n in enumerate(notes) if self._fits(notes[: at + 1])]

    def _fits(self, notes: list[str]) -> bool:
        return self.page.size + sum(len(note) + 1 for note in notes) <= self._max_bytes

    def _shown(self, faults: Iterable[Fault]) -> list[Fault]:
        return [fault for fault in faults if fault.shown.failure.head in self.page]

    def _labels(self, fault: Fault, most: int) -> list[str]:
        labels = (label(self._output, copy, fault.shown)[:_MAX_LABEL_CHARACTERS] for copy in fault.copies[:most])
        return [name for name in dict.fromkeys(labels) if name]

    def _note(self, fault: Fault, most: int) -> str:
        heads = (self._output.lines[portrait.failure.head] for portrait in (fault.shown, *fault.copies))
        unseen = sum(self._output.excerpt.repeats[line.number] for line in heads)
        count = len(fault.copies) + unseen
        if not count or fault.certainty is Certainty.SUSPECT:
            return ""
        names = self._labels(fault, most)
        listing = f": {', '.join(names)}{', ...' * (count > most)}" if names else ""
        likeness = "the same" if fault.exact and not unseen else "much the same"
        return f"[... {likeness} {counted(count, 'more time')}{listing}]"


def _end(fault: Fault) -> int:
    return max(fault.shown.essentials + fault.shown.context)
