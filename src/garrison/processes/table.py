"""The process table, at a cost that follows new processes rather than all of them.

Of a command line only the program's path is kept, and only here.
"""

import os
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

import psutil

from garrison.processes import system
from garrison.world.observations import Process

_INTERPRETERS = ("node", "bun", "python")
# A new process is often a shell or a launcher that is about to become something else.
_YOUNG_S = 5
# An old one seldom does (`exec gemini`), so those are looked at again a few at a time.
_RECHECKED_EACH_TIME = 10


class _Entry(NamedTuple):
    program: str
    young_until: float


class ProcessTable:
    def __init__(self, root_pid: int | None = None) -> None:
        """With `root_pid`, nothing exists but that process and its descendants."""
        self._root_pid = root_pid
        self._entries: dict[int, _Entry] = {}
        self._listed = False
        self._known: dict[int, Process] = {}
        self._namespace = system.namespace()

    def expire(self) -> None:
        """Have the next search list the processes anew."""
        self._listed = False

    def get(self, pid: int) -> Process | None:
        vitals = system.vitals(pid)
        if vitals is None or not self._is_in_sight(pid):
            self._known.pop(pid, None)
            return None
        if pid not in self._known or self._known[pid].start != vitals.start:
            try:
                started_at = datetime.fromtimestamp(psutil.Process(pid).create_time(), UTC)
            except psutil.Error:
                return None
            self._known[pid] = Process(pid, vitals.start, started_at)
        return self._known[pid]

    def running(self, is_program: Callable[[str], bool]) -> list[Process]:
        self._list()
        wanted = set(filter(is_program, {entry.program for entry in self._entries.values()}))
        pids = [pid for pid, entry in self._entries.items() if entry.program in wanted] if wanted else []
        return [process for pid in sorted(pids) if (process := self.get(pid))]

    def parent(self, process: Process) -> int | None:
        vitals = system.vitals(process.pid)
        return vitals.parent if vitals else None

    def children(self, process: Process) -> list[Process]:
        pids = system.children(process.pid)
        return [child for pid in pids if (child := self.get(pid))]

    def cwd(self, process: Process) -> str | None:
        return system.cwd(process.pid)

    def open_files(self, process: Process) -> list[str]:
        return system.open_files(process.pid)

    def namespace(self) -> str | None:
        return self._namespace

    def _list(self) -> None:
        if self._listed:
            return
        self._listed, now, pids = True, time.monotonic(), set(psutil.pids())
        young_until = now + _YOUNG_S if self._entries else now
        entries = {pid: entry for pid, entry in self._entries.items() if pid in pids}
        # Entries that are read again move to the end, so the longest unread are first.
        due = {*list(entries)[:_RECHECKED_EACH_TIME], *(p for p, e in entries.items() if e.young_until > now)}
        for pid in due | (pids - entries.keys()):
            before = entries.pop(pid, None)
            entries[pid] = _Entry(_program(system.command_line(pid)), before.young_until if before else young_until)
        self._entries = entries
        self._known = {pid: process for pid, process in self._known.items() if pid in pids}

    def _is_in_sight(self, pid: int) -> bool:
        while self._root_pid is not None and pid != self._root_pid:
            if pid <= 0 or (vitals := system.vitals(pid)) is None:
                return False
            pid = vitals.parent
        return True


def _program(command_line: list[str]) -> str:
    """What is really being run: the script, if the executable is only its interpreter."""
    executable, *arguments = command_line or [""]
    if os.path.basename(executable).startswith(_INTERPRETERS):
        return next((argument for argument in arguments if not argument.startswith("-")), executable)
    return executable
