"""Follow a file of concatenated zstd frames as if it were the lines inside them."""

import os
import sys
from collections.abc import Iterator
from typing import BinaryIO

from garrison.vendors.reading.tail import CHUNK_BYTES, Mark, Tail

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_MAGIC = b"\x28\xb5\x2f\xfd"
# Roughly what transcripts shrink by, so that a tail means about as many lines as in a plain file.
_RATIO = 4
# The decompressor copies what it does not use, and frames are small.
_FEED_BYTES = 16 << 10


class ZstdTail(Tail):
    """The decompressor lives on between reads, so a half-written frame simply continues."""

    def __init__(self, path: str, tail_bytes: int | None) -> None:
        super().__init__(path, tail_bytes and tail_bytes // _RATIO)
        self._jump(0)

    @property
    def frame_start(self) -> int:
        """Of the frame that is being read, or that is to come."""
        return self._frame_start

    def lines_from(self, file: BinaryIO, frame_start: int) -> Iterator[bytes | Mark]:
        self._jump(frame_start)
        return self._read_to(file, os.fstat(file.fileno()).st_size)

    def _jump(self, offset: int) -> None:
        super()._jump(offset)
        self._begin_frame()

    def _begin_frame(self) -> None:
        self._frame, self._frame_start = zstd.ZstdDecompressor(), self._offset

    def _tail_start(self, file: BinaryIO, floor: int, size: int) -> int | None:
        assert self._tail_bytes is not None
        return _next_frame(file, size - self._tail_bytes, size)

    def _read_to(self, file: BinaryIO, end: int) -> Iterator[bytes | Mark]:
        while chunk := os.pread(file.fileno(), max(0, min(_FEED_BYTES, end - self._offset)), self._offset):
            self._offset += len(chunk)
            try:
                yield from self._split(self._frame.decompress(chunk, CHUNK_BYTES))
                while not (self._frame.eof or self._frame.needs_input):
                    yield from self._split(self._frame.decompress(b"", CHUNK_BYTES))
            except zstd.ZstdError:
                self._jump(_next_frame(file, self._frame_start + 1, end) or end)
                yield Mark.BAD_LINE
            if self._frame.eof:
                self._offset -= len(self._frame.unused_data)
                self._begin_frame()


def _next_frame(file: BinaryIO, start: int, end: int) -> int | None:
    for position in range(start, end, CHUNK_BYTES):
        found = os.pread(file.fileno(), CHUNK_BYTES + len(_MAGIC) - 1, position).find(_MAGIC)
        if found >= 0:
            return position + found
    return None
