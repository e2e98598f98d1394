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

SWEEP_SHARE_OF_CORE = 0.001
SWEEP_AT_MOST_EVERY_S = 2.0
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

    def _walk(self, folder: str, patterns: _Patterns, since: float) -> float:
        """Note what changed below `folder`, and return the time of its latest file. The patterns bound the depth."""
        status = os.stat(folder)
        names = [pattern[0] for pattern in patterns if len(pattern) == 1]
        times = []
        with os.scandir(folder) as entries:
            for entry in entries:
                # Files come and go while we look; only the root's failure is worth reporting.
                try:
                    if entry.is_dir():
                        if deeper := [rest for first, *rest in patterns if rest and first.match(entry.name)]:
                            times.append(self._walk(entry.path, deeper, since))
                    elif any(name.match(entry.name) for name in names) and entry.is_file():
                        times.append(entry.stat().st_mtime)
                        if times[-1] >= since:
                            self._files.add(entry.path)
                except OSError:
                    continue
        # An empty folder was made for a file that is about to come.
        latest = max(times, default=status.st_mtime)
        if latest > since - IN_USE_S or folder == self._root:
            self._folders[folder] = status.st_mtime_ns, patterns
        return latest
