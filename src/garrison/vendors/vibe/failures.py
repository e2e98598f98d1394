"""Vibe's log, which all its processes share: the only record of an MCP server that failed at the start.

Vibe logs only the failures that it did not expect, such as a closed pipe. A missing program leaves no line.
"""

import re
from collections import deque
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from garrison.vendors.reading.tail import Tail

_TAIL_BYTES = 512 << 10
_MAX_FAILURES = 200
# Time, parent pid, pid. A traceback follows, which may quote the server.
_FAILED = re.compile(
    rb"([\d\-T:.]+[+-][\d:]+) \d+ (\d{1,10}) WARNING "
    rb"MCP source '([\w-]{1,256})' failed to resolve and was isolated as unavailable: mcp_transport_failed"
)


class FailureLog:
    def __init__(self, path: Path) -> None:
        self._tail = Tail(str(path), _TAIL_BYTES)
        self._failures: deque[tuple[int, datetime, str]] = deque(maxlen=_MAX_FAILURES)

    def of(self, pid: int) -> list[tuple[datetime, str]]:
        """When that process failed to connect to which server."""
        with suppress(OSError):
            for line in self._tail.read():
                if isinstance(line, bytes) and (match := _FAILED.match(line)):
                    with suppress(ValueError):
                        at = datetime.fromisoformat(match[1].decode())
                        self._failures.append((int(match[2]), at, match[3].decode()))
        return [(at, server) for writer, at, server in self._failures if writer == pid]
