"""What a worktree shows now about a report: which of its files changed, and where its quotes are."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from garrison.base.git import find_checkout
from garrison.base.text import decode_saved
from garrison.handoff.model import Assignment, Location, Submission
from garrison.handoff.places import overlaps, resolved, with_targets
from garrison.handoff.quotes import Quotable
from garrison.handoff.records import Site
from garrison.handoff.sketches import changed_since
from garrison.handoff.snapshot import absent, tree_id

MAX_CITED_BYTES = 20_000_000
_PRUNED = "The tree has changed, and git has pruned the snapshot that would show where."
_NOT_HERE = "The tree differs, and this clone lacks the commit that would show where: push it, and fetch it here."


class Freshness(NamedTuple):
    changed: tuple[str, ...] = ()
    # Why nobody can tell what changed.
    lost: str | None = None

    @property
    def fresh(self) -> bool:
        return not self.changed and self.lost is None


class Survey:
    """One look: each worktree's snapshot is taken once, however many reports are judged."""

    def __init__(self, site: Site | None = None) -> None:
        self._site = site
        self._trees: dict[str, str | None] = {}

    def worktree_of(self, assignment: Assignment) -> str:
        """Its own. For one that was dispatched in another clone, the worktree that we are in stands for that."""
        if self._site and self._site.is_elsewhere(assignment.clone, assignment.worktree):
            return str(self._site.root)
        return assignment.worktree

    def tree(self, worktree: str) -> str | None:
        """None if the worktree is gone."""
        if worktree not in self._trees:
            checkout = find_checkout(Path(worktree))
            self._trees[worktree] = tree_id(checkout.root) if checkout and checkout.root == Path(worktree) else None
        return self._trees[worktree]

    def freshness(self, assignment: Assignment, submission: Submission) -> Freshness:
        """What the agent was meant to edit must be as it was reported; all else, as it was dispatched."""
        root, tree = Path(worktree := self.worktree_of(assignment)), self.tree(worktree)
        if tree is None:
            return Freshness(lost=f"Its worktree, {root}, is gone.")
        own = with_targets(root, assignment.brief.writable)
        watched = with_targets(root, (*assignment.brief.paths, *submission.report.cited))
        if not submission.compared:
            return Freshness(lost="It was reported from a clone that lacked the commit on which it was dispatched.")
        since_dispatch = changed_since(root, assignment.tree, assignment.sketch, tree)
        since_report = submission.tree and changed_since(root, submission.tree, submission.sketch, tree) if own else ()
        if since_dispatch is None or not isinstance(since_report, tuple):
            return Freshness(lost=_NOT_HERE if self._site and self._site.is_shared else _PRUNED)
        # An edit that was there when it reported counts even if it was undone since: the agent may have read it.
        changed = {path for path in (*since_dispatch, *submission.changed) if not overlaps(path, own)}
        changed.update(since_report)
        for path in absent(root, tree, watched):
            if overlaps(path, own):
                touched = _written_since(root / path, submission.at)
            else:
                deleted = path in assignment.brief.scope and not os.path.lexists(root / path)
                touched = deleted or _written_since(root / path, assignment.at)
            if touched:
                changed.add(path)
        return Freshness(tuple(sorted(path for path in changed if overlaps(path, watched))))


def follow(root: Path, locations: list[Location]) -> list[int | str]:
    """For each location, the line on which its quote is now, or why there is none."""
    found: dict[Location, int | str] = {}
    for path in {location.path for location in locations}:
        text = _quotable(root, path)
        for location in (location for location in locations if location.path == path):
            line = text if isinstance(text, str) else text.line_of(location.quote, location.line)
            found[location] = line or f"its quote is not in {path}"
    return [found[location] for location in locations]


def _quotable(root: Path, path: str) -> Quotable | str:
    # Checked at submit too, but a symlink can be made since.
    if resolved(root, path) is None:
        return f"{path} leaves the repository"
    file = root / path
    if not os.path.isfile(file):
        return f"{path} is not a file" if os.path.exists(file) else f"{path} does not exist"
    try:
        if file.stat().st_size > MAX_CITED_BYTES:
            return f"{path} is over the limit of {MAX_CITED_BYTES:,} bytes for a cited file"
        data = file.read_bytes()
    except OSError as error:
        return f"{path} cannot be read: {error.strerror}"
    try:
        return Quotable(decode_saved(data))
    except UnicodeDecodeError:
        return Quotable(data.decode("latin-1"))


def _written_since(path: Path, moment: datetime) -> bool:
    """No snapshot holds an ignored path, so its times are all there is to go by."""
    return any(written > moment.timestamp() for written in _change_times(path))


def _change_times(path: Path) -> Iterator[float]:
    below = (os.path.join(folder, name) for folder, folders, files in os.walk(path) for name in (*folders, *files))
    for each in chain([str(path)], below):
        with suppress(OSError):
            # Unlike mtime, no program can set it back.
            yield os.lstat(each).st_ctime
