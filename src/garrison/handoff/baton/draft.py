"""The file itself, which belongs to its readers: they may edit it or write it from scratch.

A comment in it, the stamp, holds the snapshot and a digest of each section as it was written here. A rewrite replaces
a section only while it matches its digest; any other is kept under an "Earlier" heading.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated

import msgspec

from garrison.base.markdown import Document
from garrison.base.text import encodable, printable
from garrison.handoff.wording import gist, one_line

FACTS = "Recorded by Garrison"
_STAMP = re.compile(r"\s*<!-- garrison (\{.*\}) -->\s*")
UNSAID = "_Not stated._"
_ObjectId = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{40,64}\Z")]


class Stamp(msgspec.Struct, frozen=True):
    at: Annotated[datetime, msgspec.Meta(tz=True)]
    tree: _ObjectId
    commit: _ObjectId | None
    sections: tuple[str, ...]


class Draft:
    """The file while its sections are being replaced."""

    def __init__(self, document: Document) -> None:
        line, stamp = find_stamp(document)
        self.is_new = not document.text().strip()
        self.kept: list[str] = []
        self._document = Document(b"# Handoff\n") if self.is_new else document
        self._ours = set(stamp.sections if stamp else ())
        if line is None:
            self._document = self._document.extended(["<!-- garrison {} -->"])

    def put(self, title: str, body: Sequence[str]) -> None:
        found = [(level, start, end) for name, level, start, end in self._sections() if gist(name) == gist(title)]
        if found:
            level, start, end = found[0]
        else:
            facts = (start for name, _, start, _ in self._sections() if name == FACTS)
            level, start = 2, next(facts, self._stamp_line())
            end = start
        lines = [f"{'#' * level} {title}", "", *body, ""]
        old = self._document.lines[start + 1 : end]
        if _words(old) not in ("", _words(body)) and _digest(old) not in self._ours:
            self.kept.append(f"Earlier: {title}")
            lines, end = [*lines, f"{'#' * level} {self.kept[-1]}"], start + 1
        self._document = self._document.spliced(start, end, lines)
        self._ours.add(_digest(body))

    def stamped(self, at: datetime, tree: str, commit: str | None) -> bytes:
        present = {_digest(self._document.lines[start + 1 : end]) for _, _, start, end in self._sections()}
        stamp = msgspec.json.encode(Stamp(at, tree, commit, tuple(sorted(present & self._ours)))).decode()
        line = self._stamp_line()
        return self._document.spliced(line, line + 1, [f"<!-- garrison {stamp} -->"]).encoded()

    def unstated(self) -> tuple[str, ...]:
        lines = self._document.lines
        return tuple(name for name, _, start, end in self._sections() if _words(lines[start + 1 : end]) == UNSAID)

    def _sections(self) -> Iterator[tuple[str, int, int, int]]:
        """Each ends at the next heading of any level, or at the stamp."""
        sections = self._document.sections
        stamp, ends = self._stamp_line(), [*(section.start for section in sections), len(self._document.lines)][1:]
        for (title, level, start, _), end in zip(sections, ends, strict=True):
            yield title, level, start, stamp if start < stamp < end else end

    def _stamp_line(self) -> int:
        return find_stamp(self._document)[0] or 0


def find_stamp(document: Document) -> tuple[int | None, Stamp | None]:
    """Its line and what it says. A damaged one says nothing."""
    for line, text in reversed(list(enumerate(document.lines))):
        if match := _STAMP.fullmatch(text):
            try:
                return line, msgspec.json.decode(encodable(match[1]), type=Stamp)
            except (msgspec.DecodeError, RecursionError):
                return line, None
    return None, None


def _words(lines: Sequence[str]) -> str:
    return encodable(one_line(" ".join(lines)))


def _digest(lines: Sequence[str]) -> str:
    """The same after an editor has changed line ends or wrapping."""
    return hashlib.sha256(_words(lines).encode()).hexdigest()[:8]


def plain(texts: Sequence[str]) -> list[str]:
    """One line each, which can open no heading, fence or comment."""
    return [re.sub(r"^(?=[#<]|```|~~~)", r"\\", printable(line)) for text in texts if (line := one_line(text))]
