"""A change as a diff. Settings files hold secrets, so it shows nothing that stays as it was."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile

from garrison.guard.install.changes import Change
from garrison.guard.install.documents import encoding_of

_WORD = re.compile(r""""(?:[^"\\]|\\.)*+"|'[^']*+'|[^][{},:=\s]+""")
_HIDDEN = "\0"
_HIDDEN_RUN = re.compile(rf"{_HIDDEN}(?:[][{{}},:=\s]*+{_HIDDEN})*")


def diff(change: Change) -> list[str]:
    """Hunks without context. A line that only gains or loses a comma is left out."""
    old, new = _lines(change.old), _lines(change.new)
    left, right = ([_without_comma(line) for line in lines] for lines in (old, new))
    # Matching is slow, and Claude Code's file grows to megabytes.
    start = _alike(left, right)
    end = _alike(left[start:][::-1], right[start:][::-1])
    matcher = SequenceMatcher(None, left[start : len(left) - end], right[start : len(right) - end])
    shown = []
    for kind, *places in matcher.get_opcodes():
        a, b, c, d = (place + start for place in places)
        if kind != "equal":
            shown += [f"@@ -{a + (b > a)},{b - a} +{c + (d > c)},{d - c} @@", *_hunk(old[a:b], new[c:d])]
    return shown


def _alike(left: list[str], right: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, left, right)))


def _hunk(old: list[str], new: list[str]) -> Iterator[str]:
    before, after = (Counter(_WORD.findall("\n".join(lines))) for lines in (old, new))
    for sign, lines in (("-", old), ("+", new)):
        for line in lines:
            masked = _WORD.sub(lambda word: _HIDDEN if before[word[0]] == after[word[0]] else word[0], line)
            yield sign + _HIDDEN_RUN.sub("…", masked)


def _without_comma(line: str) -> str:
    return re.sub(r",(?=\s*(?:$|//|/\*|#))", "", line)


def _lines(data: bytes | None) -> list[str]:
    mark, encoding = encoding_of(data or b"")
    text = (data or b"").removeprefix(mark).decode(encoding, "replace").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []
