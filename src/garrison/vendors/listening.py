"""What the listeners of all drivers share: lines of JSON in, a tally out."""

import json
from contextlib import suppress
from typing import Any

from garrison.base.text import without_colour
from garrison.vendors.driving import Tally
from garrison.vendors.reading.failures import failure
from garrison.world.terms import Outcome

Event = dict[str, Any]
# What an event of an unexpected shape raises in code that takes the expected one for granted.
ODD_SHAPE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)
_MAX_SUBJECT = 200
_MAX_STDERR = 1000
_SUBJECTS = ("command", "file_path", "filePath", "notebook_path", "url", "pattern", "query", "path")


def subject_of(arguments: object) -> str:
    """The argument that names a call best."""
    given = arguments if isinstance(arguments, dict) else {}
    return next((str(given[key]) for key in _SUBJECTS if key in given), "")


class JsonListener:
    """A subclass says what an event means in `event`, and may add `look` and `ended`."""

    def __init__(self) -> None:
        self.seen = Tally()
        self._running: dict[str, float] = {}
        self._finished_s = 0.0

    def event(self, event: Event, now: float) -> None:
        raise NotImplementedError

    def look(self, now: float) -> None:
        """Read what the CLI tells only its own files."""

    def ended(self, exit_code: int | None, stderr: str) -> None:
        """Judge what only the end shows."""

    def hear(self, line: str, now: float) -> None:
        with suppress(*ODD_SHAPE):
            if isinstance(event := json.loads(line), dict):
                self.event(event, now)

    def tally(self, now: float) -> Tally:
        with suppress(OSError, *ODD_SHAPE):
            self.look(now)
        if self.seen.command_s is not None:
            self.seen.command_s = self._finished_s + sum(now - began for began in self._running.values())
        return self.seen

    def end(self, exit_code: int | None, stderr: str, now: float) -> Tally:
        self.tally(now)
        self.ended(exit_code, stderr)
        return self.seen

    def began(self, session: str | None) -> None:
        """The CLI speaks the format that we know, so from here on no call means none."""
        self.seen.session = session
        self.seen.tool_calls = self.seen.tool_calls or 0
        self.seen.command_s = self.seen.command_s or 0.0

    def called(self) -> None:
        self.seen.tool_calls = (self.seen.tool_calls or 0) + 1

    def requested(self, prompt_tokens: int, output_tokens: int) -> None:
        self.seen.prompts.append(prompt_tokens)
        self.seen.tokens = (self.seen.tokens or 0) + prompt_tokens + output_tokens

    def command_started(self, call: str, now: float) -> None:
        self._running.setdefault(call, now)

    def command_ended(self, call: str, now: float) -> None:
        self._finished_s += now - self._running.pop(call, now)

    def denied(self, tool: str, subject: str = "") -> None:
        subject = " ".join(subject.split())[:_MAX_SUBJECT]
        self.seen.denials.append(f"{tool}({subject})" if subject else tool)

    def failed(self, words: str, status: int | None = None) -> None:
        """The model's server ended the run. The first cause stands: what follows is mostly its consequence."""
        if self.seen.limit or self.seen.error:
            return
        if failure(words, status) is Outcome.USAGE_LIMIT:
            self.seen.limit = words
        else:
            self.seen.error = words

    def check_start(self, exit_code: int | None, stderr: str) -> None:
        """A CLI that gives up before its first request says why on stderr alone."""
        seen = self.seen
        if exit_code and not (seen.finished or seen.prompts or seen.tool_calls or seen.limit or seen.error):
            words = without_colour(stderr).strip()[-_MAX_STDERR:]
            seen.error = words or f"It exited with code {exit_code} and gave no reason."
