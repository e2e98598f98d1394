"""Claude Code's API calls.

A reply is a row for each of its blocks, whose output count grows while it streams. A fork, a resumed session and a
side question copy rows, and keep the message's id.
"""

import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from garrison.vendors.accounting import UNIQUE_ID_CHARS, Accountant, Model, Reading, Source, Thread, files
from garrison.vendors.contract import Site
from garrison.vendors.reading.decoding import Count, Moment, Name
from garrison.vendors.reading.sifting import Place, Sieve, opened, resume, sift

# A row whose first inner object is a user's message or a tool's result.
_SIEVE = Sieve(
    (b'"output_tokens"',), re.compile(rb'\{[^{]{0,500}+(?:(?<="message":)\{"role":"user"|(?<="toolUseResult":))')
)


class _CacheCreation(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = None


class _Usage(Struct, gc=False):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_creation: _CacheCreation | None = None
    speed: Name | None = None
    # The requests of one reply. The counts above are the sum of those of its own model.
    iterations: "list[_Usage] | None" = None
    type: str | None = None
    model: Name | None = None

    def prompt(self) -> tuple[int, int, int]:
        return self.input_tokens or 0, self.cache_read_input_tokens or 0, self.cache_creation_input_tokens or 0


class _Message(Struct, gc=False):
    id: Name | None = None
    model: Name | None = None
    usage: _Usage | None = None


class _Origin(Struct, rename="camel", gc=False):
    session_id: Name | None = None


class _Row(Struct, rename="camel", gc=False):
    type: str = ""
    message: _Message | None = None
    timestamp: Moment | None = None
    uuid: Name | None = None
    request_id: Name | None = None
    session_id: Name | None = None
    request_session_id: Name | None = None
    forked_from: _Origin | None = None
    agent_id: Name | None = None
    is_sidechain: bool = False
    cwd: Name | None = None


class _Place(Place, omit_defaults=True):
    # Later rows follow `cd`.
    cwd: str | None = None


_decode = msgspec.json.Decoder(_Row).decode


def _sources(site: Site) -> Iterable[Source]:
    projects = site.path / "projects"
    yield from files("claude", projects, "*/*.jsonl")
    yield from files("claude", projects, "*/*/subagents/*.jsonl", "*/*/subagents/workflows/*/*.jsonl")


def _read(source: Source, cursor: bytes) -> Reading:
    # By identity: its first row and its time, and its fullest usage.
    replies: dict[str, tuple[_Row, datetime, _Usage]] = {}

    def consume(line: bytes) -> None:
        row = _decode(line)
        if row.type == "assistant" and row.timestamp and (message := row.message) and (usage := message.usage):
            identity = message.id or row.request_id or row.uuid or str(row.timestamp)
            if len(identity) < UNIQUE_ID_CHARS:
                identity = f"{identity} {usage.prompt()}"
            if (known := replies.get(identity)) is None:
                replies[identity] = row, row.timestamp, usage
            elif (usage.output_tokens or 0) >= (known[2].output_tokens or 0):
                replies[identity] = known[0], known[1], usage

    reading, stem = Reading(), Path(source.path).stem
    with opened(source.path) as file:
        place = resume(file, cursor, _Place)
        reading.bad_lines = sift(file, place, _SIEVE, consume)
    for identity, (row, at, usage) in replies.items():
        place.cwd = place.cwd or row.cwd
        session = row.request_session_id or (row.forked_from and row.forked_from.session_id) or row.session_id or stem
        thread = Thread(session, (row.agent_id or stem) if row.is_sidechain else "", place.cwd)
        context = None
        for number, each in enumerate(usage.iterations or ()):
            if each.type == "message":
                context = sum(each.prompt())
            elif each.type == "advisor_message":
                _add(reading, thread, each.model, f"{identity} {number}", at, each, 0)
        _add(reading, thread, row.message.model if row.message else None, identity, at, usage, context)
    reading.cursor = msgspec.json.encode(place)
    return reading


def _add(
    reading: Reading, thread: Thread, model: str | None, identity: str, at: datetime, usage: _Usage, context: int | None
) -> None:
    fresh, cache_read, cache_write = usage.prompt()
    reading.add(
        thread,
        Model(model or "unknown", "anthropic", 0, "fast" if usage.speed == "fast" else ""),
        f"claude {identity}",
        at.timestamp(),
        fresh=fresh,
        output=usage.output_tokens or 0,
        cache_read=cache_read,
        cache_write=cache_write,
        long_write=(usage.cache_creation and usage.cache_creation.ephemeral_1h_input_tokens) or 0,
        context=context,
    )


ACCOUNTANT = Accountant(_sources, _read)
