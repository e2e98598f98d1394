"""What differs between systems. Linux is asked through /proc, which is exact and far cheaper; others through psutil."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Vitals(NamedTuple):
    parent: int
    # Tells this process from any other that has had its pid.
    start: str


def vitals(pid: int) -> Vitals | None:
    """None unless the process is running: a zombie has ended, though nobody has collected it yet."""
    try:
        if sys.platform != "linux":
            process = psutil.Process(pid)
            alive = process.status() != psutil.STATUS_ZOMBIE
            return Vitals(process.ppid(), repr(process.create_time())) if alive else None
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            # The name before these fields may itself hold spaces and brackets.
            state, parent, *rest = file.read(4096).rpartition(b")")[2].split()
    except (OSError, ValueError, psutil.Error):
        return None
    # Field 22 is in clock ticks since boot, so setting the clock does not move it.
    return None if state in (b"Z", b"X") else Vitals(int(parent), rest[17].decode())


def command_line(pid: int) -> list[str]:
    """Empty for another user's process, or one that has gone."""
    try:
        if sys.platform != "linux":
            process = psutil.Process(pid)
            return process.cmdline() if process.uids().real == os.getuid() else []
        with open(f"/proc/{pid}/cmdline", "rb", buffering=0) as file:
            mine = os.fstat(file.fileno()).st_uid == os.getuid() or os.getuid() == 0
            return os.fsdecode(file.read(4096)).split("\0") if mine else []
    except (OSError, psutil.Error):
        return []


def open_files(pid: int) -> list[str]:
    paths = []
    with suppress(OSError, psutil.Error):
        if sys.platform != "linux":
            return [file.path for file in psutil.Process(pid).open_files()]
        for descriptor in os.listdir(f"/proc/{pid}/fd"):
            with suppress(OSError):
                paths.append(os.readlink(f"/proc/{pid}/fd/{descriptor}"))
    return paths


def children(pid: int) -> list[int]:
    try:
        # psutil reads every process to answer this; most kernels list the children of each thread.
        if sys.platform == "linux" and os.path.exists(f"/proc/{pid}/task/{pid}/children"):
            lists = Path(f"/proc/{pid}/task").glob("*/children")
            return [int(child) for file in lists for child in file.read_bytes().split()]
        return [child.pid for child in psutil.Process(pid).children()]
    except (OSError, psutil.Error):
        return []


def cwd(pid: int) -> str | None:
    try:
        return os.readlink(f"/proc/{pid}/cwd") if sys.platform == "linux" else psutil.Process(pid).cwd()
    except (OSError, psutil.Error):
        return None


def namespace() -> str | None:
    """The name of this process table, such as `pid:[4026531836]`, where there can be several."""
    try:
        return os.readlink("/proc/self/ns/pid")
    except OSError:
        return None
