"""Find a quote in its file."""

import re
from bisect import bisect_right
from itertools import accumulate

from garrison.handoff.wording import one_line

# Each number is closed off, so that "TTL = 30" is no quote of "TTL = 300". A word may be cut short, as in "ret".
_NUMBER = re.compile(r"\d+(?:[._]\d+)*")


class Quotable:
    """A file's text, searched without regard to indentation, spacing or line ends."""

    def __init__(self, text: str) -> None:
        lines = {number: words for number, line in enumerate(text.split("\n"), 1) if (words := _plain(line))}
        self._numbers = list(lines)
        self._text = " ".join(lines.values())
        self._starts = list(accumulate((len(words) + 1 for words in lines.values()), initial=0))

    def line_of(self, quote: str, near: int | None) -> int | None:
        """The line on which `quote` starts: of several, the nearest to `near`. None if it is not there."""
        wanted = _plain(quote)
        if not wanted:
            return None
        near = near or 1
        pivot = self._starts[bisect_right(self._numbers, near - 1)]
        found = self._text.find(wanted, pivot), self._text.rfind(wanted, 0, pivot + len(wanted) - 1)
        lines = [self._numbers[bisect_right(self._starts, offset) - 1] for offset in found if offset >= 0]
        return min(lines, key=lambda line: abs(line - near), default=None)


def _plain(text: str) -> str:
    return _NUMBER.sub("\0\\g<0>\0", one_line(text))
