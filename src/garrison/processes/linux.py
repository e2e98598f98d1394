"""Processes as /proc shows them: exact start times, at a fraction of psutil's cost."""

import os
import time
from contextlib import suppress

# The kernel gives this one major number to every pseudo-terminal, and lists none of them in /sys.
_PTS_MAJOR = 136


def pids() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}


def parent_and_start(pid: int) -> tuple[int, str] | None:
    """None unless the process is running: a zombie has ended, though nobody has collected it yet."""
    fields = _stat(pid)
    if not fields or fields[0] in (b"Z", b"X"):
        return None
    # In clock ticks since boot, so that setting the clock does not move it.
    return int(fields[1]), fields[19].decode()


def start_time(start: str) -> float:
    booted_at = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    return booted_at + int(start) / os.sysconf("SC_CLK_TCK")


def terminal(pid: int) -> str | None:
    fields = _stat(pid)
    # Printed as a signed 32-bit number.
    device = int(fields[4]) & 0xFFFF_FFFF if fields else 0
    if not device:
        return None
    major, minor = os.major(device), os.minor(device)
    if major == _PTS_MAJOR:
        return f"pts/{minor}"
    return os.path.basename(_link(f"/sys/dev/char/{major}:{minor}") or "") or None


def command_line(pid: int) -> list[str]:
    return os.fsdecode(_read(f"/proc/{pid}/cmdline")).split("\0")


def children(pid: int) -> list[int]:
    if not os.path.exists(f"/proc/{pid}/task/{pid}/children"):
        # Some kernels are built without that list.
        return [other for other in pids() if (found := parent_and_start(other)) and found[0] == pid]
    threads = _list(f"/proc/{pid}/task")
    return [int(child) for thread in threads for child in _read(f"/proc/{pid}/task/{thread}/children").split()]


def cwd(pid: int) -> str | None:
    return _link(f"/proc/{pid}/cwd")


def open_files(pid: int) -> list[str]:
    return [path for descriptor in _list(f"/proc/{pid}/fd") if (path := _link(f"/proc/{pid}/fd/{descriptor}"))]


def namespace() -> str | None:
    """The name of this process table, such as `pid:[4026531836]`."""
    return _link("/proc/self/ns/pid")


def _stat(pid: int) -> list[bytes]:
    """The fields from the state onwards. The name before them may itself hold spaces and brackets."""
    return _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()


# A process can end, or turn out to be another user's, between any two of these calls.


def _read(path: str) -> bytes:
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        return file.read(4096)
    return b""


def _list(folder: str) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)
    return []


def _link(path: str) -> str | None:
    with suppress(OSError):
        return os.readlink(path)
    return None
