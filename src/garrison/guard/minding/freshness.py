"""What has happened in a worktree since its handoff, from git's own files: a hook runs no git."""

import os
import time
from collections.abc import Iterator

from garrison.base.text import counted

_MAX_INDEX_BYTES = 32 << 20
_PATIENCE_S = 0.4
_STAT_BYTES = 40
# In the first and the second word of an entry's flags.
_EXTENDED = _SKIP_WORKTREE = 0x4000


def age(seconds: float) -> str:
    for unit, size in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= size:
            return f"{counted(int(seconds // size), unit)} ago"
    return "under a minute ago"


def freshness(root: str, git_dir: str, since: float, then: str | None, now: str | None, *, besides: str) -> str:
    """`then` and `now` are HEAD's commits. A commit of the files as they were changes nothing that was described."""
    try:
        touched = _touched(root, _tracked(git_dir, len(now or "") // 2 or 20), since, besides)
    except (OSError, ValueError, IndexError):
        return "freshness unknown" if then == now else "may be stale: HEAD has moved since"
    moved = "" if then == now else ", and HEAD has moved"
    if touched:
        return f"may be stale: {counted(touched, 'tracked file')} changed since{moved}"
    return f"fresh: no tracked file has changed since{moved.replace('and', 'though')}"


def _touched(root: str, names: Iterator[str], since: float, besides: str) -> int:
    deadline, count = time.monotonic() + _PATIENCE_S, 0
    for name in names:
        if time.monotonic() > deadline:
            raise TimeoutError
        count += name != besides and _changed_at(os.path.join(root, name)) > since
    return count


def _changed_at(path: str) -> float:
    """A file that is gone went no later than its folder last changed."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_ctime


def _tracked(git_dir: str, id_bytes: int) -> Iterator[str]:
    """The paths in an index of version 2, 3 or 4. A ValueError for any other, and for one that is split."""
    path = os.path.join(git_dir, "index")
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        index = file.read(_MAX_INDEX_BYTES)
    version, at, name = int.from_bytes(index[4:8]), 12, b""
    if index[:4] != b"DIRC" or version not in (2, 3, 4):
        raise ValueError
    for _ in range(int.from_bytes(index[8:12])):
        start, at = at, at + _STAT_BYTES + id_bytes + 2
        is_extended = int.from_bytes(index[at - 2 : at]) & _EXTENDED
        is_sparse = is_extended and int.from_bytes(index[at : at + 2]) & _SKIP_WORKTREE
        at += 2 if is_extended else 0
        dropped = len(name)
        if version == 4:
            dropped, at = _varint(index, at)
        end = index.index(b"\0", at)
        name = name[: len(name) - dropped] + index[at:end]
        at = end + 1 if version == 4 else end + 8 - (end - start) % 8
        if not is_sparse:
            yield os.fsdecode(name)
    if b"link" in index[at : at + 4]:
        raise ValueError


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = data[at] & 0x7F
    while data[at] & 0x80:
        at += 1
        value = (value + 1) << 7 | data[at] & 0x7F
    return value, at + 1
