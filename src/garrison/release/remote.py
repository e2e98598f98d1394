"""Push the commit and the tag together, and learn what became of them."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.plumbing import git
from garrison.release import commands, history
from garrison.release.model import Release, ReleaseError
from garrison.release.project import Project

# The user typed --push, and may have a password to give.
_MAY_ASK = {"GIT_TERMINAL_PROMPT": os.environ.get("GIT_TERMINAL_PROMPT", "1")}


class UnreachableError(ReleaseError):
    """It is not known whether the remote has the release."""


class _Refs(NamedTuple):
    branch: str | None
    tag: str | None


def name_of(project: Project, release: Release) -> str | None:
    """The setting, or where a plain `git push` would go."""
    keys = f"branch.{release.branch}.pushRemote", "remote.pushDefault", f"branch.{release.branch}.remote"
    remotes = project.git("remote").split()
    if project.settings.remote:
        return project.settings.remote if project.settings.remote in remotes else None
    choices = (*(project.git("config", "--get", key, ok=(0, 1)) for key in keys), "origin")
    return next((name for name in choices if name in remotes), remotes[0] if len(remotes) == 1 else None)


def obstacles(project: Project, release: Release) -> Iterator[str]:
    try:
        name, theirs = _ask(project, release)
    except UnreachableError as error:
        yield str(error)
        return
    if theirs.tag and theirs.tag != _our_tag(project, release):
        yield f"{name} has a tag {release.tag} already. Fetch it, and release a version that is free."
    elif not theirs.tag and theirs.branch and not history.contains(project, release.branch_ref, theirs.branch):
        yield f"{name} has commits on {release.branch} that you lack. Pull them first."


def has_release(project: Project, release: Release) -> bool:
    ours = _our_tag(project, release)
    return ours is not None and _ask(project, release)[1].tag == ours


def push(project: Project, release: Release) -> None:
    name, theirs = _ask(project, release)
    if theirs.tag and theirs.tag == _our_tag(project, release):
        return
    commit, tag = release.commit or release.start, release.tag_ref
    # The branch has gone ahead where a later release of another subproject was pushed first.
    is_there = theirs.branch and history.contains(project, theirs.branch, commit)
    refs = [f"{tag}:{tag}"] if is_there else [f"{commit}:{release.branch_ref}", f"{tag}:{tag}"]
    options = "-c", "advice.pushUpdateRejected=false", "push", "--quiet", "--atomic", "--no-follow-tags"
    reason = commands.git_aloud(project, *options, "--", name, *refs)
    # A connection can break after the remote has taken it.
    if reason and not has_release(project, release):
        raise ReleaseError(f"The push to {name} was rejected: {reason}")


def _our_tag(project: Project, release: Release) -> str | None:
    return history.resolve(project, release.tag_ref)


def _ask(project: Project, release: Release) -> tuple[str, _Refs]:
    if (name := name_of(project, release)) is None:
        raise UnreachableError("There is no remote to push to. Add one, or name it as `remote` under [release].")
    wanted = release.branch_ref, release.tag_ref
    try:
        address = project.git("remote", "get-url", "--push", "--", name)
        lines = os.fsdecode(git(project.root, "ls-remote", "--", address, *wanted, env=_MAY_ASK)).split("\n")
    except UserError as error:
        raise UnreachableError(f"{name} cannot be reached: {_reason(error)}") from error
    found = {ref: commit for commit, _, ref in (line.partition("\t") for line in lines)}
    return name, _Refs(*map(found.get, wanted))


def _reason(error: UserError) -> str:
    return error.message.partition(": ")[2]
