"""Whether an edit has been committed, from git's own files. Where they leave any doubt, it has not."""

import os
import re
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
