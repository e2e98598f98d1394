"""The functions of `linux`, through psutil, for macOS and other systems."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import psutil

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


def _ask(pid: int, question: Callable[[psutil.Process], T]) -> T | None:
    try:
        return question(psutil.Process(pid))
    except psutil.Error:
        return None
