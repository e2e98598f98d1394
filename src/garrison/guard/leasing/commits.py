"""Whether git has a file or an edit, from its own files. Where they leave any doubt, it has not."""

import os
import re
from collections.abc import Iterable
from functools import cache

_MAX_INDEX_BYTES = 64 << 20
_LOG_TAIL_BYTES = 4096


def is_committed(file: str, edited_at: float, git_dir: str) -> bool:
    """A commit has followed the edit, nothing was staged since, and the index has the file as it is now."""
    try:
        committed_at, index = _last_commit(git_dir, os.stat(os.path.join(git_dir, "logs/HEAD")).st_mtime_ns)
        status = os.lstat(file)
    except OSError:
        return False
    # In every version of the index, an entry starts with the file's two times, its device and its inode.
    fields = *divmod(status.st_ctime_ns, 10**9), *divmod(status.st_mtime_ns, 10**9), status.st_ino
    *times, inode = ((field & 0xFFFF_FFFF).to_bytes(4) for field in fields)
    entry = re.escape(b"".join(times)) + b"(?s:....)" + re.escape(inode)
    return committed_at >= edited_at and re.search(entry, index) is not None


def tracked_among(files: Iterable[str], root: str, git_dir: str) -> set[str]:
    """An index of version 4 shortens most names, and those are not found."""
    if not os.path.isfile(path := os.path.join(git_dir, "index")):
        return set()
    with open(path, "rb") as opened:
        index = opened.read(_MAX_INDEX_BYTES)
    names = {file: os.fsencode(os.path.relpath(file, root)) for file in files}
    # An ordinary entry ends with its name's length, the name and a NUL.
    return {file for file, name in names.items() if min(len(name), 0xFFF).to_bytes(2) + name + b"\0" in index}


@cache
def _last_commit(git_dir: str, logged_ns: int) -> tuple[float, bytes]:
    """When HEAD last moved, and the index if that was by a commit which it still equals."""
    paths = os.path.join(git_dir, "logs/HEAD"), os.path.join(git_dir, "index")
    if not all(map(os.path.isfile, paths)):
        return 0, b""
    with open(paths[0], "rb") as log, open(paths[1], "rb") as file:
        log.seek(max(0, os.fstat(log.fileno()).st_size - _LOG_TAIL_BYTES))
        last_move, index = log.read().rstrip().rpartition(b"\n")[2], file.read(_MAX_INDEX_BYTES)
    # Staging a file sets the count of entries in the cached root tree to -1.
    is_unchanged = re.search(rb"(?s)TREE....\0\d", index)
    return logged_ns / 1e9, index if b"\tcommit" in last_move and is_unchanged else b""
