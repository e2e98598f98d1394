"""A transcript that is a log of JSON lines: a tail, and a vendor's reader for the lines."""

import time
from collections.abc import Callable, Iterator

import msgspec

from garrison.vendors.contract import UnknownFormatError
from garrison.vendors.reading.decoding import decode_if, feed
from garrison.vendors.reading.observer import Observer
from garrison.vendors.reading.tail import Mark, Tail
from garrison.world.observations import Record

# A writer that has paused for this long has finished what it was writing.
SETTLE_S = 0.3
# This many, with no record among them, make a format that we do not know.
_LINES_WITHOUT_MEANING = 200
_BAD_LINES_WITHOUT_MEANING = 5


class LineReader:
    """One pass over one transcript. A vendor's subclass tells its observer what each line means."""

    observer: Observer

    def consume(self, line: bytes) -> None:
        """Decode before telling the observer anything: a damaged line is offered again, mended."""
        raise NotImplementedError

    def skip(self) -> None:
        """Called in place of the lines between a long file's head and its tail."""
        self.observer.skip()

    def settle(self) -> None:
        """Called while the file is at rest, for what is only certain once nothing follows it."""


class LogTranscript:
    def __init__(self, tail: Tail, new_reader: Callable[[], LineReader], *, live: bool) -> None:
        self.bad_lines = 0
        self._tail, self._new_reader, self._live = tail, new_reader, live
        self._reader = new_reader()
        self._lines = 0
        self._settled_at: float | None = None

    def read(self) -> Iterator[Record]:
        for item in self._tail.read():
            if item is Mark.RESTART:
                self._reader, self._lines = self._new_reader(), 0
            elif item is Mark.GAP:
                self._reader.skip()
            else:
                self._consume(item)
            yield from self._reader.observer.drain()
        if not self._live or abs(time.time() - self._tail.changed_at) >= SETTLE_S:
            self._settle()
            yield from self._reader.observer.drain()
        mostly_bad = self.bad_lines >= max(_BAD_LINES_WITHOUT_MEANING, self._lines / 2)
        if self._reader.observer.last_at is None and (mostly_bad or self._lines >= _LINES_WITHOUT_MEANING):
            raise UnknownFormatError(f"none of its {self._lines} lines is a known record")

    def _consume(self, line: bytes | Mark) -> None:
        self._lines += 1
        if isinstance(line, Mark) or not (line.isspace() or feed(self._reader.consume, line)):
            self.bad_lines += 1

    def _settle(self) -> None:
        if self._settled_at != self._tail.changed_at:
            self._settled_at = self._tail.changed_at
            # A complete object is whole even if its newline never comes.
            if decode_if(line := self._tail.unfinished_line(), _Object):
                self._tail.drop_unfinished_line()
                self._consume(line)
        self._reader.settle()


class _Object(msgspec.Struct):
    pass
