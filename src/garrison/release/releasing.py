"""Start, continue or abort a release.

The record is saved after each step and each step can be repeated, so continuing is the same loop as starting. A step
that fails takes the release back, unless the remote may have it. An interruption leaves it for `--continue`.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.saving import DRAFT_PATTERN, locked, replace_file, writing
from garrison.release import artifacts, checks, history, journal, planning, remote, report, steps, undoing
from garrison.release.model import Failure, Release, ReleaseError, Result, Step
from garrison.release.project import Project
from garrison.release.versions import bumped, parse

Tell = Callable[[str], None]


def start(
    directory: Path, *, bump: str | None, tag_prefix: str | None, push: bool, dry_run: bool, tell: Tell
) -> Result:
    project = Project.at(directory)
    with nullcontext() if dry_run else _turn(project, tell):
        if (last := journal.load(project)) and _is_open(last):
            raise UserError(f"The release of {last.tag} is not finished.", hint=_ways_on(project))
        bump = "patch" if bump is None else bump
        release = planning.plan(project, bump=bump, tag_prefix=tag_prefix, push=push)
        if stopped := _stop(project, release, checks.before_start(project, release, bump), dry_run):
            return stopped
        release.stamps = artifacts.stamps(project, release)
        return _run(project, release, tell)


def resume(
    directory: Path, *, bump: str | None, tag_prefix: str | None, push: bool, dry_run: bool, tell: Tell
) -> Result:
    project = Project.at(directory)
    with nullcontext() if dry_run else _turn(project, tell):
        release = journal.load(project)
        if release:
            release.push |= push
        if not release or not _is_open(release):
            raise _nothing_open(project)
        if release.undoing:
            raise UserError(f"{release.tag} was being taken back.", hint=f"{project.command('--abort')} finishes that.")
        _check_same(release, bump, tag_prefix)
        _catch_up(project, release)
        return _stop(project, release, checks.before_resuming(project, release), dry_run) or _run(
            project, release, tell
        )


def abort(directory: Path, *, tell: Tell) -> Result:
    project = Project.at(directory)
    with _turn(project, tell), writing():
        if not (release := journal.load(project)) or not _is_open(release):
            raise _nothing_open(project)
        release.warnings = []
        if _was_pushed(project, release):
            release.warnings.append(f"{release.tag} is pushed already, so its commit and tag stay.")
            journal.forget(project)
        elif release.kept:
            release.warnings.append(_keep_local(project, release))
        else:
            _undo(project, release, everything=False)
        return report.result(project, release, "aborted")


def advice(directory: Path) -> str:
    """After an interruption."""
    project = Project.at(directory)
    if (release := journal.load(project)) and _is_open(release):
        return f"{release.tag} is not finished: {_ways_on(project)}"
    return "No release is under way."


def _ways_on(project: Project) -> str:
    return f"{project.command('--continue')} finishes it, and `--abort` gives it up."


def _is_open(release: Release) -> bool:
    return release.undoing or bool(release.remaining)


def _nothing_open(project: Project) -> UserError:
    return UserError(
        f"No release of {project.folder} is under way.", hint="Start one with --bump, or give -d another folder."
    )


@contextmanager
def _turn(project: Project, tell: Tell) -> Iterator[None]:
    """One release at a time in a worktree, as its subprojects share a branch and an index."""
    folder = journal.folder_of(project)
    waiting = partial(tell, "Waiting for another release in this worktree.")
    with ExitStack() as stack:
        with writing():
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(locked(folder.parent / "lock", on_wait=waiting))
        yield


def _stop(project: Project, release: Release, problems: Iterator[str], dry_run: bool) -> Result | None:
    try:
        checks.insist(problems)
    except ReleaseError as error:
        return report.result(project, release, "failed", Failure(Step.CHECK, f"{error} No step was run."))
    return report.result(project, release, "planned") if dry_run else None


def _check_same(release: Release, bump: str | None, tag_prefix: str | None) -> None:
    """The first command may be given again with --continue added, but no other."""
    previous = parse(release.previous or "0.0.0")
    version = bumped(previous, bump).text if previous and bump is not None else release.version
    prefix = release.tag_prefix if tag_prefix is None else tag_prefix
    if prefix + version != release.tag:
        raise UserError(
            f"The release under way is {release.tag}, not {prefix}{version}.",
            hint="Leave out --bump and --tag-prefix to finish it, or give --abort.",
        )


def _catch_up(project: Project, release: Release) -> None:
    """Bring the record in line with what happened after it was last saved."""
    if Step.COMMIT in release.done:
        return
    if commit := steps.find_commit(project, release):
        release.commit = commit
        release.done.append(Step.COMMIT)
    elif any(checks.content(project, edit.path) != edit.after for edit in release.edits):
        release.done = [step for step in release.done if step is Step.TEST]


def _run(project: Project, release: Release, tell: Tell) -> Result:
    _remove_drafts(project, release)
    release.untracked = history.changes(project, project.scope).untracked
    with writing():
        replace_file(journal.notes_file(project), release.notes.encode())
    journal.save(project, release)
    # Once the commit is made, the user may work on in the project.
    was_clean = Step.COMMIT not in release.done
    for step in release.remaining:
        tell(f"{step:<8}{report.describe(project, release, step)}")
        try:
            with writing():
                steps.STEPS[step](project, release)
        except (ReleaseError, UserError) as error:
            reason = f"The {step} failed: {error.message}" if isinstance(error, UserError) else str(error)
            outcome = _after_failure(project, release, step, error, was_clean)
            return report.result(project, release, "failed", Failure(step, f"{reason} {outcome}"))
        release.done.append(step)
        release.kept |= not release.remaining
        journal.save(project, release)
    return report.result(project, release, "released")


def _after_failure(project: Project, release: Release, step: Step, error: Exception, was_clean: bool) -> str:
    if step is Step.PUBLISH:
        return (
            f"{release.tag} is pushed. {project.command('--continue')} publishes it, and `--abort` leaves it at that."
        )
    if isinstance(error, remote.UnreachableError):
        return f"{release.tag} is kept, since the push may have arrived. {_ways_on(project)}"
    if release.kept:
        return _keep_local(project, release)
    release.warnings = []
    try:
        with writing():
            _undo(project, release, everything=was_clean)
    except UserError as second:
        return f"Taking it back failed too: {second.message} Fix that, then run {project.command('--abort')}."
    return " ".join([f"The release of {release.tag} was taken back.", *release.warnings])


def _keep_local(project: Project, release: Release) -> str:
    release.push = False
    journal.save(project, release)
    return f"{release.tag} stays a local release."


def _remove_drafts(project: Project, release: Release) -> None:
    """Those of a run that was killed while it wrote a file."""
    with writing():
        for folder in {project.root / release.dist, *((project.root / name).parent for name in release.paths)}:
            for draft in folder.glob(DRAFT_PATTERN):
                draft.unlink()


def _was_pushed(project: Project, release: Release) -> bool:
    if Step.PUSH in release.done or Step.PUSH not in release.remaining[:1]:
        return Step.PUSH in release.done
    try:
        return remote.has_release(project, release)
    except remote.UnreachableError:
        release.warnings.append("The remote cannot be reached. If the push did arrive, a pull brings it back.")
        return False


def _undo(project: Project, release: Release, *, everything: bool) -> None:
    _remove_drafts(project, release)
    release.warnings += list(undoing.undo(project, release, everything=everything))
    release.done, release.commit, release.artifacts = [], None, {}
