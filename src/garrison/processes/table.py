"""The process table, at a cost that follows new processes rather than all of them.

Of a command line only the program's path is kept, and only here.
"""

import os
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import islice

from garrison.world.observations import Process

if sys.platform == "linux":
    from garrison.processes import linux as system
else:
    from garrison.processes import portable as system

INTERPRETERS = ("node", "bun", "deno", "python", "ruby", "perl", "php")
# A new process is often a shell or a launcher that is about to become something else.
_YOUNG_S = 5
# An old one seldom does (`exec gemini`), so those are looked at again a few at a time.
_RECHECKED_EACH_TIME = 10


class ProcessTable:
    def __init__(self, root_pid: int | None = None) -> None:
        """With `root_pid`, nothing exists but that process and its descendants."""
        self._root_pid = root_pid
        # Those that were read longest ago come first.
        self._programs: dict[int, str] = {}
        self._young_until: dict[int, float] = {}
        self._known: dict[int, Process] = {}
        self._listed = False

    def expire(self) -> None:
        """Have the next search list the processes anew."""
        self._listed = False

    def get(self, pid: int) -> Process | None:
        found = system.parent_and_start(pid)
        if found is None or not self._is_in_sight(pid):
            self._known.pop(pid, None)
            return None
        start = found[1]
        if pid not in self._known or self._known[pid].start != start:
            started_at = datetime.fromtimestamp(system.start_time(start), UTC)
            self._known[pid] = Process(pid, start, started_at, system.terminal(pid))
        return self._known[pid]

    def running(self, is_program: Callable[[str], bool]) -> list[Process]:
        self._list()
        wanted = set(filter(is_program, set(self._programs.values())))
        pids = [pid for pid, program in self._programs.items() if program in wanted] if wanted else []
        return [process for pid in sorted(pids) if (process := self.get(pid))]

    def parent(self, process: Process) -> int | None:
        found = system.parent_and_start(process.pid)
        return found[0] if found else None

    def children(self, process: Process) -> list[Process]:
        return [child for pid in system.children(process.pid) if (child := self.get(pid))]

    def cwd(self, process: Process) -> str | None:
        return system.cwd(process.pid)

    def open_files(self, process: Process) -> list[str]:
        return system.open_files(process.pid)

    def namespace(self) -> str | None:
        return system.namespace()

    def _list(self) -> None:
        if self._listed:
            return
        self._listed, now, pids = True, time.monotonic(), system.pids()
        new = pids - self._programs.keys()
        self._young_until = {pid: until for pid, until in self._young_until.items() if until > now}
        if self._programs:
            self._young_until |= dict.fromkeys(new, now + _YOUNG_S)
        gone = self._programs.keys() - pids
        for pid in {*gone, *new, *self._young_until, *islice(self._programs, _RECHECKED_EACH_TIME)}:
            self._programs.pop(pid, None)
            if pid in pids:
                self._programs[pid] = program_path(system.command_line(pid)) if self._is_in_sight(pid) else ""
        self._known = {pid: process for pid, process in self._known.items() if pid in pids}

    def _is_in_sight(self, pid: int) -> bool:
        while self._root_pid is not None and pid != self._root_pid:
            if pid <= 0 or (found := system.parent_and_start(pid)) is None:
                return False
            pid = found[0]
        return True


def program_path(command_line: list[str]) -> str:
    """What is really being run: the script, if the executable is only its interpreter."""
    executable, *arguments = command_line or [""]
    if os.path.basename(executable).startswith(INTERPRETERS):
        return next((argument for argument in arguments if not argument.startswith("-")), executable)
    return executable
