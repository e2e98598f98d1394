"""Reduces a stream of any length to an excerpt of bounded size, at the speed of bulk byte operations.

The start and the end pass whole, which for most outputs is all of them. In between, Python cannot afford to look at
each line. There a line passes, with its neighbours, only if it is new: first by its shape (the line without its
numbers), then by its skeleton (its punctuation, and where it has a word for failure).
"""

from collections import Counter, deque
from copy import copy
from typing import NamedTuple

from garrison.distill.engine.lines import MAX_LINE_BYTES, Line, Transcoder, clip, omitted, visible
from garrison.distill.engine.vocabulary import FOREIGN_STEMS, STEMS

_BLOCK_BYTES = 1 << 17
# What passes whole at each end, and what may pass between them. A short line is charged as an ordinary one.
_END_BYTES = 1 << 20
_MIDDLE_BYTES = 1 << 20
_MIN_LINE_COST = 100
_END_LINES = _END_BYTES // _MIN_LINE_COST
# Of a line that outgrows a block, or is long and lies in the middle, only so much stays of each end.
_LONG_LINE_BYTES = 4_000
_LONG_LINE_END_BYTES = 300
_MAX_REMEMBERED = 100_000

_FLAG = b"\0"
_NUMBERS = b"0123456789abcdef"
_LETTERS = b"0123456789abcdefghijklmnopqrstuvwxyz_" + bytes(range(0x80, 0x100))
_FEW_NEW_SHAPES = 8
_MAX_VARIANTS = 30
_LINES_BEFORE = 8


class Excerpt(NamedTuple):
    lines: list[Line]
    total_lines: int
    total_bytes: int
    # A failure's line number, to how many lines like it did not pass.
    repeats: Counter[int]
    # Lines with a word for failure and a new shape, for which there was no room.
    unexamined: int


class Sieve:
    def __init__(self) -> None:
        self._transcode = Transcoder()
        self._total_bytes = 0
        self._pending = bytearray()
        self._long_line: _LongLine | None = None
        # Blocks of whole lines, which may yet turn out to be the end.
        self._held: deque[bytes] = deque()
        self._held_bytes = 0
        self._lines: list[Line] = []
        self._number = 0
        self._previous: list[bytes] = []
        self._owed = 0
        self._start_room = _END_BYTES
        self._room = _MIDDLE_BYTES
        self._seen: set[int] = set()
        self._skeletons: Counter[int] = Counter()
        self._spent: set[int] = set()
        self._failures: dict[int, int] = {}
        self._variants: Counter[int] = Counter()
        self._repeats: Counter[int] = Counter()
        self._unexamined = 0

    def feed(self, data: bytes) -> None:
        self._total_bytes += len(data)
        self._pending += self._transcode(data)
        # Blocks have one size, so that the result does not depend on how the input arrived.
        while len(self._pending) >= _BLOCK_BYTES:
            block = bytes(self._pending[:_BLOCK_BYTES])
            end = block.rfind(b"\n") + 1
            del self._pending[: end or _BLOCK_BYTES]
            if end:
                self._hold(block[: end - 1])
            else:
                self._long_line = self._long_line or _LongLine(block)
                self._long_line.add(block)

    def excerpt(self) -> Excerpt:
        """Of what was fed so far. More may follow."""
        ended = copy(self)
        vars(ended).update({name: copy(value) for name, value in vars(self).items()})
        return ended._end()

    def _end(self) -> Excerpt:
        if self._pending or self._long_line:
            self._hold(bytes(self._pending).removesuffix(b"\n"))
        total = self._number + sum(block.count(b"\n") + 1 for block in self._held)
        for block in self._held:
            self._take(block, whole_after=total - _END_LINES)
        return Excerpt(self._lines, total, self._total_bytes, self._repeats, self._unexamined)

    def _hold(self, block: bytes) -> None:
        if self._long_line:
            rest, newline, block = block.partition(b"\n")
            block = self._long_line.close(rest) + newline + block
            self._long_line = None
        self._held.append(block)
        self._held_bytes += len(block) + 1
        while self._held_bytes - len(self._held[0]) > _END_BYTES:
            self._held_bytes -= len(self._held[0]) + 1
            self._take(self._held.popleft())

    def _take(self, block: bytes, whole_after: int | None = None) -> None:
        raws = block.split(b"\n")
        shapes = list(map(hash, block.translate(None, _NUMBERS).split(b"\n")))
        whole_until = 0
        while self._start_room > 0 and whole_until < len(raws):
            self._start_room -= max(len(raws[whole_until]), _MIN_LINE_COST)
            whole_until += 1
        whole_from = len(raws) if whole_after is None else max(0, whole_after - self._number)
        wanted = {*range(max(whole_until, self._owed)), *range(whole_from, len(raws))}
        self._sift(raws, shapes, wanted)
        self._sift_variants(shapes, wanted)

        last_kept = self._lines[-1].number if self._lines else 0
        kept = [at for at in sorted(wanted) if at < len(raws) and self._number + at + 1 > last_kept]
        for at in kept:
            raw = raws[at] if at >= 0 else self._previous[at]
            if len(raw) > _LONG_LINE_BYTES and not (0 <= at < whole_until or at >= whole_from):
                raw = _LongLine(raw).close(raw)
            self._lines.append(Line(self._number + at + 1, clip(visible(raw), MAX_LINE_BYTES)))
        if repeated := self._failures.keys() & shapes:
            counts = Counter(shapes)
            counts.subtract(shapes[at] for at in kept if at >= 0)
            self._repeats.update({self._failures[shape]: counts[shape] for shape in repeated})
        self._owed = max(0, max(wanted, default=0) + 1 - len(raws))
        self._previous = raws[-_LINES_BEFORE:]
        self._number += len(raws)

    def _sift(self, raws: list[bytes], shapes: list[int], wanted: set[int]) -> None:
        """Add the new lines and their neighbours to `wanted`, which may reach into the blocks on either side."""
        new = set(shapes) - self._seen
        if not new:
            return
        for remembered in (self._seen, self._skeletons, self._spent):
            if len(remembered) > _MAX_REMEMBERED:
                remembered.clear()
        self._seen |= new
        first = dict(zip(reversed(shapes), range(len(shapes) - 1, -1, -1), strict=True))
        places = sorted(map(first.__getitem__, new))
        skeletons = _flagged(b"\n".join(map(raws.__getitem__, places))).translate(None, _LETTERS).split(b"\n")
        keyed = zip(places, skeletons, strict=True)
        # Where little is new, the words of a line can be trusted to tell it apart.
        sparse = len(places) <= _FEW_NEW_SHAPES
        for at, skeleton in [pair for pair in keyed if sparse or hash(pair[1]) not in self._spent]:
            key = hash(skeleton)
            if reach := _reach(_FLAG in skeleton, 0 if sparse else self._skeletons[key], self._room / _MIDDLE_BYTES):
                added = set(range(max(at - reach[0], -len(self._previous)), at + reach[1] + 1)) - wanted
                sizes = (len(raws[near]) if 0 <= near < len(raws) else 0 for near in added)
                self._room -= sum(min(max(size, _MIN_LINE_COST), MAX_LINE_BYTES) for size in sizes)
                self._skeletons[key] += 1
                wanted |= added
            else:
                self._spent.add(key)
        failures = {at for at, skeleton in zip(places, skeletons, strict=True) if _FLAG[0] in skeleton}
        self._failures.update({shapes[at]: self._number + at + 1 for at in failures & wanted})
        self._unexamined += len(failures - wanted)

    def _sift_variants(self, shapes: list[int], wanted: set[int]) -> None:
        """A failure with other numbers may be another failure, so the first few of each shape pass."""
        unfilled = {shape for shape in self._failures.keys() & shapes if self._variants[shape] < _MAX_VARIANTS}
        for at in [at for at, shape in enumerate(shapes) if shape in unfilled and at not in wanted] if unfilled else ():
            if self._variants[shapes[at]] < _MAX_VARIANTS and self._room > _MIDDLE_BYTES // 2:
                self._variants[shapes[at]] += 1
                self._room -= MAX_LINE_BYTES
                wanted.update(range(at, at + 5))


def _reach(failure: bool, earlier: int, room: float) -> tuple[int, int] | None:
    """How many lines before and after a new one pass with it. As room runs out, it is kept for what is newest."""
    if not failure:
        return (1, 1) if earlier < 2 and room > 0.6 else None
    if earlier < 3 and room > 0.1:
        return _LINES_BEFORE, 60
    if earlier < 300 and room > 0.3:
        return 0, 4
    return (0, 0) if earlier < 3 and room > 0 else None


def _flagged(data: bytes) -> bytes:
    """In lower case, with a flag in place of each word for failure."""
    data = data.lower().replace(_FLAG, b"")
    for stem in STEMS + FOREIGN_STEMS:
        # One byte is found, or found missing, many times faster than a word.
        if all(byte in data for byte in stem):
            data = data.replace(stem, _FLAG)
    return data


class _LongLine:
    """A line too long to hold: its two ends, and the first word for failure between them."""

    def __init__(self, start: bytes) -> None:
        self._kept = start[:_LONG_LINE_END_BYTES]
        self._kept_until = len(self._kept)
        self._found = False
        self._size = 0
        self._end = b""

    def add(self, data: bytes) -> None:
        self._size += len(data)
        data = self._end + data
        offset = self._size - len(data)
        self._end = data[-_LONG_LINE_END_BYTES:]
        if self._found:
            return
        lower, unkept = data.lower(), max(0, self._kept_until - offset)
        # What lies at the very end is looked at with the next block, or stays as the line's end.
        if hits := [at for stem in STEMS if (at := lower.find(stem, 0, -_LONG_LINE_END_BYTES // 2)) >= 0]:
            start = max(unkept, min(hits) - _LONG_LINE_END_BYTES // 2)
            self._keep(data[start : min(hits) + _LONG_LINE_END_BYTES], offset + start)
            self._found = True

    def close(self, rest: bytes) -> bytes:
        self.add(rest)
        start = max(self._kept_until, self._size - len(self._end))
        self._keep(self._end[len(self._end) - (self._size - start) :], start)
        return self._kept

    def _keep(self, data: bytes, offset: int) -> None:
        if offset > self._kept_until:
            self._kept += omitted(offset - self._kept_until).encode()
        self._kept += data
        self._kept_until = offset + len(data)
