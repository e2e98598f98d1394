"""String the changes of a log into documents. Pure."""

import os
from collections.abc import Iterable
from functools import cache

from garrison.diet.history.blobs import Sizes
from garrison.diet.history.log import Change, Commit
from garrison.diet.history.model import Document, Snapshot

_UNKNOWN = (None, None, None, None, None)


def trace(commits: Iterable[Commit], sizes: Sizes) -> list[Document]:
    """A document goes with its file through renames, and goes on if a file is put where it was removed."""
    lives: list[list[Snapshot]] = []
    present: dict[str, list[Snapshot]] = {}
    removed: dict[str, list[Snapshot]] = {}
    show = cache(shown)
    for sha, time, changes in commits:
        for change in changes:
            if change.renamed_from in present and not is_gone(change, sizes):
                present[change.path] = present.pop(change.renamed_from)
        for change in changes:
            path = change.path
            if not is_gone(change, sizes):
                snapshots = present[path] = present.get(path) or removed.pop(path, [])
                if not snapshots:
                    lives.append(snapshots)
                snapshots.append(Snapshot(sha, time, show(path), *(sizes.get(change.blob or "") or _UNKNOWN)))
            elif path in present:
                removed[path] = present.pop(path)
                removed[path].append(Snapshot(sha, time, show(path), 0, 0, 0, 0, 0, removed=True))
    documents = (Document(snapshots[-1].path, snapshots) for snapshots in lives)
    return sorted(documents, key=lambda document: (document.path, not document.snapshots[-1].removed))


def is_gone(change: Change, sizes: Sizes) -> bool:
    """Whether it leaves no text file at its path. A blob that the clone lacks is taken for text."""
    return change.blob is None or sizes.get(change.blob, _UNKNOWN) is None


def shown(path: str) -> str:
    """With the bytes that are not UTF-8 spelled out, which keeps two such names apart."""
    return os.fsencode(path).decode(errors="backslashreplace")
