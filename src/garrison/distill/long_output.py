"""An output too long to pass unchanged: its log, its distilled page and the footer that ties them together."""

from collections.abc import Sequence

from garrison.base import log
from garrison.distill import totals
from garrison.distill.engine.choice import choose
from garrison.distill.engine.lines import visible, whole_characters
from garrison.distill.engine.output import Output
from garrison.distill.engine.sieve import Sieve
from garrison.distill.logs import LogWriter
from garrison.distill.tools import tool_name

_TAIL_BYTES = 8_000


class LongOutput:
    def __init__(self, command: Sequence[str], *, save: bool) -> None:
        self._tool = tool_name(command)
        self._log = LogWriter(self._tool) if save else None
        self._sieve: Sieve | None = Sieve()
        self._tail = b""
        self._size = 0
        self._reported_size = 0

    def feed(self, data: bytes) -> None:
        self._size += len(data)
        self._tail = (self._tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        if self._log:
            self._log.write(data)
        try:
            if self._sieve:
                self._sieve.feed(data)
        except Exception as error:  # noqa: BLE001 - the command must run on, whatever is wrong with us
            self._give_up(error)

    def report(self, state: str, failed: bool | None, max_bytes: int) -> bytes:
        footer = self._footer(state, max_bytes)
        lines = self._page(failed, max_bytes - len(footer)) if self._size > self._reported_size else []
        self._reported_size = self._size
        page = "".join(f"{line}\n" for line in lines).encode()
        # Under a tiny cap not even the mark of one gap fits.
        return (page if len(page) + len(footer) <= max_bytes else b"") + footer

    def close(self, shown_bytes: int) -> None:
        if self._log:
            self._log.close()
            totals.add(self._tool, totals.Totals(runs=1, bytes_in=self._size, bytes_out=shown_bytes))

    def _page(self, failed: bool | None, max_bytes: int) -> list[str]:
        try:
            if self._sieve:
                return choose(Output(self._sieve.excerpt()), max_bytes, failed=failed)
        except Exception as error:  # noqa: BLE001 - its exit code and its last lines are still worth having
            self._give_up(error)
        notice = "[... a bug in Garrison left only the end of this output]"
        end = "\n".join(map(visible, self._tail.split(b"\n"))).encode()
        return [notice, whole_characters(end[max(0, len(end) - (max_bytes - len(notice) - 2)) :]).rstrip()]

    def _give_up(self, error: Exception) -> None:
        log.bug("distill", error)
        self._sieve = None

    def _footer(self, state: str, max_bytes: int) -> bytes:
        """The longest form that fits. An id is never cut, since half of one would be a false citation."""
        stored = self._log.id if self._log and self._log.is_stored() else None
        if self._log and stored:
            extent = "Full output" if self._log.size == self._size else f"Its first {self._log.size} bytes"
            forms = [f"[garrison] {state}. {extent}: garrison log {stored}", f"{state}; garrison log {stored}"]
        else:
            reason = f" ({self._log.problem})" if self._log else ""
            forms = [f"[garrison] {state}. The full output was not saved{reason}."]
        lines = (f"{form}\n".encode() for form in (*forms, state, state.partition(",")[0]))
        return next((line for line in lines if len(line) <= max_bytes), b"")
