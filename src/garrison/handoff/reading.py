"""Briefs and reports as they are handed in: as text, as mappings or as values. All meet the same schema and limits."""

import json
import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, BinaryIO, TypeVar

import msgspec

from garrison.base.errors import UserError
from garrison.base.syntax import parse_toml
from garrison.base.text import decode_saved, encodable, schema_problem
from garrison.handoff.model import Brief, Finding, Location, Report, StatedTest

MAX_BYTES = 1_000_000

T = TypeVar("T", Brief, Report)
_FIELDS = {
    Brief: Brief.__struct_fields__,
    Report: tuple(field for kind in (Report, Finding, Location, StatedTest) for field in kind.__struct_fields__),
}
_SHAPES = {
    Brief: "A brief has agent, task, scope (a list of paths) and output_format, and may have inputs, decisions, "
    "must_not, tools (lists of text), max_turns and writes.",
    Report: "A report has status (complete, partial or failed) and summary, and may have chain_notes, claims "
    "{question: answer}, confidence (low, medium or high), findings [{observation, location {path, line, quote}, "
    "consequence, unresolved}], tests [{command, passed}] and context_fraction (0 to 1).",
}


def read_text(file: BinaryIO, name: str, max_bytes: int = MAX_BYTES, *, torn_ok: bool = False) -> str:
    """All of a file or a pipe, however it was saved. With `torn_ok`, broken characters are replaced, not refused."""
    data = file.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise too_large(name, max_bytes)
    try:
        return decode_saved(data)
    except UnicodeDecodeError as error:
        if torn_ok:
            return data.decode(errors="replace")
        raise UserError(f"{name} is not UTF-8 text.", hint="Save it as UTF-8.") from error


def parse_brief(text: str, name: str = "The brief") -> Brief:
    """A brief from TOML."""
    try:
        fields = parse_toml(text)
    except ValueError as error:
        raise UserError(f"{name} is not valid TOML: {error}.", hint="Fix that line.") from error
    return checked(fields, Brief, name)


def parse_report(text: str, name: str = "The report") -> Report:
    """A report from JSON."""
    try:
        fields = json.loads(text, object_pairs_hook=_object, parse_constant=_no_constant)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{name} is not valid JSON: {error}.", hint="Fix that, then submit it again.") from error
    return checked(fields, Report, name)


def checked(given: T | Mapping[str, Any], kind: type[T], name: str) -> T:
    """Values are checked too, since making one checks nothing."""
    try:
        text = json.dumps(msgspec.to_builtins(given), ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        # Half of an emoji, which an agent's cut-off output can end in, is no reason to lose a report.
        data = encodable(text).encode()
        if len(data) > MAX_BYTES:
            raise too_large(name, MAX_BYTES)
        # Not strict, so that a line given as "12" is line 12.
        return msgspec.json.decode(data, type=kind, strict=False)
    except (TypeError, ValueError, RecursionError, msgspec.DecodeError) as error:
        problem = schema_problem(error)
        unknown = re.search(r"unknown field `(.*?)`", problem)
        close = get_close_matches(unknown[1], _FIELDS[kind], n=1) if unknown else []
        hint = f"Did you mean `{close[0]}`?" if close and unknown and close[0] != unknown[1] else _SHAPES[kind]
        raise UserError(f"{name} does not fit its schema: {problem}.", hint=hint) from error


def too_large(name: str, max_bytes: int) -> UserError:
    return UserError(
        f"{name} is over the limit of {max_bytes:,} bytes.",
        hint="Store the bulk in parts with `garrison artifact put`, and pass their ids.",
    )


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A null is a field left out. Of two equal keys, JSON would keep the last and lose the other without a word."""
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"the key {key[:100]!r} comes twice")
        fields[key] = value
    return {key: value for key, value in fields.items() if value is not None}


def _no_constant(name: str) -> None:
    raise ValueError(f"{name} is no JSON value")
