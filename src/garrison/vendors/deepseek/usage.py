"""DeepSeek Harness's API calls: each reply, and each compaction's summary."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from garrison.vendors.accounting import (
    UNIQUE_ID_CHARS,
    UNKNOWN_MODEL,
    Accountant,
    Model,
    Reading,
    Source,
    Thread,
    files,
)
from garrison.vendors.contract import Site, UnknownFormatError
from garrison.vendors.deepseek.transcript import FORMAT_VERSION
from garrison.vendors.reading.decoding import NULL, Count, EpochMs, Name, decode
from garrison.vendors.reading.sifting import Place, Sieve, opened, resume, sift

_CALLS = ("assistant/message", "compaction/summary")
_SIEVE = Sieve((b'"usage"', b'"request/context"', b'"session"', b'"session/end-seed"'))


class _Usage(Struct, rename="camel"):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_tokens: Count = 0
    cache_write_tokens: Count = 0


class _Message(Struct):
    id: Name = ""


class _Data(Struct, rename="camel"):
    usage: _Usage | None = None
    message: _Message | None = None
    compaction_id: Name = ""
    provider: Name = ""
    model: Name | None = None
    context_window: Count | None = None


class _Line(Struct, rename="camel"):
    type: str
    seq: Count | None = None
    time: EpochMs | None = None
    data: Raw = NULL
    # Of the header.
    version: int | None = None
    id: Name = ""
    cwd: Name | None = None
    parent_session: Name | None = None
    origin: str | None = None
    is_seeded: bool = False


class _Place(Place, omit_defaults=True):
    thread: Thread | None = None
    model: Model = UNKNOWN_MODEL
    # A fork starts with its parent's events.
    seeding: bool = False


def _sources(site: Site) -> Iterable[Source]:
    return files("deepseek", site.path / "sessions", "*/*/session*.jsonl.zstd", "*/*/session*.jsonl")


def _read(source: Source, cursor: bytes) -> Reading:
    reading, name = Reading(), Path(source.path).parent.name

    def consume(data: bytes) -> None:
        line = decode(data, _Line)
        if line.type == "session":
            if line.version != FORMAT_VERSION:
                raise UnknownFormatError(f"it is in format version {line.version}, and Garrison reads {FORMAT_VERSION}")
            parent, id = line.parent_session if line.origin == "subagent" else None, line.id or name
            place.thread = Thread(parent, id, line.cwd) if parent else Thread(id, "", line.cwd)
            place.seeding = line.is_seeded
        elif line.type == "session/end-seed":
            place.seeding = False
        elif line.type == "request/context":
            place.model = _model(decode(line.data, _Data)) or place.model
        elif line.type in _CALLS and line.time is not None and not place.seeding:
            event = decode(line.data, _Data)
            id, usage = event.message.id if event.message else event.compaction_id, event.usage or _Usage()
            reading.add(
                place.thread or Thread(name, "", None),
                _model(event) or place.model,
                f"deepseek {id if len(id) >= UNIQUE_ID_CHARS else (name, line.seq, line.time)}",
                line.time / 1000,
                fresh=usage.input_tokens,
                output=usage.output_tokens,
                cache_read=usage.cache_read_tokens,
                cache_write=usage.cache_write_tokens,
            )

    with opened(source.path) as file:
        place = resume(file, cursor, _Place)
        reading.bad_lines = sift(file, place, _SIEVE, consume)
    reading.cursor = msgspec.json.encode(place)
    return reading


def _model(event: _Data) -> Model | None:
    return Model(event.model, event.provider, event.context_window or 0) if event.model else None


ACCOUNTANT = Accountant(_sources, _read)
