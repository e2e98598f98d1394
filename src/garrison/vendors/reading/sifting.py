"""Go on through a log from where the last run stopped, and hand over only the lines that hold one of some words.

Most of a transcript is tool output. Searching a chunk for a quoted key passes over that several times faster than
splitting it into lines, and within a JSON string the quotes are escaped, so text does not match.
"""

import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO, TypeVar

import msgspec

from garrison.vendors.reading.decoding import BAD_DATA, decode_if, repaired
from garrison.vendors.reading.tail import CHUNK_BYTES, MAX_LINE_BYTES

_FINGERPRINT_BYTES = 256
_COMPRESSED = (".zst", ".zstd")


class Place(msgspec.Struct, omit_defaults=True):
    """A reader that has to remember more subclasses this."""

    offset: int = 0
    # Of the bytes before the offset, which tell a file that has grown from one that was rewritten.
    fingerprint: int = 0


P = TypeVar("P", bound=Place)
# Some lines, and whether they are finished.
_Batches = Iterator[tuple[list[bytes], bool]]


def resume(file: BinaryIO, cursor: bytes, kind: type[P]) -> P:
    place = decode_if(cursor, kind)
    return place if place and place.fingerprint == _fingerprint(file, place.offset) else kind()


def sift(file: BinaryIO, place: Place, words: Sequence[bytes], consume: Callable[[bytes], None]) -> int:
    """Moves `place` on, and gives the number of lines that were lost. An unfinished last line is read again later."""
    lost = 0
    batches = _compressed_lines if file.name.endswith(_COMPRESSED) else _lines
    for lines, are_whole in batches(file, place, words):
        for line in lines:
            try:
                consume(line)
            except BAD_DATA:
                try:
                    consume(repaired(line))
                except BAD_DATA:
                    lost += are_whole
    place.fingerprint = _fingerprint(file, place.offset)
    return lost


def _lines(file: BinaryIO, place: Place, words: Sequence[bytes]) -> _Batches:
    size = CHUNK_BYTES
    while chunk := os.pread(file.fileno(), size, place.offset):
        if end := chunk.rfind(b"\n") + 1:
            yield _holding(chunk, end, words), True
            place.offset, size = place.offset + end, CHUNK_BYTES
        elif len(chunk) < size:
            if any(word in chunk for word in words):
                yield [chunk], False
            return
        elif size < MAX_LINE_BYTES:
            size *= 2
        else:
            # No line with usage is this long. Its end may be taken for a damaged line.
            place.offset += size


def _holding(chunk: bytes, end: int, words: Sequence[bytes]) -> list[bytes]:
    lines = {}
    for word in words:
        stop = 0
        while (found := chunk.find(word, stop, end)) >= 0:
            stop = chunk.find(b"\n", found)
            lines[stop] = chunk[chunk.rfind(b"\n", 0, found) + 1 : stop]
    return [lines[stop] for stop in sorted(lines)]


def _compressed_lines(file: BinaryIO, place: Place, words: Sequence[bytes]) -> _Batches:
    from garrison.vendors.reading.zstd import ZstdTail

    tail = ZstdTail(file.name, None)
    for line in tail.lines_from(file, place.offset):
        if not isinstance(line, bytes):
            # A damaged frame counts as one lost line.
            yield [b""], True
        elif any(word in line for word in words):
            yield [line], True
    if not tail.unfinished_line():
        place.offset = tail.frame_start


def _fingerprint(file: BinaryIO, offset: int) -> int:
    size = min(offset, _FINGERPRINT_BYTES)
    return zlib.crc32(os.pread(file.fileno(), size, offset - size))
