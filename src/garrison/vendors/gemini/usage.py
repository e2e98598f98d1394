"""Gemini CLI's API calls. A reply is written up to three times under one id, and a rewind does not refund it."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct, field

from garrison.vendors.accounting import UNIQUE_ID_CHARS, Accountant, Model, Reading, Source, Thread, files
from garrison.vendors.contract import Site, UnknownFormatError
from garrison.vendors.gemini.roots import root_of
from garrison.vendors.reading.decoding import Count, Moment, Name, read_document
from garrison.vendors.reading.sifting import Place, Sieve, opened, resume, sift

_SIEVE = Sieve((b'"tokens"', b'"sessionId"'))
_CHATS = ("session-*.jsonl", "session-*.json", "*/*.jsonl", "*/*.json")


class _Tokens(Struct):
    """`cached` is part of `input`. The others are apart from each other."""

    input: Count | None = None
    output: Count | None = None
    cached: Count | None = None
    thoughts: Count | None = None
    tool: Count | None = None


class _Record(Struct, rename="camel"):
    """A header, a message, an update, or an old version's whole document."""

    session_id: Name | None = None
    id: Name | None = None
    timestamp: Moment | None = None
    model: Name | None = None
    tokens: _Tokens | None = None
    messages: "list[_Record]" = []
    update: "_Record | None" = field(default=None, name="$set")


class _Place(Place, omit_defaults=True):
    session: str | None = None


_decode = msgspec.json.Decoder(_Record).decode


def _sources(site: Site) -> Iterable[Source]:
    return files("gemini", site.path / "tmp", *(f"*/chats/{name}" for name in _CHATS))


def _read(source: Source, cursor: bytes) -> Reading:
    reading, path = Reading(), Path(source.path)
    # A subagent's file lies in a folder named after its parent.
    parent = None if path.parent.name == "chats" else path.parent.name
    cwd = root_of(path.parents[2 if parent else 1])

    def take(record: _Record) -> None:
        place.session = session = place.session or record.session_id
        for inner in (*record.messages, *([record.update] if record.update else [])):
            take(inner)
        if record.id and record.timestamp and (tokens := record.tokens):
            session, prompt = session or path.stem, tokens.input or 0
            cached = min(tokens.cached or 0, prompt)
            reading.add(
                Thread(parent, session, cwd) if parent else Thread(session, "", cwd),
                Model(record.model or "unknown", "google"),
                f"gemini {record.id if len(record.id) >= UNIQUE_ID_CHARS else (session, record.id)}",
                record.timestamp.timestamp(),
                fresh=prompt - cached + (tokens.tool or 0),
                output=(tokens.output or 0) + (tokens.thoughts or 0),
                cache_read=cached,
                context=prompt,
            )

    if path.suffix == ".json":
        place, document = _Place(), read_document(path, _Record)
        if document is None:
            raise UnknownFormatError("it is half-written, damaged or over 32 MB")
        take(document)
        return reading
    with opened(source.path) as file:
        place = resume(file, cursor, _Place)
        reading.bad_lines = sift(file, place, _SIEVE, lambda line: take(_decode(line)))
    reading.cursor = msgspec.json.encode(place)
    return reading


ACCOUNTANT = Accountant(_sources, _read)
