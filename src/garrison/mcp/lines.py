"""The client's messages, a line each. The SDK alone would hold a line of any length."""

import io
import os

# Room for the largest artifact with every byte escaped.
MAX_MESSAGE_CHARS = 64_000_000


class Lines(io.TextIOWrapper):
    overflowed = False

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        """One that is too long ends the input. Its id may lie at its far end, so it could not be answered."""
        line = super().readline(MAX_MESSAGE_CHARS + 1)
        self.overflowed = len(line) > MAX_MESSAGE_CHARS
        return "" if self.overflowed else line


def take_stdin() -> Lines:
    """Descriptor 0 then reads as empty, so that no child process can swallow a message."""
    lines = Lines(open(os.dup(0), "rb"), encoding="utf-8", errors="replace")  # noqa: SIM115 - it lasts as the server does
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    return lines
