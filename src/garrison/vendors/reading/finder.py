"""Find the recently changed files in a tree, at a cost that does not follow the size of the tree.

A new file changes its folder, so the folders in use are checked on every call. An append to an old
file changes nothing else, so the whole tree is swept too, as often as a small share of a core allows.
"""

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from fnmatch import translate
from pathlib import Path

SWEEP_SHARE_OF_CORE = 0.002
SWEEP_AT_MOST_EVERY_S = 1.0
IN_USE_S = 24 * 3600

_Patterns = Sequence[Sequence[re.Pattern[str]]]


class Finder:
    def __init__(self, root: Path, *globs: str) -> None:
        self._root = str(root)
        self._patterns = [[re.compile(translate(part)) for part in glob.split("/")] for glob in globs]
        self._files: set[str] = set()
        self._folders: dict[str, tuple[int, _Patterns]] = {}
        self._next_sweep = 0.0

    def changed_since(self, moment: datetime) -> set[str]:
        since = moment.timestamp()
        if time.monotonic() >= self._next_sweep:
            began = time.thread_time()
            self._files, self._folders = set(), {}
            self._walk(self._root, self._patterns, since)
            pause_s = (time.thread_time() - began) / SWEEP_SHARE_OF_CORE
            self._next_sweep = time.monotonic() + max(SWEEP_AT_MOST_EVERY_S, pause_s)
        else:
            for folder, (changed_ns, patterns) in list(self._folders.items()):
                with suppress(OSError):
                    if os.stat(folder).st_mtime_ns != changed_ns:
                        self._walk(folder, patterns, since)
        return set(self._files)

    def _walk(self, folder: str, patterns: _Patterns, since: float) -> bool:
        """Note what changed below `folder`, and say whether it is in use. The patterns bound the depth."""
        status = os.stat(folder)
        in_use = folder == self._root or status.st_mtime > since - IN_USE_S
        with os.scandir(folder) as entries:
            for entry in entries:
                rests = [pattern[1:] for pattern in patterns if pattern[0].match(entry.name)]
                # Files come and go while we look; only the root's failure is worth reporting.
                try:
                    if rests and entry.is_dir():
                        deeper = [rest for rest in rests if rest]
                        in_use |= bool(deeper) and self._walk(entry.path, deeper, since)
                    elif [] in rests and entry.is_file() and entry.stat().st_mtime >= since:
                        self._files.add(entry.path)
                        in_use = True
                except OSError:
                    continue
        if in_use:
            self._folders[folder] = status.st_mtime_ns, patterns
        return in_use
