"""The size of one version of a document.

A long history holds a hundred megabytes of versions, and git unpacks them faster than Python can count their words. But
a version is mostly the sections of the one before it. So each is cut at its subheadings, and a piece that has been seen
before is not scanned again. Headings are found by a pattern, since the Markdown parser is far too slow.
"""

import codecs
import re
from typing import NamedTuple

BYTES_PER_TOKEN = 4

# As far as git looks for a NUL, to call a file binary.
_SNIFFED_BYTES = 8000
_MAX_REMEMBERED_BYTES = 16 << 20
# One `#` would also cut at the comments in fenced scripts.
_CUT = b"\n##"
_SPACE_OR_NOT = bytes(ord(" " if bytes([byte]).isspace() else "x") for byte in range(256))
# A `#` in a fence, a comment or a skill's front matter is no heading, so those are matched to be stepped over.
_BLOCK = re.compile(
    rb"""
    \n[ ]{0,3}+(?:
        (?P<heading>\#{1,6}+)(?![^ \t\r\n])
      | (?P<item>[-*+][ ]|\d{1,9}[.)][ ])?(?P<fence>```++(?!.*`)|~~~++).*+
        (?:\n.*+)*?
        (?:\n(?(item)[ ]*|[ ]{0,3})(?P=fence)(?:(?<=`)`*|(?<=~)~*)[ \t\r]*$|(?P<open_fence>\Z))
      | (?<=\A\n)---[ \t\r]*(?=\n[\w-]+:)(?:\n.*+)*?(?:\n---[ \t\r]*$|(?P<open_front>\Z))
      | <!(?=--)(?s:.*?)(?:-->|(?P<open_comment>\Z))
    )
    """,
    re.VERBOSE | re.MULTILINE,
)

# Line ends, words, headings, and whether it ends inside a fence or comment.
_Counts = tuple[int, int, int, bool]


class Size(NamedTuple):
    raw_bytes: int
    lines: int
    words: int
    est_tokens: int
    headings: int


class Meter:
    def __init__(self) -> None:
        self._pieces = _Pieces()

    def measure(self, data: bytes) -> Size | None:
        """None for a binary file."""
        text = b"\n" + _as_utf8(data)
        if b"\0" in text[:_SNIFFED_BYTES]:
            return None
        first, *pieces = text.split(_CUT)
        counts = zip(_scan(first), *map(self._pieces.__getitem__, pieces), strict=True)
        line_ends, words, headings, unclosed = map(sum, counts)
        if unclosed:
            # Some cut was at no heading.
            line_ends, words, headings, _ = _scan(text)
        # Each line was counted by the line end before it.
        return Size(len(data), line_ends - text.endswith(b"\n"), words, len(data) // BYTES_PER_TOKEN, headings)


class _Pieces(dict[bytes, _Counts]):
    """The counts of what followed a cut."""

    _held_bytes = 0

    def __missing__(self, piece: bytes) -> _Counts:
        if self._held_bytes > _MAX_REMEMBERED_BYTES:
            self.clear()
            self._held_bytes = 0
        self._held_bytes += len(piece)
        counts = self[piece] = _scan(_CUT + piece)
        return counts


def _scan(text: bytes) -> _Counts:
    """Of a text that starts with a line end."""
    kinds = [block.lastgroup for block in _BLOCK.finditer(text)]
    unclosed = not {"open_front", "open_fence", "open_comment"}.isdisjoint(kinds)
    return text.count(b"\n"), text.translate(_SPACE_OR_NOT).count(b" x"), kinds.count("heading"), unclosed


def _as_utf8(data: bytes) -> bytes:
    """Older encodings are left as they are: they share with UTF-8 every character that is counted."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)
