"""Which HANDOFF.md was written on this machine, for each worktree and branch, until a session picks it up.

The file itself cannot say: one that came by a clone or a pull can claim anything.
"""

import os

from garrison.base import quick_json as json
from garrison.base.roots import git_line
from garrison.ledger.guards import GuardStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EVERYONE = ""
_MAX_BYTES = 1 << 20
_MAX_PACKED_BYTES = 16 << 20


class Baton:
    """The handoff at `path`, in the worktree with this git folder, on the branch that is checked out now."""

    def __init__(self, store: GuardStore, path: str, git_dir: str) -> None:
        self._store, self._path, self._git_dir = store, path, git_dir
        self._head = git_line(os.path.join(git_dir, "HEAD"))
        self._key = f"handoff {[path, self._head]!a}"

    def record(self, writer: str | None = None) -> None:
        """The file's own time is kept, since other files' times are compared with it."""
        at = os.stat(self._path).st_mtime
        written = {"at": at, "writer": writer, "digest": self._digest(), "commit": self.commit()}
        self._store.remember(_EVERYONE, self._key, json.dumps(written))

    def claim(self) -> None:
        self._store.forget(_EVERYONE, self._key)

    def waiting(self) -> "dict[str, Any] | None":
        """What was recorded, if it is unclaimed and the file is still the one that was written."""
        written = json.loads(self._store.recall(_EVERYONE, self._key) or "null")
        return written if written and written["digest"] and written["digest"] == self._digest() else None

    def commit(self) -> str | None:
        """HEAD's commit, from git's own files: empty before the first, and None where they do not say."""
        if not self._head.startswith("ref: "):
            return self._head or None
        name = self._head.removeprefix("ref: ")
        common = os.path.join(self._git_dir, git_line(os.path.join(self._git_dir, "commondir")))
        if os.path.isdir(os.path.join(common, "reftable")):
            return None
        if loose := git_line(os.path.join(common, name)):
            return loose
        packed = os.fsdecode(_start_of(os.path.join(common, "packed-refs"), _MAX_PACKED_BYTES))
        before, found, _ = packed.partition(f" {name}\n")
        return before.rpartition("\n")[2] if found else ""

    def _digest(self) -> str | None:
        from hashlib import sha256

        content = _start_of(self._path, _MAX_BYTES + 1)
        return sha256(content).hexdigest() if 0 < len(content) <= _MAX_BYTES else None


def _start_of(path: str, size: int) -> bytes:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return b""
    with open(path, "rb") as file:
        return file.read(size)
