"""Vibe's API calls.

Its journal has each call, but only for the last two turns or so. What the session's running total holds beyond the
calls that were seen is counted as one sum, with no context size.
"""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from garrison.vendors.accounting import Accountant, Model, Reading, Source, Thread, files
from garrison.vendors.contract import Site, UnknownFormatError
from garrison.vendors.reading.decoding import NULL, Count, EpochMs, Name, decode, decode_if, read_document
from garrison.vendors.reading.sifting import Place, Sieve, opened, sift
from garrison.vendors.vibe.store import session_root
from garrison.vendors.vibe.transcript import STORE_FORMAT, Current, RuntimeState, model_in

# Input, cache included; the cached part; output.
_Sums = tuple[int, int, int]


class _Usage(Struct):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    output_tokens: Count = 0


class _Total(_Usage, rename="camel"):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    output_tokens: Count = 0


class _Result(Struct):
    usage: _Usage | None = None


class _Command(Struct):
    type: str = ""
    result: Raw = NULL


class _Clock(Struct):
    time_unix_ms: EpochMs


class _Input(Struct):
    command: _Command
    determinism: _Clock


class _Payload(Struct):
    input: _Input


class _Record(Struct):
    type: str
    sequence: Count
    payload: Raw = NULL


class _Session(Struct, rename="camel"):
    updated_at: EpochMs
    parent_session_id: Name | None = None
    root_session_id: Name | None = None
    token_usage: _Total | None = None


class _Envelope(Struct):
    session: _Session


class _Snapshot(Struct):
    snapshot: _Envelope
    snapshot_sequence: Count = 0


class _Counted(Struct):
    """All up to this record of the journal is in the index, and adds up to `sums`."""

    sequence: int = 0
    sums: _Sums = (0, 0, 0)


def _sources(site: Site) -> Iterator[Source]:
    root, parts = session_root(site), dict[Path, list[Source]]()
    for file in files("vibe", root / "unified", "*/CURRENT", "*/journal/*.jsonl"):
        path = Path(file.path)
        parts.setdefault(path.parent if path.name == "CURRENT" else path.parents[1], []).append(file)
    for folder, found in parts.items():
        stamp = ",".join(each.stamp for each in found)
        # Named without its home: a sum cannot be told from its copy, as a call can.
        name = f"vibe {folder.name}"
        yield Source("vibe", name, str(folder), stamp, sum(each.size for each in found), found[-1].changed_at)
    yield from files("vibe", root, "*/messages.jsonl")


def _read(source: Source, cursor: bytes) -> Reading:
    folder, reading = Path(source.path), Reading()
    if folder.suffix == ".jsonl":
        raise UnknownFormatError("it was written by Vibe 2, and Garrison reads the format of Vibe 3")
    state, runtime = _snapshot(folder)
    session, metadata = state.snapshot.session, runtime.session_metadata
    is_subagent = session.parent_session_id and (runtime.identity is None or runtime.identity.kind == "subagent")
    root = (session.root_session_id or session.parent_session_id) if is_subagent else None
    thread = Thread(root, folder.name, metadata.cwd) if root else Thread(folder.name, "", metadata.cwd)
    name = model_in(folder / "meta.json") or metadata.active_model
    name = name or (root and model_in(folder.with_name(Path(root).name) / "meta.json"))
    model, counted = (
        Model(name or "unknown", "mistral", runtime.window() or 0),
        decode_if(cursor, _Counted) or _Counted(),
    )

    def count(mark: str, at_ms: float, sums: _Sums, context: int | None = None) -> None:
        prompt, cached, output = sums
        counts = {"fresh": max(0, prompt - cached), "cache_read": cached, "output": output}
        reading.add(thread, model, f"vibe {folder.name} {mark}", at_ms / 1000, context=context, **counts)
        counted.sums = counted.sums[0] + prompt, counted.sums[1] + cached, counted.sums[2] + output

    new = [call for call in _journal(folder, reading) if call[0] > counted.sequence]
    for sequence, at_ms, sums in (call for call in new if call[0] <= state.snapshot_sequence):
        count(str(sequence), at_ms, sums)
    if session.token_usage and counted.sequence <= state.snapshot_sequence:
        prompt, cached, output = (max(0, a - b) for a, b in zip(_sums(session.token_usage), counted.sums, strict=True))
        at_ms = min([session.updated_at, *(call[1] for call in new)])
        count(f"after {counted.sums}", at_ms, (prompt, min(cached, prompt), output), context=0)
    for sequence, at_ms, sums in (call for call in new if call[0] > state.snapshot_sequence):
        count(str(sequence), at_ms, sums)
    counted.sequence = max(counted.sequence, state.snapshot_sequence, *(call[0] for call in new))
    reading.cursor = msgspec.json.encode(counted)
    return reading


def _snapshot(folder: Path) -> tuple[_Snapshot, RuntimeState]:
    current = read_document(folder / "CURRENT", Current)
    if current and current.store_format != STORE_FORMAT:
        raise UnknownFormatError(f"its store format is not {STORE_FORMAT}")
    generation = folder / "generations" / Path(current.generation if current else "").name
    state = read_document(generation / "projection-state.json", _Snapshot)
    runtime = read_document(generation / "runtime-state.json", RuntimeState)
    if state is None or runtime is None:
        raise UnknownFormatError("its current snapshot is missing or unreadable")
    return state, runtime


def _journal(folder: Path, reading: Reading) -> list[tuple[int, float, _Sums]]:
    calls = []

    def consume(line: bytes) -> None:
        if (record := decode(line, _Record)).type == "core_input":
            given = decode(record.payload, _Payload).input
            if given.command.type == "completion_succeeded" and (usage := decode(given.command.result, _Result).usage):
                calls.append((record.sequence, given.determinism.time_unix_ms, _sums(usage)))

    for path in sorted(folder.glob("journal/*.jsonl")):
        with opened(str(path)) as file:
            reading.bad_lines += sift(file, Place(), Sieve((b'"completion_succeeded"',)), consume)
    return calls


def _sums(usage: _Usage) -> _Sums:
    return usage.input_tokens, usage.cached_input_tokens, usage.output_tokens


ACCOUNTANT = Accountant(_sources, _read)
