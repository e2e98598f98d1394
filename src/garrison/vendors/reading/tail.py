"""Follow a growing file line by line, in bounded memory.

A line is given out once it is whole, and one over the limit is dropped as it streams past. Of a long
backlog only the head (which says whose transcript it is) and the tail (which says what is happening)
are read. A file that was truncated, replaced or rewritten is read again from its start.
"""

import os
from collections.abc import Iterator
from enum import Enum, auto
from typing import BinaryIO

MAX_LINE_BYTES = 8 << 20
CHUNK_BYTES = 256 << 10
# The search for the tail's start gives up after this much that holds no usable line.
_MAX_SEARCH_BYTES = 512 << 20
_FINGERPRINT_BYTES = 64


class Mark(Enum):
    RESTART = auto()
    GAP = auto()
    BAD_LINE = auto()


class Tail:
    def __init__(self, path: str, tail_bytes: int | None) -> None:
        self.path = path
        self.changed_at = 0.0
        self._tail_bytes = tail_bytes
        self._seen = (0, -1, 0)
        self._offset = 0
        self._fingerprint = b""
        # None while a line over the limit streams past.
        self._line: bytearray | None = bytearray()

    def read(self) -> Iterator[bytes | Mark]:
        status = os.stat(self.path)
        seen = (status.st_ino, status.st_size, status.st_mtime_ns)
        if seen == self._seen:
            return
        with open(self.path, "rb", buffering=0) as file:
            if self._offset and (status.st_ino != self._seen[0] or self._behind(file) != self._fingerprint):
                self._jump(0)
                yield Mark.RESTART
            yield from self._catch_up(file, status.st_size)
            self._fingerprint = self._behind(file)
        self._seen, self.changed_at = seen, status.st_mtime

    def unfinished_line(self) -> bytes:
        return bytes(self._line or b"")

    def drop_unfinished_line(self) -> None:
        self._line = bytearray()

    def _behind(self, file: BinaryIO) -> bytes:
        size = min(self._offset, _FINGERPRINT_BYTES)
        return os.pread(file.fileno(), size, self._offset - size)

    def _catch_up(self, file: BinaryIO, size: int) -> Iterator[bytes | Mark]:
        if self._tail_bytes is not None:
            head_end = self._offset + min(CHUNK_BYTES, self._tail_bytes)
            if size - head_end > self._tail_bytes and (start := self._tail_start(file, head_end, size)):
                yield from self._read_to(file, head_end)
                self._jump(start)
                yield Mark.GAP
        yield from self._read_to(file, size)

    def _jump(self, offset: int) -> None:
        self._offset = offset
        self.drop_unfinished_line()

    def _tail_start(self, file: BinaryIO, floor: int, size: int) -> int | None:
        """Where the tail begins, or None if it reaches the head. One huge line does not use the tail up."""
        assert self._tail_bytes is not None
        step = min(CHUNK_BYTES, self._tail_bytes)
        wanted, position = self._tail_bytes, size
        while (position := position - step) > floor:
            newline = os.pread(file.fileno(), step, position).find(b"\n")
            wanted -= step if newline >= 0 else 0
            if wanted <= 0 or size - position > _MAX_SEARCH_BYTES:
                return position + newline + 1
        return None

    def _read_to(self, file: BinaryIO, end: int) -> Iterator[bytes | Mark]:
        while chunk := os.pread(file.fileno(), max(0, min(CHUNK_BYTES, end - self._offset)), self._offset):
            self._offset += len(chunk)
            yield from self._split(chunk)

    def _split(self, data: bytes) -> Iterator[bytes | Mark]:
        first, *lines = data.split(b"\n")
        if self._line is not None:
            self._line += first
            if len(self._line) > MAX_LINE_BYTES:
                self._line = None
                yield Mark.BAD_LINE
        if lines:
            finished, self._line = self._line, bytearray(lines.pop())
            if finished:
                yield bytes(finished)
            yield from filter(None, lines)
