"""Typed decoding of vendors' JSON. A reader declares the fields that it wants; the rest is never built."""

import json
import os
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from garrison.base.text import encodable

MAX_DOCUMENT_BYTES = 32 << 20

T = TypeVar("T")

Moment = Annotated[datetime, msgspec.Meta(tz=True)]
# Up to the year 2096, which keeps arithmetic on it from overflowing.
EpochMs = Annotated[float, msgspec.Meta(ge=0, le=4e12)]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**40)]
Name = Annotated[str, msgspec.Meta(max_length=4096)]
Pid = Annotated[int, msgspec.Meta(ge=1, le=2**31 - 1)]
NULL = msgspec.Raw(b"null")
BAD_DATA = (msgspec.DecodeError, ValueError, RecursionError)


def from_epoch_ms(milliseconds: float) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)


def decode(data: bytes | msgspec.Raw | str, shape: type[T]) -> T:
    return msgspec.json.decode(data, type=shape)


def decode_if(data: bytes | msgspec.Raw | str, shape: type[T]) -> T | None:
    """For parts whose shape varies with the tool, where another shape is no fault."""
    try:
        return decode(data, shape)
    except BAD_DATA:
        return None


def repaired(data: bytes) -> bytes:
    """The same JSON without what msgspec refuses: bad UTF-8, lone surrogates, a BOM, a crash's NULs."""
    value = json.loads(data.strip(b"\0").decode("utf-8-sig", "replace"), strict=False)
    return encodable(json.dumps(value, ensure_ascii=False)).encode()


def feed(consume: Callable[[bytes], None], data: bytes) -> bool:
    """Hand over one record, mended if need be. False if it was damaged, whether or not it was lost."""
    try:
        if not data.isascii():
            data.decode()
        consume(data)
    except msgspec.ValidationError:
        return False
    except BAD_DATA:
        try:
            consume(repaired(data))
        except BAD_DATA:
            return False
        return False
    return True


def read_document(path: Path | str, shape: type[T]) -> T | None:
    """A small JSON file, or None if it is missing, oversized, half-written or of another shape."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > MAX_DOCUMENT_BYTES:
            return None
        data = Path(path).read_bytes()
        return decode_if(data, shape) or decode(repaired(data), shape)
    except (OSError, *BAD_DATA):
        return None
