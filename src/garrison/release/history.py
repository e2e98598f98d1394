"""What git knows: tags, commits and uncommitted changes."""

from typing import NamedTuple

from garrison.base.text import encodable, printable
from garrison.release.project import Project, literally
from garrison.release.versions import Version, parse

# Ends with 1 for "no".
_ASKING = (0, 1)


class Tag(NamedTuple):
    name: str
    version: Version


class Changes(NamedTuple):
    tracked: list[str]
    untracked: list[str]


def resolve(project: Project, name: str) -> str | None:
    return project.git("rev-parse", "--quiet", "--verify", "--end-of-options", name, ok=_ASKING) or None


def branch(project: Project) -> str | None:
    return project.git("symbolic-ref", "--quiet", "HEAD", ok=_ASKING).removeprefix("refs/heads/") or None


def contains(project: Project, newer: str, older: str) -> bool:
    """False too where `older` was never fetched."""
    known = all(resolve(project, f"{commit}^{{commit}}") for commit in (newer, older))
    return known and not project.git("rev-list", "--max-count=1", older, f"^{newer}", "--")


def last_tag(project: Project, prefix: str) -> Tag | None:
    """The highest version that HEAD descends from, so a maintenance branch has its own."""
    names = project.git("for-each-ref", "--merged=HEAD", "--format=%(refname:strip=2)", "refs/tags").split("\n")
    tags = [
        Tag(name, version)
        for name in names
        if name.startswith(prefix) and (version := parse(rest := name.removeprefix(prefix)))
        # Not a moving tag such as `v2`, or another project's `v1.0` when the prefix is empty.
        if len(version.numbers) > 1 and rest == version.text
    ]
    return max(tags, key=lambda tag: tag.version.rank(), default=None)


def differs(project: Project, old: str, new: str, *names: str) -> bool:
    return bool(project.git("diff-tree", "-r", "--name-only", old, new, *literally(*names)))


def changes(project: Project, *names: str) -> Changes:
    options = "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none"
    entries = project.names("status", *options, *literally(*names))
    return Changes(
        [entry[3:] for entry in entries if not entry.startswith("??")],
        [entry[3:] for entry in entries if entry.startswith("??")],
    )


def staged(project: Project) -> set[str]:
    return set(project.names("diff-index", "--cached", "-z", "--name-only", "HEAD", "--"))


def notes(project: Project, since: Tag | None) -> str:
    """A line for each commit that touched the project, newest first."""
    commits = f"refs/tags/{since.name}..HEAD" if since else "HEAD"
    options = "-z", "--no-merges", "--no-show-signature", "--no-follow", "--encoding=UTF-8", "--format=%s (%h)"
    subjects = project.names("log", *options, commits, *literally(project.scope))
    return "".join(f"- {printable(encodable(subject))}\n" for subject in subjects)
