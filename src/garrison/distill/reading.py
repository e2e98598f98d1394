"""Reads a saved log back, a page at a time, in memory that does not grow with the log."""

import json
import re
from bisect import bisect
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.distill.engine.lines import Line, Transcoder, clip, omitted, visible, whole_characters
from garrison.distill.logs import SavedLog

_CHUNK_BYTES = 1 << 20
_MATCH_BYTES = 600


class Span(NamedTuple):
    first: int = 1
    last: int | None = None

    @classmethod
    def parse(cls, text: str) -> "Span":
        if found := re.fullmatch(r"\s*([0-9]{0,15})\s*(?:([:,-])\s*([0-9]{0,15}))?\s*", text):
            first, separator, last = found.groups()
            end = last if separator else first
            span = cls(int(first or 1), int(end) if end else None)
            if span.first >= 1 and (span.last is None or span.last >= span.first):
                return span
        raise UserError(f"{text!r} is not a range of lines.", hint="Write 120:180, 120: or :50. Lines count from 1.")

    def __str__(self) -> str:
        return f"{self.first}:{self.last or ''}"


class LogPage(NamedTuple):
    id: str
    lines: list[Line]
    # The range that did not fit.
    rest: Span | None


def as_text(page: LogPage, *, numbered: bool = False) -> bytes:
    lines = [f"{line.number}:{line.text}" if numbered else line.text for line in page.lines]
    if page.rest:
        lines.append(f"[garrison] There is more. Go on with --lines {page.rest}")
    return "".join(f"{line}\n" for line in lines).encode()


def as_json(page: LogPage) -> bytes:
    fields = {"id": page.id, "lines": [line._asdict() for line in page.lines], "more": page.rest and str(page.rest)}
    return f"{json.dumps(fields)}\n".encode()


def read_page(
    log: SavedLog,
    span: Span,
    render: Callable[[LogPage], bytes],
    max_bytes: int,
    pattern: re.Pattern[str] | None = None,
    context: int = 0,
) -> bytes:
    """As many lines as `render` can show in `max_bytes`."""
    pieces = (Line(number, visible(piece.removesuffix(b"\n"))) for number, piece in _pieces(log, span, Transcoder()))
    lines: list[Line] = []
    size = 0
    for line in _matches(pieces, pattern, context) if pattern else _joined(pieces, max_bytes):
        lines.append(line)
        size += len(line.text.encode()) + 1
        if size > max_bytes and len(lines) > 1:
            break

    def showing(shown: list[Line]) -> bytes:
        rest = span._replace(first=lines[len(shown)].number) if len(shown) < len(lines) else None
        return render(LogPage(log.id, shown, rest))

    if len(whole := showing(lines)) <= max_bytes:
        return whole
    if count := bisect(range(1, len(lines)), max_bytes, key=lambda count: len(showing(lines[:count]))):
        return showing(lines[:count])
    for width in (max_bytes * 3 // 4, max_bytes // 4, max_bytes // 16):
        shortened = showing([line._replace(text=clip(line.text, max(4, width))) for line in lines[:1]])
        if len(shortened) <= max_bytes:
            return shortened
    raise UserError(f"Not one line fits in {max_bytes} bytes.", hint="Raise --max-bytes.")


def read_raw(log: SavedLog, span: Span) -> Iterator[bytes]:
    """The very bytes that were written."""
    return (piece for _, piece in _pieces(log, span, bytes))


def _pieces(log: SavedLog, span: Span, transcode: Callable[[bytes], bytes]) -> Iterator[tuple[int, bytes]]:
    """The lines of a span with their ends. One that is too long to hold comes in several pieces."""
    number, held = 1, b""
    for chunk in map(transcode, _chunks(log)):
        *whole, held = (held + chunk).split(b"\n")
        skipped = max(0, span.first - number)
        for at, line in enumerate(whole[skipped:], number + skipped):
            if span.last is not None and at > span.last:
                return
            yield at, line + b"\n"
        number += len(whole)
        if span.last is not None and number > span.last:
            return
        if len(held) > _CHUNK_BYTES:
            if number >= span.first:
                yield number, held
            held = b""
    if held and number >= span.first:
        yield number, held
    elif span.first >= number + bool(held) and span.first > 1:
        count = number - 1 + bool(held)
        raise UserError(f"Log {log.id} ends at line {count}.", hint=f"Ask for lines up to there, such as :{count}.")


def _chunks(log: SavedLog) -> Iterator[bytes]:
    try:
        with log.path.open("rb") as file:
            yield from iter(partial(file.read, _CHUNK_BYTES), b"")
    except OSError as error:
        raise UserError(f"{log.path} cannot be read: {error.strerror}.", hint="Check its permissions.") from error


def _joined(pieces: Iterable[Line], max_bytes: int) -> Iterator[Line]:
    """Each line once. Of one that came in pieces, only the start can be shown."""
    for number, same in groupby(pieces, key=lambda piece: piece.number):
        texts = (piece.text for piece in same)
        text = next(texts)
        if rest := sum(len(more.encode()) for more in texts):
            start = whole_characters(text.encode()[: max_bytes // 2])
            text = start + omitted(rest + len(text.encode()) - len(start.encode()))
        yield Line(number, text)


def _matches(lines: Iterable[Line], pattern: re.Pattern[str], context: int) -> Iterator[Line]:
    before: deque[Line] = deque(maxlen=context)
    owed = 0
    for line in lines:
        if pattern.search(line.text):
            yield from before
            before.clear()
            owed = context + 1
        if owed:
            owed -= 1
            yield line._replace(text=clip(line.text, _MATCH_BYTES, pattern))
        elif context:
            before.append(line._replace(text=clip(line.text, _MATCH_BYTES)))
