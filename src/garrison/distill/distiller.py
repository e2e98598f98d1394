"""Takes an output as it arrives, and gives back what an agent should read of it."""

DEFAULT_MAX_BYTES = 8_000
# Up to here, cutting would save less than its marks and footer cost in trust.
MAX_UNCHANGED_BYTES = 2_000
_FOOTER_BYTES = 120

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from garrison.distill.long_output import LongOutput


class Distiller:
    """All that it returns, put together, is at most `max_bytes` long.

    `command` only names the tool in the statistics. With `save`, a long output is kept for `garrison log`.
    """

    def __init__(self, *, max_bytes: int = DEFAULT_MAX_BYTES, command: "Sequence[str]" = (), save: bool = True) -> None:
        self._room = max_bytes
        self._command = command
        self._save = save
        self._short = b""
        self._passed = 0
        self._long: LongOutput | None = None

    def feed(self, data: bytes) -> None:
        if self._long is None:
            self._short += data
            if len(self._short) <= min(MAX_UNCHANGED_BYTES, self._room + self._passed):
                return
            from garrison.distill.long_output import LongOutput

            self._long, data = LongOutput(self._command, save=self._save), self._short
        self._long.feed(data)

    def interim(self, state: str) -> bytes:
        """What there is so far, for a caller that may be killed before the end. Some room is held back for that."""
        return self._report(state, True, max(0, min(self._room * 3 // 4, self._room - _FOOTER_BYTES)))

    def finish(self, exit_code: int | None, *, cause: str = "") -> bytes:
        """`cause` says how it ended, where the exit code alone does not."""
        state = "exit code unknown" if exit_code is None else f"exit code {exit_code}"
        state = f"{'FAILED, ' * bool(exit_code)}{state}{f' ({cause})' * bool(cause)}"
        report = self._report(state, None if exit_code is None else exit_code != 0, self._room)
        if self._long:
            self._long.close(self._passed)
        return report

    def _report(self, state: str, failed: bool | None, max_bytes: int) -> bytes:
        report = self._long.report(state, failed, max_bytes) if self._long else self._short[self._passed :]
        self._passed += len(report)
        self._room -= len(report)
        return report
