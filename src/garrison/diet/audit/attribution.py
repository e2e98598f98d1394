"""Which file each line of a real request came from."""

import json
import re
from collections import Counter

from garrison.vendors.instructing import UNKNOWN

# A line comes in pieces where a CLI fills something in, or puts a file in place of its import.
_GAP = re.compile(rf"{UNKNOWN}|(?<!\S)@\S+")
# A shorter piece would be found in any text.
_MIN_PIECE = 4


class Added:
    """The lines that one request has more than another. Each can be claimed once."""

    def __init__(self, request: str, other: str) -> None:
        self._lines = Counter(_lines(request)) - Counter(_lines(other))

    def claim_lines(self, text: str) -> tuple[int, list[str]]:
        """The bytes of the lines of `text` that were sent whole, and the other lines."""
        size, unmatched = 0, []
        for line in _lines(text):
            if self._lines[line] > 0:
                self._lines[line] -= 1
                size += _size(f"{line}\n")
            else:
                unmatched.append(line)
        return size, unmatched

    def claim_pieces(self, lines: list[str]) -> int:
        """The bytes of these lines that were sent within others. All of a line's pieces must be there."""
        size, rest = 0, "\n".join(self._lines.elements())
        for line in lines:
            pieces = [piece for part in _GAP.split(line) if len(piece := part.strip()) >= _MIN_PIECE]
            if all(piece in rest for piece in pieces):
                for piece in pieces:
                    rest, size = rest.replace(piece, "\n", 1), size + _size(piece)
        self._lines = Counter(_lines(rest))
        return size


def _lines(text: str) -> list[str]:
    return [line for raw in text.splitlines() if (line := raw.strip())]


def _size(text: str) -> int:
    """As it travels, in JSON."""
    return len(json.dumps(text, ensure_ascii=False).encode(errors="replace")) - len('""')
