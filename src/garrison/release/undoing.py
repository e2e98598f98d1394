"""Take back a release that was not pushed, and lose nothing that someone else may have written meanwhile."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from garrison.base.saving import replace_file
from garrison.handoff.wording import some
from garrison.release import artifacts, checks, history, journal, steps
from garrison.release.model import Release
from garrison.release.project import Project, literally


def undo(project: Project, release: Release, *, everything: bool) -> Iterator[str]:
    """Yields what the user should know. It can be run again if it is interrupted.

    With `everything`, all that changed in the project is put back. That suits a failure, which follows the test and
    the build at once, and not an abort or a later push, which may follow hours of other work.
    """
    release.undoing = True
    release.commit = release.commit or steps.find_commit(project, release)
    journal.save(project, release)
    if steps.has_tag(project, release):
        project.git("update-ref", "-d", release.tag_ref)
    yield from _drop_commit(project, release)
    if history.branch(project) == release.branch:
        doubtful = _remove_artifacts(project, release, everything)
        yield from _restore(project, release, everything, doubtful)
    else:
        yield f"Another branch is checked out, so its files were left alone. Look at {some(release.paths)}."
    journal.forget(project)


def _drop_commit(project: Project, release: Release) -> Iterator[str]:
    if (commit := steps.find_commit(project, release)) is None:
        return
    if history.resolve(project, release.branch_ref) == commit:
        # Git refuses if the branch has moved since that look.
        project.git("update-ref", "-m", f"release: undo {release.tag}", release.branch_ref, f"{commit}^", commit)
    elif history.contains(project, release.branch_ref, commit):
        yield f"The commit {commit[:12]} stays, since others follow it. `git revert` takes it back."


def _remove_artifacts(project: Project, release: Release, everything: bool) -> set[str]:
    """Returns the new files that may be half of a build, or something that was put there since."""
    dist, doubtful = project.root / release.dist, set()
    tracked = set(project.names("ls-files", "-z"))
    for path in artifacts.written(project, release):
        if (name := project.name_of(path)) in tracked or path == dist / ".gitignore":
            continue
        is_known = name in release.artifacts or path in (dist / artifacts.CHECKSUMS, dist / artifacts.NOTES)
        if is_known or (everything and path.is_relative_to(dist)):
            path.unlink()
            _prune(project, path.parent)
        elif path.is_relative_to(project.folder if everything else dist):
            doubtful.add(name)
    return doubtful


def _restore(project: Project, release: Release, everything: bool, doubtful: set[str]) -> Iterator[str]:
    changes = history.changes(project, project.scope, *release.paths)
    bumped = [e for e in release.edits if e.path in changes.tracked and checks.content(project, e.path) in e.contents]
    for edit in bumped:
        replace_file(project.root / edit.path, edit.before)
    # Only if need be, since a locked index may be why the commit failed.
    if staged := history.staged(project).intersection(edit.path for edit in bumped):
        project.git("restore", "--staged", *literally(*staged))
    others = [name for name in changes.tracked if name not in {edit.path for edit in bumped}]
    if not everything and (edited := [name for name in others if name in release.paths]):
        yield f"Edited since, and left with the new version: {some(edited)}."

    def chosen(names: Iterable[str]) -> list[str]:
        return sorted(name for name in names if everything or checks.is_generated(release, name))

    folder = journal.folder_of(project) / f"set-aside-{secrets.token_hex(4)}"
    if tracked := chosen(others):
        for name in tracked:
            if (source := project.root / name).is_symlink() or source.is_file():
                shutil.copy2(source, _place(folder, name), follow_symlinks=False)
        project.git("restore", "--source=HEAD", "--staged", "--worktree", *literally(*tracked))
    # Only now, since a changed .gitignore would make ignored files seem new.
    new = set(history.changes(project, project.scope).untracked) - set(release.untracked)
    # A name that ends in a slash is a checkout of its own, in which an agent may be at work.
    untracked = sorted({*chosen(name for name in new if not name.endswith("/")), *doubtful})
    for name in untracked:
        shutil.move(project.root / name, _place(folder, name))
        _prune(project, (project.root / name).parent)
    if folder.exists():
        yield f"What else had changed ({some(tracked + untracked)}) is kept in {folder}."


def _place(folder: Path, name: str) -> Path:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    return folder / name


def _prune(project: Project, folder: Path) -> None:
    with suppress(OSError):
        while folder != project.folder and folder.is_relative_to(project.folder):
            os.rmdir(folder)
            folder = folder.parent
