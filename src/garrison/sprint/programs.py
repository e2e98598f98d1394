"""Any program as a worker: its brief on stdin, and its report as its last line.

It may print lines such as `{"usage": {"tool_calls": 3, "tokens": 1200}}`, with its totals so far, and
`{"limit": "words"}` if it has met a usage limit. What it does not report stays unknown.
"""

import json
import math
from contextlib import suppress

from garrison.sprint.plan import Agent
from garrison.vendors.driving import Driver, Launch, Tally, driver_of
from garrison.vendors.listening import ODD_SHAPE

# A shell's exit codes for a program that it could not start.
CANNOT_RUN = (126, 127)


class ProgramListener:
    def __init__(self) -> None:
        self._seen = Tally()

    def hear(self, line: str, now: float) -> None:
        with suppress(*ODD_SHAPE):
            event = json.loads(line)
            notices = {key: event.pop(key) for key in ("usage", "limit") if key in event}
            if notices:
                line = json.dumps(event) if event else ""
                self._seen.limit = str(notices["limit"]) if notices.get("limit") else self._seen.limit
                self._used(notices.get("usage", {}))
        self._seen.answer = line if line.strip() else self._seen.answer

    def tally(self, now: float) -> Tally:
        return self._seen

    def end(self, exit_code: int | None, stderr: str, now: float) -> Tally:
        if exit_code in CANNOT_RUN and self._seen.answer is None:
            self._seen.error = stderr.strip() or f"It exited with code {exit_code}."
        return self._seen

    def _used(self, usage: dict[str, float]) -> None:
        seen = self._seen
        given = {key: n for key, n in usage.items() if type(n) in (int, float) and math.isfinite(n) and 0 <= n < 2**53}
        # A total never falls, so a worker cannot give back what it has spent.
        if "tool_calls" in given:
            seen.tool_calls = max(seen.tool_calls or 0, int(given["tool_calls"]))
        if "tokens" in given:
            seen.tokens = max(seen.tokens or 0, int(given["tokens"]))
        if "command_seconds" in given:
            seen.command_s = max(seen.command_s or 0, given["command_seconds"])
        if "context_tokens" in given:
            seen.prompts.append(int(given["context_tokens"]))


def driver_for(agent: Agent) -> Driver:
    if agent.vendor:
        return driver_of(agent.vendor)
    program, *arguments = agent.command
    return Driver(program, lambda job: Launch(tuple(arguments), job.prompt), lambda job: ProgramListener())
