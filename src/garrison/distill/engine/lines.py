"""Bytes as a program wrote them, turned into the lines that a person would have seen."""

import codecs
import re
from typing import NamedTuple

from garrison.distill.engine.vocabulary import FAILURE_WORD

# No line is examined at more than this length.
MAX_LINE_BYTES = 1_500

# These move to the start of the line or wipe it, as a carriage return does.
_REWRITE = re.compile(r"\x1b\[(?:[01]?G|[12]K|\d{3,}D)")
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b]*+(?:\x07|\x1b\\)|[ -/]*+[0-Z\\^-~])")
_RUBBED_OUT = re.compile(r"[^\x08]\x08")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff]")
_MAX_RUBBINGS = 100
_MAX_RESCUED = 5


class Line(NamedTuple):
    # From 1, by line feeds, as `garrison log --lines` counts.
    number: int
    text: str


class Transcoder:
    """Passes bytes on as they are, unless they are UTF-16, as PowerShell saves a log."""

    def __init__(self) -> None:
        self._decoder: codecs.IncrementalDecoder | None = None
        self._started = False

    def __call__(self, data: bytes) -> bytes:
        if not self._started and data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            self._decoder = codecs.getincrementaldecoder("utf-16")("replace")
        self._started = True
        return self._decoder.decode(data).encode() if self._decoder else data


def visible(raw: bytes) -> str:
    """One line without its colour and overwritten progress. An overwritten failure is no progress, and stays."""
    text = raw.decode("utf-8", "replace")
    if not _CONTROL.search(text):
        return text
    drafts = [draft for draft in _ESCAPE.sub("", _REWRITE.sub("\r", text)).split("\r") if draft.strip()]
    if len(drafts) > 1:
        # A progress bar that counts failures has the word in every draft, and says it best in the last.
        last = _without_numbers(drafts[-1])
        failures = {_without_numbers(draft): draft for draft in drafts[:-1] if FAILURE_WORD.search(draft)}
        failures.pop(last, None)
        drafts = [*list(failures.values())[:_MAX_RESCUED], drafts[-1]]
    text = " ".join(drafts)
    for _ in range(_MAX_RUBBINGS if "\b" in text else 0):
        text = _RUBBED_OUT.sub("", text)
    return _CONTROL.sub("", text)


def _without_numbers(draft: str) -> str:
    return re.sub(r"[\W\d]+", "", draft)


def clip(text: str, max_bytes: int, focus: re.Pattern[str] = FAILURE_WORD) -> str:
    """Shorten a line to about `max_bytes`: its two ends, and what `focus` first finds between them."""
    data = text.encode()
    if len(data) <= max_bytes:
        return text
    quarter = max_bytes // 4
    spans = [(0, 2 * quarter), (len(data) - quarter, len(data))]
    if found := focus.search(text, len(whole_characters(data[:quarter]))):
        at = len(text[: found.start()].encode())
        spans = [(0, quarter), (max(0, at - quarter // 2), at + 3 * quarter // 2), spans[-1]]
    parts, done = [], 0
    for start, end in sorted(spans):
        start, end = _boundary(data, max(start, done)), _boundary(data, min(end, len(data)))
        if end > start:
            parts += [omitted(start - done)] * (start > done) + [data[start:end].decode()]
            done = end
    return "".join(parts)


def omitted(count: int) -> str:
    return f" [... {count} bytes] "


def whole_characters(data: bytes) -> str:
    """UTF-8 that was cut anywhere, without the pieces of a character at its ends."""
    return data.decode("utf-8", "ignore")


def _boundary(data: bytes, at: int) -> int:
    while at < len(data) and data[at] & 0xC0 == 0x80:
        at -= 1
    return at
