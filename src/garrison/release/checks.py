"""What must hold before a release begins, goes on or is published. Each problem comes with its next step."""

import os
from collections.abc import Iterator
from pathlib import PurePosixPath

from garrison.base.config import REPOSITORY_FILE
from garrison.base.errors import UserError
from garrison.handoff.wording import some
from garrison.release import artifacts, builders, history, journal, remote
from garrison.release.model import Release, ReleaseError, Step, Tool
from garrison.release.project import Project, literally
from garrison.release.versions import PARTS, parse

_UNDER_WAY = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}


def insist(problems: Iterator[str]) -> None:
    if found := list(problems):
        raise ReleaseError(" ".join(found))


def before_start(project: Project, release: Release, bump: str) -> Iterator[str]:
    if not release.branch:
        yield "HEAD is detached. Switch to a branch."
    for file, what in _UNDER_WAY.items():
        if (project.git_dir / file).exists():
            yield f"A {what} is under way. Finish it first."
    changes = history.changes(project, project.scope, *release.paths)
    untracked = [name for name in changes.untracked if not artifacts.could_be(project, release, name)]
    if dirty := changes.tracked + untracked:
        yield f"There are uncommitted changes: {some(dirty)}. Commit, stash or ignore them."
    if taken := list(_tag_taken(project, release)):
        yield from taken
    else:
        yield from _against_last_tag(project, release, bump)
    try:
        project.git("var", "GIT_COMMITTER_IDENT")
    except UserError:
        yield "Git does not know who you are. Set user.name and user.email with `git config`."
    if program := builders.missing_program(release.build):
        yield f"The build needs {program}. Install it, or set `build` under [release] in {REPOSITORY_FILE}."
    if release.push and release.branch:
        yield from before_push(project, release)


def before_resuming(project: Project, release: Release) -> Iterator[str]:
    # A finished local release is not under way, so there is nothing to abort.
    is_local = (recorded := journal.load(project)) and not recorded.remaining
    anew = "Release again." if is_local else "Give --abort, and release again."
    if Step.COMMIT not in release.done:
        if (lock := project.git_dir / "index.lock").exists():
            yield f"{lock} exists. Delete it if no git is running."
        yield from _moved(project, release)
        ours = {edit.path for edit in release.edits if content(project, edit.path) in edit.contents}
        if foreign := _changed(project, release, but=ours):
            yield f"Changed since the release began: {some(foreign)}. Put that back, or give --abort."
    elif not history.contains(project, release.branch_ref, release.commit or release.start):
        yield f"The commit of {release.tag} is no longer on {release.branch}. {anew}"
    elif Step.TAG in release.done and history.resolve(project, f"{release.tag_ref}^{{}}") != release.commit:
        yield f"The tag {release.tag} was moved or deleted. {anew}"
    elif Step.PUSH in release.remaining:
        yield from before_push(project, release)


def before_commit(project: Project, release: Release) -> Iterator[str]:
    """What was tested and built must be what is tagged."""
    yield from _moved(project, release)
    yield from _tag_taken(project, release)
    bumped = {edit.path for edit in release.edits if content(project, edit.path) == edit.after}
    if foreign := _changed(project, release, but=bumped):
        yield (
            f"Changed during the test or the build: {some(foreign)}. "
            f"If that belongs in the commit, list it as `generated` under [release] in {REPOSITORY_FILE}."
        )


def before_push(project: Project, release: Release) -> Iterator[str]:
    publish = builders.choose_publish(project)
    program = builders.missing_program(publish) or (release.lacking if publish.tool is Tool.COMMAND else None)
    if program:
        yield f"Publishing needs {program}. Install it, or set `publish` and `build` under [release] in garrison.toml."
    yield from remote.obstacles(project, release)


def before_publishing(project: Project, release: Release) -> Iterator[str]:
    """A publisher reads the files as they are now. Only its own command may have been mended since."""
    options = "-z", "--name-only", "--no-renames", "--no-relative"
    changed = project.names("diff", *options, release.tag_ref, *literally(project.scope))
    if changed := [name for name in changed if PurePosixPath(name).name != REPOSITORY_FILE]:
        yield f"Changed since {release.tag}: {some(changed)}. Put that back, so that what is published is the tag."


def is_generated(release: Release, name: str) -> bool:
    return any(PurePosixPath(name).is_relative_to(generated) for generated in release.generated)


def content(project: Project, name: str) -> bytes | None:
    path = project.root / name
    return path.read_bytes() if os.path.isfile(path) else None


def _changed(project: Project, release: Release, *, but: set[str]) -> list[str]:
    names = {*history.changes(project, project.scope).tracked, *release.paths} - but
    return sorted(name for name in names if not is_generated(release, name))


def _tag_taken(project: Project, release: Release) -> Iterator[str]:
    if history.resolve(project, release.tag_ref):
        yield f"The tag {release.tag} exists already. Give --bump a version that is free."


def _against_last_tag(project: Project, release: Release, bump: str) -> Iterator[str]:
    if (last := history.last_tag(project, release.tag_prefix)) is None:
        if not release.notes and project.folder != project.root:
            yield f"No commit has touched {project.scope}, so there is nothing to release."
        return
    previous, new = parse(release.previous or ""), parse(release.version)
    if bump in PARTS and previous and previous.rank() < last.version.rank():
        yield (
            f"The versions disagree: the files have {previous.text}, and the last tag is {last.name}. "
            "Give --bump the version that you want, or set `files = []` under [release] if only the tags count."
        )
    # A candidate that proved good is released as it is.
    is_promoted = last.version.is_prerelease and new and not new.is_prerelease
    if not is_promoted and not history.differs(project, f"refs/tags/{last.name}", "HEAD", project.scope):
        yield f"Nothing has changed since {last.name}, so there is nothing to release."
        if release.push and (latest := journal.load(project)) and latest.tag == last.name and not latest.push:
            yield f"{project.command('--continue --push')} pushes that one."


def _moved(project: Project, release: Release) -> Iterator[str]:
    """Commits to other subprojects do no harm."""
    if history.branch(project) != release.branch:
        yield f"The release began on {release.branch}, which is no longer checked out."
    elif history.differs(project, release.start, "HEAD", project.scope, *release.paths):
        yield "A commit has changed the project since the release began. It has to start again."
