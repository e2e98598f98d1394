"""Processes as /proc shows them: exact start times, at a fraction of psutil's cost."""

import os
import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache

from garrison.processes.vitals import Listening, Vitals

# The kernel gives this one major number to every pseudo-terminal, and lists none of them in /sys.
_PTS_MAJOR = 136
_KERNEL_THREAD = 0x0020_0000
_TICKS_PER_S = os.sysconf("SC_CLK_TCK")
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
_CHUNK_BYTES = 1 << 16
# The state of a socket that waits for anyone: LISTEN, or for UDP, not connected.
_WAITING = {"tcp": b"0A", "tcp6": b"0A", "udp": b"07", "udp6": b"07"}
_UNIX_ACCEPTS = 0x1_0000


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
    return booted_at + int(start) / _TICKS_PER_S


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


def boot() -> str:
    """Pids and start times mean something only until this changes."""
    return f"{_read('/proc/sys/kernel/random/boot_id').decode().strip()} {namespace()}"


def shares_our_pids(pid: int) -> bool:
    """False in a container or a sandbox, where the same numbers name other processes."""
    return _link(f"/proc/{pid}/ns/pid") in (None, namespace())


def vitals(pid: int) -> Vitals | None:
    """None for a process that has ended, and for a thread of the kernel."""
    head, _, tail = _read(f"/proc/{pid}/stat").rpartition(b")")
    fields = tail.split(None, 22)
    # A process whose first thread has ended looks like a zombie while its others run on.
    if not fields or (fields[0] in (b"Z", b"X") and int(fields[17]) <= 1) or int(fields[6]) & _KERNEL_THREAD:
        return None
    return Vitals(
        int(fields[1]),
        fields[19].decode(),
        head,
        int(fields[3]),
        fields[4] != b"0",
        (int(fields[11]) + int(fields[12])) / _TICKS_PER_S,
        (int(fields[13]) + int(fields[14])) / _TICKS_PER_S,
        int(fields[21]) * _PAGE_BYTES,
    )


def whole_command_line(pid: int) -> list[str]:
    return os.fsdecode(_read_block(f"/proc/{pid}/cmdline")).rstrip("\0").split("\0")


def variables(pid: int, prefixes: tuple[bytes, ...]) -> dict[str, str]:
    """The variables that begin with a `NAME=` of `prefixes`. The rest, which hold keys, are never decoded."""
    entries = _entries(prefixes).findall(b"\0" + _read_block(f"/proc/{pid}/environ"))
    return dict(os.fsdecode(entry).split("=", 1) for entry in entries) if entries else {}


@cache
def _entries(prefixes: tuple[bytes, ...]) -> re.Pattern[bytes]:
    return re.compile(b"\0((?:%b)[^\0]*)" % b"|".join(map(re.escape, prefixes)))


def users(pid: int) -> set[int]:
    """Its real and its effective user."""
    return {int(user) for user in _read(f"/proc/{pid}/status").partition(b"\nUid:")[2].split()[:2]}


def listening(pids: Collection[int], *, with_unix: bool) -> dict[int, Listening]:
    """A process whose descriptors cannot be read is left out."""
    found = {}
    tables: dict[str | None, dict[str, int | str]] = {}
    for pid in pids:
        try:
            links = [_link(f"/proc/{pid}/fd/{name}") for name in os.listdir(f"/proc/{pid}/fd")]
        except OSError:
            continue
        if links and not any(links):
            # The folder can be listed with fewer rights than its links can be read with.
            continue
        held: set[int | str] = set()
        if inodes := [link[8:-1] for link in links if link and link.startswith("socket:[")]:
            # A sandbox has a network of its own.
            network = _link(f"/proc/{pid}/ns/net")
            table = tables[network] if network in tables else dict(_waiting_sockets(pid, with_unix=with_unix))
            # One that ended just now gave an empty table, which must not stand for the others' too.
            if network and _link(f"/proc/{pid}/ns/net"):
                tables[network] = table
            held = {table[inode] for inode in inodes if inode in table}
        ports, paths = (a for a in held if isinstance(a, int)), (a for a in held if isinstance(a, str))
        found[pid] = Listening(tuple(sorted(ports)), tuple(sorted(paths)))
    return found


def _waiting_sockets(pid: int, *, with_unix: bool) -> Iterator[tuple[str, int | str]]:
    """Each inode with its port or path."""
    for table, waiting in _WAITING.items():
        for row in map(bytes.split, _read_all(f"/proc/{pid}/net/{table}").splitlines()[1:]):
            if row[3] == waiting and (port := int(row[1].rpartition(b":")[2], 16)):
                yield row[9].decode(), port
    for line in _read_all(f"/proc/{pid}/net/unix").split(b"\n")[1:] if with_unix else ():
        row = line.split(None, 7)
        # A path can hold a line end, and what follows that is no row.
        with suppress(ValueError):
            if len(row) == 8 and int(row[3], 16) & _UNIX_ACCEPTS:
                yield row[6].decode(), row[7].decode(errors="replace")


def _stat(pid: int) -> list[bytes]:
    """The fields from the state onwards. The name before them may itself hold spaces and brackets."""
    return _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()


# A process can end, or turn out to be another user's, between any two of these calls.


def _read(path: str, size: int = 4096) -> bytes:
    # Without a file object, which would double the cost of a pass over every process.
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, size)
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def _read_block(path: str) -> bytes:
    """For a file that fills every read, so that a short one is its end."""
    start = _read(path, _CHUNK_BYTES)
    return start if len(start) < _CHUNK_BYTES else _read_all(path)


def _read_all(path: str) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            chunks = []
            while chunk := os.read(descriptor, _CHUNK_BYTES):
                chunks.append(chunk)
            return b"".join(chunks)
        finally:
            os.close(descriptor)
    except OSError:
        return b""


def _list(folder: str) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)
    return []


def _link(path: str) -> str | None:
    try:
        return os.readlink(path)
    except OSError:
        return None
