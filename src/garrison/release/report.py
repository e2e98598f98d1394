"""A release as its user sees it."""

import difflib
from collections.abc import Iterator
from typing import Literal

from garrison.base.text import encodable
from garrison.release import artifacts, builders, remote
from garrison.release.documents import Document
from garrison.release.model import Artifact, Edit, Failure, Job, Planned, Release, Result, Step, Tool
from garrison.release.project import Project


def result(
    project: Project,
    release: Release,
    status: Literal["planned", "released", "failed", "aborted"],
    failure: Failure | None = None,
) -> Result:
    dist = project.root / release.dist
    return Result(
        status=status,
        directory=str(project.folder),
        previous=release.previous,
        version=release.version,
        tag=release.tag,
        previous_tag=release.previous_tag,
        commit=release.commit,
        files=[str(project.root / name) for name in release.paths],
        diff=encodable("".join(line for edit in release.edits for line in _diff(project, edit))),
        notes=release.notes,
        builder=release.build.tool,
        steps=[Planned(step, describe(project, release, step), step in release.done) for step in release.steps],
        artifacts=[Artifact(str(project.root / name), sha256) for name, sha256 in release.artifacts.items()],
        checksums_file=str(dist / artifacts.CHECKSUMS) if release.artifacts else None,
        notes_file=str(dist / artifacts.NOTES) if release.artifacts else None,
        pushed=Step.PUSH in release.done,
        published=release.published,
        warnings=release.warnings,
        failure=failure,
    )


def describe(project: Project, release: Release, step: Step) -> str:
    match step:
        case Step.TEST:
            return release.test or ""
        case Step.BUMP if release.edits:
            return f"{release.previous} -> {release.version} in {', '.join(release.paths)}"
        case Step.BUMP:
            return f"no file to change for {release.version}"
        case Step.BUILD:
            return _job(release.build, "nothing to build, so this only tags")
        case Step.COMMIT:
            return release.message.splitlines()[0] if release.edits or release.generated else "nothing to commit"
        case Step.TAG:
            return f"{release.tag}, annotated with the notes"
        case Step.PUSH:
            return (
                f"{release.branch} and {release.tag} to {remote.name_of(project, release) or 'no remote'}, atomically"
            )
        case _:
            return _job(builders.choose_publish(project), "nothing to publish")


def _job(job: Job, nothing: str) -> str:
    if job.tool is Tool.ZIP:
        return "zip the extension's tracked files"
    return f"{nothing} ({job.command})" if job.tool is Tool.NONE else job.command


def _diff(project: Project, edit: Edit) -> Iterator[str]:
    before, after = (Document.of(project.root / edit.path, data).text.splitlines() for data in edit.contents)
    lines = difflib.unified_diff(before, after, f"a/{edit.path}", f"b/{edit.path}", n=1, lineterm="")
    return (f"{line}\n" for line in lines)
