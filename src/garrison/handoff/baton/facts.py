"""What git and the work store know about the worktree that a handoff describes."""

import os
from collections.abc import Iterator

from garrison.base.git import real
from garrison.base.plumbing import git
from garrison.handoff.baton.draft import Stamp
from garrison.handoff.baton.model import Baseline
from garrison.handoff.model import Receipt
from garrison.handoff.receipts import latest
from garrison.handoff.records import Site
from garrison.handoff.snapshot import changed_paths
from garrison.world.terms import HANDOFF_FILE

_RECENT_RECEIPTS = 50


def changed_since(site: Site, old: str, tree: str) -> tuple[str, ...] | None:
    own = (HANDOFF_FILE, os.path.relpath(real(site.root / HANDOFF_FILE), site.root))
    paths = changed_paths(site.root, old, tree)
    return None if paths is None else tuple(path for path in paths if path not in own)


def receipts_for(site: Site, tree: str) -> tuple[Receipt, ...]:
    """The latest run of each command on this tree, or on one that differs from it in HANDOFF.md alone."""
    with site.records() as records:
        runs = [*records.receipts.newest(limit=_RECENT_RECEIPTS), *records.receipts.newest(tree)]
    alike = {other for other in {run.tree for run in runs} if changed_since(site, other, tree) == ()}
    return latest(run for run in runs if run.tree in alike)


def baselines(site: Site, stamp: Stamp | None) -> Iterator[tuple[Baseline, str, str | None]]:
    """What to compare with, best first, each with the commit to list history from. Snapshots are never pushed."""
    if stamp:
        yield "snapshot", stamp.tree, stamp.commit
    last = git(site.root, "rev-list", "-1", "HEAD", "--", HANDOFF_FILE, ok=(0, 128)).decode().strip()
    # The commit says when this text was written only if it holds this text.
    if last and not git(site.root, "status", "--porcelain", "--ignored", "--", HANDOFF_FILE):
        yield "handoff_commit", last, last
    if stamp and stamp.commit:
        yield "base_commit", stamp.commit, stamp.commit


def commit_id(site: Site, name: str) -> str | None:
    return git(site.root, "rev-parse", "--quiet", "--verify", f"{name}^{{commit}}", ok=(0, 1)).decode().strip() or None


def commits_since(site: Site, commit: str | None) -> tuple[str, ...] | None:
    if commit and not commit_id(site, commit):
        return None
    if not commit_id(site, "HEAD"):
        return ()
    log = git(site.root, "log", "--no-show-signature", "--format=%h %s", f"{commit}..HEAD" if commit else "HEAD", "--")
    return tuple(line.decode(errors="replace") for line in log.splitlines())


def branch(site: Site) -> str:
    return git(site.root, "branch", "--show-current").decode(errors="replace").strip()
