"""OpenCode's log, which all its processes share. Each line names its run, the only trace of a process."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from garrison.vendors.reading.tail import Tail
from garrison.world.terms import Contact

_TAIL_BYTES = 2 << 20
_MAX_RUNS = 200
_MAX_SESSIONS = 200
_LINE = re.compile(rb"timestamp=([\d\-T:.]+Z) level=\w+ run=(\w+) message=(.{0,200})")
# Only these messages are looked into; others quote commands, which could spell anything.
_SESSION = re.compile(rb"(?:loop session\.id|created id)=(ses_\w+)")
_ASKING = b"asking id=per_"
_SERVER = rb'("[^"]+"|[^\s"]+)'
_TROUBLES = {
    re.compile(rb'"server unavailable" key=' + _SERVER + rb" type=\w+ status=failed"): Contact.NOT_CONNECTED,
    re.compile(rb'"MCP connection closed" server=' + _SERVER): Contact.CLOSED,
}


@dataclass
class Run:
    began_at: datetime
    last_at: datetime
    # The latest last.
    sessions: dict[str, None] = field(default_factory=dict)
    asked_at: datetime | None = None
    # The latest of each MCP server.
    troubles: dict[str, tuple[datetime, Contact]] = field(default_factory=dict)


class RunLog:
    def __init__(self, path: Path) -> None:
        self._tail = Tail(str(path), _TAIL_BYTES)
        self._runs: dict[str, Run] = {}

    def runs(self) -> dict[str, Run]:
        with suppress(OSError):
            for line in self._tail.read():
                if isinstance(line, bytes) and (match := _LINE.match(line)):
                    with suppress(ValueError):
                        self._note(datetime.fromisoformat(match[1].decode()), match[2].decode(), match[3])
        return self._runs

    def asked_at(self, session: str) -> datetime | None:
        """When a run that has this session last asked for an approval. It does not say for which session."""
        return max((r.asked_at for r in self.runs().values() if r.asked_at and session in r.sessions), default=None)

    def troubles(self, session: str) -> list[tuple[str, datetime, Contact]]:
        """With the MCP servers of the runs that have this session."""
        runs = (run for run in self.runs().values() if run.troubles and session in run.sessions)
        return [(server, *trouble) for run in runs for server, trouble in run.troubles.items()]

    def _note(self, at: datetime, run_id: str, message: bytes) -> None:
        run = self._runs[run_id] = self._runs.pop(run_id, Run(at, at))
        run.last_at = at
        if message.startswith(_ASKING):
            run.asked_at = at
        elif match := _SESSION.match(message):
            run.sessions.pop(match[1].decode(), None)
            run.sessions[match[1].decode()] = None
            if len(run.sessions) > _MAX_SESSIONS:
                del run.sessions[next(iter(run.sessions))]
        elif message.startswith((b'"server ', b'"MCP ')):
            for pattern, contact in _TROUBLES.items():
                if match := pattern.match(message):
                    run.troubles[match[1].decode().strip('"')] = at, contact
        if len(self._runs) > _MAX_RUNS:
            del self._runs[next(iter(self._runs))]
