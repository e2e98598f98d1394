"""Whether a SQLite write-ahead log holds a committed transaction, by the checks that SQLite itself makes."""

import struct
from pathlib import Path

_HEADER = struct.Struct(">4I8s2I")
_FRAME = struct.Struct(">2I8s2I")
_LITTLE_ENDIAN, _BIG_ENDIAN = 0x377F0682, 0x377F0683
_PAGE_SIZES = [1 << power for power in range(9, 17)]


def has_commit(path: Path) -> bool:
    with path.open("rb") as log:
        header = log.read(_HEADER.size).ljust(_HEADER.size, b"\0")
        magic, _, page_bytes, _, salt, *expected = _HEADER.unpack(header)
        order = ">" if magic == _BIG_ENDIAN else "<"
        sums = _checksum(header[:24], order, [0, 0])
        if magic not in (_LITTLE_ENDIAN, _BIG_ENDIAN) or page_bytes not in _PAGE_SIZES or sums != expected:
            return False
        while len(frame := log.read(_FRAME.size + page_bytes)) == _FRAME.size + page_bytes:
            page, pages_after_commit, frame_salt, *expected = _FRAME.unpack_from(frame)
            sums = _checksum(frame[:8] + frame[_FRAME.size :], order, sums)
            if not page or frame_salt != salt or sums != expected:
                return False
            if pages_after_commit:
                return True
    return False


def _checksum(data: bytes, order: str, sums: list[int]) -> list[int]:
    first, second = sums
    for even, odd in struct.iter_unpack(f"{order}2I", data):
        first = (first + even + second) & 0xFFFFFFFF
        second = (second + odd + first) & 0xFFFFFFFF
    return [first, second]
