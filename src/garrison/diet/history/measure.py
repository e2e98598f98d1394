"""The size of one version of a document.

A long history holds hundreds of megabytes of versions, so every count is a scan in C: nothing is decoded or split, and
headings are found by a pattern instead of by the Markdown parser.
"""

import codecs
import re
from typing import NamedTuple

BYTES_PER_TOKEN = 4

# As far as git looks for a NUL, to call a file binary.
_SNIFFED_BYTES = 8000
_SPACE_OR_NOT = bytes(ord(" " if bytes([byte]).isspace() else "x") for byte in range(256))
_FRONT_MATTER = re.compile(rb"---[ \t\r]*\n(?=[\w#-])(?:.*\n)*?---[ \t\r]*$", re.MULTILINE)
# Fences and comments are matched only to be stepped over.
_HEADING = re.compile(
    rb"""
    \n[ ]{0,3}+(?:
        (?P<heading>\#{1,6}+)(?![^ \t\r\n])
      | (?P<item>[-*+][ ]|\d{1,9}[.)][ ])?(?P<fence>```++(?!.*`)|~~~++).*+
        (?:\n.*+)*?
        (?:\n(?(item)[ ]*|[ ]{0,3})(?P=fence)(?:(?<=`)`*|(?<=~)~*)[ \t\r]*$|\Z)
      | <!(?=--)(?s:.*?)(?:-->|\Z)
    )
    """,
    re.VERBOSE | re.MULTILINE,
)


class Size(NamedTuple):
    raw_bytes: int
    lines: int
    words: int
    est_tokens: int
    headings: int


def measure(data: bytes) -> Size | None:
    """None for a binary file."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace").encode()
    else:
        text = data.removeprefix(codecs.BOM_UTF8)
    if b"\0" in text[:_SNIFFED_BYTES]:
        return None
    lines = text.count(b"\n") + (text[-1:] not in (b"", b"\n"))
    words = (b" " + text).translate(_SPACE_OR_NOT).count(b" x")
    return Size(len(data), lines, words, len(data) // BYTES_PER_TOKEN, _headings(text))


def _headings(text: bytes) -> int:
    # A `#` in a skill's front matter starts a YAML comment.
    front = _FRONT_MATTER.match(text)
    return sum(1 for heading, _, _ in _HEADING.findall(text[front.end() :] if front else b"\n" + text) if heading)
