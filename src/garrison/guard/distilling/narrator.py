"""Decides what to print of a running command, and when.

A short run is reported once, at its end. A long one may be in the background, or about to be killed, so it is
reported as it goes. Those reports share a budget, since a model may be shown only the start of a long output, and the
final report has to fall within that.
"""

import os
from collections.abc import Sequence
from shlex import quote

from garrison.distill.distiller import DEFAULT_MAX_BYTES, MAX_UNCHANGED_BYTES
from garrison.vendors.shelling import Shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from garrison.distill.long_output import LongOutput

HOLD_S = 3.0
# Once output is too fast to print whole, each pause between reports is this share of the time so far.
_PAUSE_SHARE = 1 / 3
# New output up to this size is printed whole. Of more, this much is chosen.
_UPDATE_BYTES = 1_000
# For the vendor's own words around the output.
_MARGIN_BYTES = 500


class Narrator:
    """`update` and `finish` return what to print. `log_home` is the log's GARRISON_HOME, if not the user's."""

    def __init__(self, command: Sequence[str], shell: Shell, log_home: str | None = None) -> None:
        self._log_home = log_home
        self._command = command
        self._last_words = shell.keeps_last - _MARGIN_BYTES
        self._budget = shell.keeps_first - shell.keeps_last
        self._long: LongOutput | None = None
        self._unfed = b""
        # What is new since the last report. It stops growing once it is too long to print whole.
        self._new = b""
        self._seen: set[bytes] = set()
        self._printed = 0
        self._is_whole = True
        self._in_mid_line = False
        self._due = HOLD_S

    def feed(self, data: bytes) -> None:
        self._new = (self._new + data[: MAX_UNCHANGED_BYTES + 1])[: MAX_UNCHANGED_BYTES + 1]
        self._unfed += data
        if self._long is None and len(self._unfed) > MAX_UNCHANGED_BYTES:
            from garrison.distill.long_output import LongOutput

            self._long = LongOutput(self._command, save=True)
        if self._long:
            # The engine gives a page only if something came since its last. The final newline is kept for that.
            ready = self._unfed.removesuffix(b"\n")
            self._long.feed(ready)
            self._unfed = self._unfed[len(ready) :]

    def update(self, now: float, *, urgent: bool = False) -> bytes:
        """`now` is in seconds since the command started."""
        if urgent:
            self._due = now
        if not self._new or now < self._due:
            return b""
        if self._long is None:
            return self._say(self._new)
        if self._printed + _UPDATE_BYTES > self._budget:
            return b""
        self._due = now + max(HOLD_S, now * _PAUSE_SHARE)
        if len(self._new) <= _UPDATE_BYTES:
            return self._say(self._new)
        self._is_whole = False
        *page, footer = self._long.report(f"Still running after {now:.0f} s", None, _UPDATE_BYTES).splitlines(True)
        # Each page is of the whole run so far, so its gaps and most of its lines have been told before.
        news = [line for line in page if line not in self._seen and not line.startswith(b"[... ")]
        self._seen.update(news)
        return self._say(b"".join([b"\n" * self._in_mid_line, b"[...]\n", *news, self._helpful(footer)]))

    def finish(self, exit_code: int, cause: str = "") -> bytes:
        if self._long is None:
            return self._say(self._new)
        self._long.feed(self._unfed or b"\n" * (not self._new and not self._is_whole))
        if self._is_whole and len(self._new) <= min(_UPDATE_BYTES, self._last_words - self._printed):
            report = self._say(self._new)
        else:
            state = f"{'FAILED, ' * bool(exit_code)}exit code {exit_code}{f' ({cause})' * bool(cause)}"
            room = max(DEFAULT_MAX_BYTES - _MARGIN_BYTES - self._printed, self._last_words)
            *page, footer = self._long.report(state, exit_code != 0, room).splitlines(True)
            report = self._say(b"".join([b"\n" * self._in_mid_line, *page, self._helpful(footer)]))
        self._long.close(self._printed)
        return report

    def _helpful(self, footer: bytes) -> bytes:
        """The agent did not ask for this, so it is told how to get the rest."""
        if b"garrison log" not in footer:
            return footer.rstrip() + b" To see all of it, end the command with `| cat`.\n"
        if self._log_home:
            return footer.replace(b"garrison log", os.fsencode(f"GARRISON_HOME={quote(self._log_home)} garrison log"))
        return footer

    def _say(self, text: bytes) -> bytes:
        self._new = b""
        self._printed += len(text)
        if text:
            self._in_mid_line = not text.endswith(b"\n")
        return text
