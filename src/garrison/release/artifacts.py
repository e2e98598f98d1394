"""What a build made, and the checksums and notes that go with it."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from garrison.base.files import sha256_of, stamp
from garrison.base.saving import replace_file
from garrison.release.model import Release, Tool
from garrison.release.project import Project

CHECKSUMS = "SHA256SUMS"
NOTES = "RELEASE_NOTES.md"
_ARCHIVES = (".zip", ".xpi", ".crx", ".vsix", ".tgz", ".tar", ".tar.gz", ".tar.xz", ".tar.zst", ".whl", ".deb", ".rpm")
_GORELEASER_RECORDS = ("artifacts.json", "metadata.json", "config.yaml", "CHANGELOG.md")


def could_be(project: Project, release: Release, name: str) -> bool:
    path = project.root / name
    is_archive = name.endswith(_ARCHIVES) and path.parent in _archive_folders(project)
    return is_archive or path.is_relative_to(project.root / release.dist)


def stamps(project: Project, release: Release) -> dict[str, tuple[int, int, int]]:
    return {project.name_of(path): found for path in _candidates(project, release) if (found := stamp(path))}


def written(project: Project, release: Release) -> list[Path]:
    """Since the release began, so that an older release's files in `dist` are not taken for this one's."""
    return [project.root / name for name, now in stamps(project, release).items() if release.stamps.get(name) != now]


def collect(project: Project, release: Release) -> dict[str, str]:
    dist = project.root / release.dist
    ours = (CHECKSUMS, NOTES, ".gitignore", *(_GORELEASER_RECORDS if release.build.tool is Tool.GORELEASER else ()))
    made = (path for path in written(project, release) if not (path.parent == dist and path.name in ours))
    return {project.name_of(path): sha256_of(path) for path in sorted(made)}


def are_intact(project: Project, release: Release) -> bool:
    paths = {project.root / name: sha256 for name, sha256 in release.artifacts.items()}
    return all(path.is_file() and sha256_of(path) == sha256 for path, sha256 in paths.items())


def describe(project: Project, release: Release, *, checksums: bool) -> None:
    dist = project.root / release.dist
    dist.mkdir(parents=True, exist_ok=True)
    replace_file(dist / NOTES, release.notes.encode())
    if checksums:
        names = {os.path.relpath(project.root / name, dist): sha256 for name, sha256 in release.artifacts.items()}
        replace_file(dist / CHECKSUMS, os.fsencode("".join(_lines(names.items()))))


def _lines(sums: Iterable[tuple[str, str]]) -> Iterator[str]:
    """As `sha256sum --check` reads them, where a leading backslash says that the name has escapes."""
    for name, sha256 in sums:
        escaped = name.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")
        yield ("\\" if escaped != name else "") + f"{sha256}  {escaped}\n"


def _archive_folders(project: Project) -> set[Path]:
    """Where builds that were not written for Garrison leave theirs."""
    near = (project.folder / name for name in (".", "build", "out", "web-ext-artifacts"))
    return {*near, project.root / "dist"}


def _candidates(project: Project, release: Release) -> Iterator[Path]:
    archives = (path for folder in _archive_folders(project) for path in folder.glob("*"))
    yield from (path for path in archives if path.name.endswith(_ARCHIVES) and path.is_file())
    yield from (path for path in (project.root / release.dist).rglob("*") if path.is_file())
