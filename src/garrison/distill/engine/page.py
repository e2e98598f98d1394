"""The lines chosen so far, with their gaps and notes, and exactly how many bytes that makes."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable
from itertools import accumulate

from garrison.distill.engine.lines import clip
from garrison.distill.engine.output import Output
from garrison.distill.engine.roles import Role

_TELLING = (Role.TITLE, Role.ERROR, Role.MESSAGE, Role.COMPLAINT, Role.TALLY)
_TELLING_LINE_BYTES = 600
_OTHER_LINE_BYTES = 240
# A gap this long is worth fetching, so it gives its range.
_MIN_RANGED_GAP = 20
# Lines that take no more room than the mark for their gap would are shown instead.
_MAX_FILL_BYTES = 20
_MIN_COUNTED = 5


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


class Page:
    def __init__(self, output: Output, max_bytes: int) -> None:
        self._output = output
        self._widest = max(40, max_bytes // 4)
        # Two places outside the excerpt bound the first gap and the last.
        self._kept = [-1, len(output)]
        self._notes: dict[int, str] = {}
        self._running = {
            noun: [0, *accumulate(other is role for other in output.roles)]
            for noun, role in (("passing", Role.PASS), ("warnings", Role.WARNING))
        }
        self.size = _size(self._between(-1, len(output)))

    def __contains__(self, place: int) -> bool:
        return self._kept[bisect_left(self._kept, place)] == place

    def add(self, places: Iterable[int], limit: int) -> bool:
        """All of these lines or none, as the page stays within `limit` bytes."""
        size, added = self.size, []
        for place in places:
            if place not in self:
                at = bisect_left(self._kept, place)
                before, after = self._kept[at - 1 : at + 1]
                size += _size([*self._between(before, place), self._line(place), *self._between(place, after)])
                size -= _size(self._between(before, after))
                insort(self._kept, place)
                added.append(place)
        if added and size > limit:
            for place in added:
                self._kept.remove(place)
            return False
        self.size = size
        return True

    def annotate(self, place: int, note: str, limit: int) -> bool:
        """Set the note that stands after the last line shown up to `place`."""
        old = [self._notes[place]] if place in self._notes else []
        size = self.size + _size([note]) - _size(old)
        if size > limit:
            return False
        self._notes[place], self.size = note, size
        return True

    def render(self) -> list[str]:
        lines = []
        noted = sorted(self._notes)
        for place, following in zip(self._kept, self._kept[1:], strict=False):
            lines += [self._line(place)] if place >= 0 else []
            lines += [self._notes[at] for at in noted if place <= at < following]
            lines += self._between(place, following)
        return lines

    def _line(self, place: int) -> str:
        width = _TELLING_LINE_BYTES if self._output.roles[place] in _TELLING else _OTHER_LINE_BYTES
        return clip(self._output.lines[place].text, min(width, self._widest))

    def _between(self, before: int, after: int) -> list[str]:
        lines = self._output.lines
        first = lines[before].number + 1 if before >= 0 else 1
        last = lines[after].number - 1 if after < len(lines) else self._output.excerpt.total_lines
        count = last - first + 1
        known = count == after - before - 1
        if known and count <= _MAX_FILL_BYTES:
            texts = [line.text for line in lines[before + 1 : after]]
            if _size(texts) <= _MAX_FILL_BYTES:
                return texts
        span = f" ({first}:{last})" if count >= _MIN_RANGED_GAP else ""
        return [f"[... {counted(count, 'line')}{span}{self._contents(before, after) if known else ''}]"]

    def _contents(self, before: int, after: int) -> str:
        counts = {noun: running[after] - running[before + 1] for noun, running in self._running.items()}
        if before >= 0 and self._output.roles[before] not in (Role.PASS, Role.WARNING, Role.BLANK):
            alike = self._output.alike(before)
            repeats = bisect_left(alike, after) - bisect_right(alike, before)
            counts["like the one above"] = repeats if 2 * repeats >= after - before else 0
        return "".join(f", {count} {noun}" for noun, count in counts.items() if count >= _MIN_COUNTED)


def _size(lines: list[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)
