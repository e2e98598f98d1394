"""The functions of `linux`, through psutil, for macOS and other systems."""

import os
import socket
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import TypeVar

import psutil

from garrison.processes.vitals import Listening, Vitals

T = TypeVar("T")


def pids() -> set[int]:
    return set(psutil.pids())


def parent_and_start(pid: int) -> tuple[int, str] | None:
    return _ask(pid, lambda p: None if p.status() == psutil.STATUS_ZOMBIE else (p.ppid(), repr(p.create_time())))


def start_time(start: str) -> float:
    return float(start)


def terminal(pid: int) -> str | None:
    # psutil 7 lists the terminals once, so it would never know one that was opened after Garrison started.
    with suppress(KeyError, AttributeError):
        sys.modules["psutil._psposix"].get_terminal_map.cache_clear()
    path = _ask(pid, psutil.Process.terminal)
    return path.removeprefix("/dev/") if path else None


def command_line(pid: int) -> list[str]:
    return _ask(pid, psutil.Process.cmdline) or []


def children(pid: int) -> list[int]:
    return [child.pid for child in _ask(pid, psutil.Process.children) or ()]


def cwd(pid: int) -> str | None:
    return _ask(pid, psutil.Process.cwd)


def open_files(pid: int) -> list[str]:
    return [file.path for file in _ask(pid, psutil.Process.open_files) or ()]


def namespace() -> str | None:
    return None


def boot() -> str:
    # Start times are by the calendar here, so they do not repeat after a reboot.
    return ""


def shares_our_pids(pid: int) -> bool:
    return True


def vitals(pid: int) -> Vitals | None:
    return _ask(pid, _vitals)


def whole_command_line(pid: int) -> list[str]:
    return command_line(pid) or [""]


def variables(pid: int, prefixes: tuple[bytes, ...]) -> dict[str, str]:
    environment = _ask(pid, psutil.Process.environ) or {}
    return {name: value for name, value in environment.items() if os.fsencode(f"{name}=") in prefixes}


def users(pid: int) -> set[int]:
    return set((_ask(pid, psutil.Process.uids) or ())[:2])


def listening(pids: Collection[int], *, with_unix: bool) -> dict[int, Listening]:
    found = {}
    for pid in pids:
        if (sockets := _ask(pid, lambda p: p.net_connections("all" if with_unix else "inet"))) is None:
            continue
        # psutil does not say whether a Unix socket listens, so each that has a path counts.
        paths = {str(s.laddr) for s in sockets if s.family == socket.AF_UNIX and s.laddr}
        ports = {
            s.laddr[1]
            for s in sockets
            if s.family != socket.AF_UNIX and s.laddr
            if s.status == psutil.CONN_LISTEN or (s.type == socket.SOCK_DGRAM and not s.raddr)
        }
        found[pid] = Listening(tuple(sorted(ports - {0})), tuple(sorted(paths)))
    return found


def _vitals(process: psutil.Process) -> Vitals | None:
    with process.oneshot():
        if process.status() == psutil.STATUS_ZOMBIE:
            return None
        leader, cpu_s, collected_cpu_s, memory_bytes = 0, 0.0, 0.0, 0
        # Another user's process tells only its place in the tree.
        with suppress(psutil.AccessDenied, OSError):
            leader, times, memory_bytes = os.getsid(process.pid), process.cpu_times(), process.memory_info().rss
            cpu_s, collected_cpu_s = times.user + times.system, times.children_user + times.children_system
        start, label, has_terminal = repr(process.create_time()), os.fsencode(process.name()), bool(process.terminal())
        return Vitals(process.ppid(), start, label, leader, has_terminal, cpu_s, collected_cpu_s, memory_bytes)


def _ask(pid: int, question: Callable[[psutil.Process], T]) -> T | None:
    try:
        return question(psutil.Process(pid))
    except psutil.Error:
        return None
