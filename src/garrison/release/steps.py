"""The steps of a release. Each can be run again after an interruption, wherever that fell."""

from collections.abc import Callable

from garrison.base.files import stamp
from garrison.base.saving import replace_file
from garrison.handoff.wording import some
from garrison.release import artifacts, builders, building, checks, commands, history, remote
from garrison.release.model import Job, Release, ReleaseError, Step, Tool
from garrison.release.project import Project, literally


def find_commit(project: Project, release: Release) -> str | None:
    """The release's own commit, which may have been made just before an interruption."""
    if release.commit or Step.BUILD not in release.done or not (names := [*release.paths, *release.generated]):
        return None if release.commit == release.start else release.commit
    if not history.resolve(project, release.branch_ref):
        return None
    subject = "--fixed-strings", f"--grep={release.message.splitlines()[0]}"
    commits = f"{release.start}..{release.branch_ref}"
    return project.git("rev-list", "--max-count=1", *subject, commits, *literally(*names)) or None


def has_tag(project: Project, release: Release) -> bool:
    """Whether the tag is there, and is this release's."""
    ref = release.tag_ref
    is_annotated = history.resolve(project, f"{ref}^{{tag}}") is not None
    return Step.COMMIT in release.done and is_annotated and history.resolve(project, f"{ref}^{{}}") == release.commit


def _test(project: Project, release: Release) -> None:
    commands.run(project, release, Step.TEST, Job(Tool.COMMAND, release.test or ""))
    # What the test built has the old version, and is no artifact.
    release.stamps = artifacts.stamps(project, release)


def _bump(project: Project, release: Release) -> None:
    for edit in release.edits:
        if checks.content(project, edit.path) not in edit.contents:
            raise ReleaseError(f"{edit.path} changed during the test. Have the test leave it alone.")
        replace_file(project.root / edit.path, edit.after)


def _build(project: Project, release: Release) -> None:
    building.build(project, release)
    if release.build.tool is not Tool.NONE and not release.artifacts:
        release.warnings.append(f"The build left nothing in {release.dist}, so there are no checksums.")
    new = set(history.changes(project, project.scope).untracked) - set(release.untracked)
    if left := sorted(
        n for n in new if not (artifacts.could_be(project, release, n) or checks.is_generated(release, n))
    ):
        release.warnings.append(f"The test or the build left {some(left)}. Commit or ignore that.")


def _commit(project: Project, release: Release) -> None:
    checks.insist(checks.before_commit(project, release))
    changes = history.changes(project, *release.generated) if release.generated else history.Changes([], [])
    if changes.untracked:
        project.git("add", *literally(*changes.untracked))
    if names := [*release.paths, *changes.tracked, *changes.untracked]:
        # With --only, what others have staged stays staged. The user's hooks and signing apply.
        options = "--quiet", "--only", "--cleanup=whitespace", f"--message={release.message}"
        theirs = history.staged(project) - set(names)
        if reason := commands.git_aloud(project, "commit", *options, *literally(*names)):
            raise ReleaseError(f"The commit failed: {reason}")
        release.commit = find_commit(project, release) or history.resolve(project, "HEAD")
        _follow_hooks(project, release, theirs)
    else:
        release.commit = release.start


def _follow_hooks(project: Project, release: Release, theirs: set[str]) -> None:
    """With --only, what a hook stages reaches the commit but not the index, so the next commit would revert it."""
    committed = project.names("diff-tree", "-r", "-z", "--name-only", f"{release.commit}^", f"{release.commit}", "--")
    if behind := sorted(history.staged(project).intersection(committed) - theirs):
        project.git("restore", "--staged", *literally(*behind))
        release.warnings.append(f"A hook changed {some(behind)} in the commit, after the build.")


def _tag(project: Project, release: Release) -> None:
    if not has_tag(project, release):
        message = f"{release.message}\n\n{release.notes}".encode()
        options = "--annotate", "--cleanup=whitespace", "--file=-"
        project.git("tag", *options, "--", release.tag, release.commit or release.start, stdin=message)


def _publish(project: Project, release: Release) -> None:
    job = builders.choose_publish(project)
    if job.tool is Tool.NONE:
        return
    checks.insist(checks.before_publishing(project, release))
    if job.tool is Tool.COMMAND and not artifacts.are_intact(project, release):
        building.build(project, release)
    checksums = project.root / release.dist / artifacts.CHECKSUMS
    before = stamp(checksums)
    commands.run(project, release, Step.PUBLISH, job)
    release.published = True
    # It builds anew, from the tagged commit.
    if job.tool is Tool.GORELEASER:
        building.gather(project, release, checksums=stamp(checksums) in (before, None))


STEPS: dict[Step, Callable[[Project, Release], None]] = {
    Step.TEST: _test,
    Step.BUMP: _bump,
    Step.BUILD: _build,
    Step.COMMIT: _commit,
    Step.TAG: _tag,
    Step.PUSH: remote.push,
    Step.PUBLISH: _publish,
}
