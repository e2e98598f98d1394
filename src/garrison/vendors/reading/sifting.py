"""Go on through a log from where the last run stopped, and decode only the lines that hold one of some words.

Most of a transcript is tool output. Within a JSON string quotes are escaped, so such text never matches a quoted key.
"""

import os
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO, NamedTuple, TypeVar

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


class Sieve(NamedTuple):
    words: tuple[bytes, ...]
    # The start of a line that is known to hold no usage, which saves searching the rest of it.
    passed_over: re.Pattern[bytes] = re.compile(b"(?!)")


P = TypeVar("P", bound=Place)


def opened(path: str) -> BinaryIO:
    return open(path, "rb", buffering=CHUNK_BYTES)


def resume(file: BinaryIO, cursor: bytes, kind: type[P]) -> P:
    place = decode_if(cursor, kind)
    return place if place and place.fingerprint == _fingerprint(file, place.offset) else kind()


def sift(file: BinaryIO, place: Place, sieve: Sieve, consume: Callable[[bytes], None]) -> int:
    """Moves `place` on, and gives the number of lines that were lost. An unfinished last line is read again later."""
    lost, line, is_plain = 0, b"\n", not file.name.endswith(_COMPRESSED)
    file.seek(place.offset)
    passes, words = sieve.passed_over.match, sieve.words
    # A line over the limit comes in pieces, none of which is JSON.
    for line in iter(partial(file.readline, MAX_LINE_BYTES), b"") if is_plain else _unpacked(file, place, words[0]):
        for word in () if passes(line) else words:
            # Usage follows the text.
            if line.rfind(word) >= 0:
                try:
                    consume(line)
                except BAD_DATA:
                    lost += not _mended(line, consume) and line.endswith(b"\n")
                break
    if is_plain:
        place.offset = file.tell() - (0 if line.endswith(b"\n") else len(line))
    place.fingerprint = _fingerprint(file, place.offset)
    return lost


def _mended(line: bytes, consume: Callable[[bytes], None]) -> bool:
    try:
        consume(repaired(line))
    except BAD_DATA:
        return False
    return True


def _unpacked(file: BinaryIO, place: Place, word: bytes) -> Iterator[bytes]:
    from garrison.vendors.reading.zstd import ZstdTail

    tail = ZstdTail(file.name, None)
    # A damaged frame stands for one line that is wanted and is no record.
    yield from (
        (line if isinstance(line, bytes) else word + b":") + b"\n" for line in tail.lines_from(file, place.offset)
    )
    if not tail.unfinished_line():
        place.offset = tail.frame_start


def _fingerprint(file: BinaryIO, offset: int) -> int:
    size = min(offset, _FINGERPRINT_BYTES)
    return zlib.crc32(os.pread(file.fileno(), size, offset - size))
