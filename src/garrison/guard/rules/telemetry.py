"""Tells the monitor what files cannot, and keeps a record of each tool call. The agent waits for none of it."""

import os
import sys

from garrison.guard.call import Call
from garrison.vendors.hooking import Moment

# Between an agent and its hook there are at most a shell or two and a package runner.
_GENERATIONS = 5


def apply(call: Call) -> None:
    # Now, since the shell that links this process to the agent exits with the reply.
    ancestors = _ancestors(call.event.moment)

    def record() -> None:
        from garrison.guard.recording.writer import write

        write(call, ancestors)

    call.afterwards.append(record)


def _ancestors(moment: Moment) -> list[tuple[int, str]] | None:
    """Each with its start, as `processes` writes it, nearest first. None if they were not looked for."""
    if sys.platform == "linux":
        parent_and_start = _parent_and_start
    elif moment in (Moment.BEFORE_TOOL, Moment.AFTER_TOOL):
        # Loading psutil takes longer than a tool's hook may.
        return None
    else:
        from garrison.processes.portable import parent_and_start
    ancestors: list[tuple[int, str]] = []
    pid = os.getppid()
    while len(ancestors) < _GENERATIONS and pid > 0 and (found := parent_and_start(pid)):
        ancestors.append((pid, found[1]))
        pid = found[0]
    return ancestors


def _parent_and_start(pid: int) -> tuple[int, str] | None:
    """As `processes.linux` has it, without that module's imports."""
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            fields = file.read(4096).rpartition(b")")[2].split()
    except OSError:
        return None
    return (int(fields[1]), fields[19].decode()) if fields else None
