"""What crosses the link, as lines of JSON.

A stream opens with `garrison-stream {Hello}`; whatever comes before that is the login's. Each line after it is
`["Kind", {fields}]`: an observation, a `Tick` that closes a poll, or the `Answer` to an `Ask`.

New kinds and new fields with defaults keep the protocol's number, since a reader skips what it does not know. Renaming
or removing either needs a new number. The greeting never changes, so any two versions can tell each other apart.
"""

from dataclasses import dataclass, fields, is_dataclass, replace
from datetime import datetime, timedelta
from functools import cache
from typing import Any, TypeVar

import msgspec

from garrison.world import observations
from garrison.world.background import OrphanSeen
from garrison.world.observations import Observation

PROTOCOL = 1
GREETING = b"garrison-stream "
MAX_LINE_BYTES = 8_000_000
HEARTBEAT_S = 2.0

T = TypeVar("T")


@dataclass(frozen=True)
class Hello:
    protocol: int
    version: str
    now: datetime


@dataclass(frozen=True)
class Tick:
    """All up to here is one whole reading. `lines` counts those since the last tick, so that a loss is noticed."""

    now: datetime
    lines: int


@dataclass(frozen=True)
class Ask:
    id: int
    wish: Any


@dataclass(frozen=True)
class Answer:
    id: int
    result: Any = None
    # Why it was refused, and the next step.
    refusal: tuple[str, str] | None = None


Message = Observation | Tick | Answer | Ask

KINDS: dict[str, type] = {
    kind.__name__: kind
    for kind in (*vars(observations).values(), OrphanSeen, Tick, Answer, Ask)
    if isinstance(kind, type) and issubclass(kind, Message)
}
_FRAME = msgspec.json.Decoder(tuple[str, msgspec.Raw])
_UNREADABLE = (ValueError, OverflowError, RecursionError)


class NoiseError(Exception):
    """The line is not one of Garrison's, or was damaged on the way."""


class UnknownMessageError(Exception):
    """The line is framed like ours, but is of a kind or has values that this version does not know."""


def greeting(hello: Hello) -> bytes:
    # A banner need not end its last line.
    return b"\n" + GREETING + msgspec.json.encode(hello) + b"\n"


def read_greeting(line: bytes) -> Hello | None:
    if not line.startswith(GREETING):
        return None
    try:
        return shifted(msgspec.json.decode(line.removeprefix(GREETING), type=Hello), timedelta())
    except _UNREADABLE:
        return None


def encode(message: Message) -> bytes:
    return msgspec.json.encode((type(message).__name__, message)) + b"\n"


def decode(line: bytes, shift: timedelta = timedelta()) -> Message:
    """Only declared fields are read, so the privacy boundary holds whatever the other end sends."""
    try:
        kind, body = _FRAME.decode(line)
    except _UNREADABLE as error:
        raise NoiseError from error
    try:
        message: Message = shifted(_decoder(kind).decode(body), shift)
    except (KeyError, *_UNREADABLE) as error:
        raise UnknownMessageError from error
    return message


def shifted(value: T, by: timedelta) -> T:
    """With every time in it moved. One that has no offset is a ValueError, since it compares with no other."""
    moved: Any = value
    if isinstance(value, datetime):
        if value.tzinfo is None:
            raise ValueError("a time without an offset")
        moved = value + by
    elif isinstance(value, tuple):
        moved = getattr(value, "_make", tuple)(shifted(item, by) for item in value)
    elif is_dataclass(value) and not isinstance(value, type):
        moved = replace(value, **{field.name: shifted(getattr(value, field.name), by) for field in fields(value)})
    result: T = moved
    return result


@cache
def _decoder(kind: str) -> "msgspec.json.Decoder[Any]":
    return msgspec.json.Decoder(KINDS[kind])
