"""A change as a diff. Settings files hold secrets, so it shows nothing that stays as it was."""

import re
from collections import Counter
from collections.abc import Container
from difflib import SequenceMatcher
from itertools import takewhile

from garrison.base.text import byte_order_mark
from garrison.guard.install.changes import Change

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
    before, after, shown = _words(old), _words(new), []
    changed = (before - after) + (after - before)
    for kind, *places in matcher.get_opcodes():
        a, b, c, d = (place + start for place in places)
        if kind != "equal":
            shown.append(f"@@ -{a + (b > a)},{b - a} +{c + (d > c)},{d - c} @@")
            shown += [f"-{_masked(line, changed)}" for line in old[a:b]]
            shown += [f"+{_masked(line, changed)}" for line in new[c:d]]
    return shown


def _alike(left: list[str], right: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, left, right)))


def _words(lines: list[str]) -> Counter[str]:
    return Counter(word for line in lines for word in _WORD.findall(line))


def _masked(line: str, changed: Container[str]) -> str:
    return _HIDDEN_RUN.sub("…", _WORD.sub(lambda word: word[0] if word[0] in changed else _HIDDEN, line))


def _without_comma(line: str) -> str:
    return re.sub(r",(?=\s*(?:$|//|/\*|#))", "", line)


def _lines(data: bytes | None) -> list[str]:
    mark, encoding = byte_order_mark(data or b"")
    text = (data or b"").removeprefix(mark).decode(encoding, "replace").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []
