"""Run the build, and gather what it made in `dist`."""

import json
import re
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path

from garrison.base.files import stamp
from garrison.base.git import real
from garrison.base.saving import replace_file
from garrison.base.text import encodable
from garrison.release import artifacts, commands, history, journal
from garrison.release.builders import STAGE_VARIABLE, is_npm_package
from garrison.release.model import Release, ReleaseError, Step, Tool
from garrison.release.project import Project, literally

_CACHES = re.compile(r"(.*?/)??(target|\.?zig-cache|[^/]+\.egg-info)(?=/)")
_NOT_PACKED = re.compile(
    r"(^|/)(\.|node_modules/)|^(tests?|web-ext-artifacts)/"
    r"|^(version\.ya?ml|garrison\.toml|package(-lock)?\.json|Makefile|(AGENTS|CLAUDE|GEMINI)\.md|issues/.*)$"
)


def build(project: Project, release: Release) -> None:
    if release.build.tool is Tool.NONE:
        return
    dist, stage = project.root / release.dist, journal.folder_of(project) / "stage"
    shutil.rmtree(stage, ignore_errors=True)
    stage.mkdir()
    checksums = stamp(dist / artifacts.CHECKSUMS)
    try:
        _run(project, release, stage)
    finally:
        _ignore_caches(project, release)
    if any(stage.iterdir()):
        _deliver(stage, dist)
    shutil.rmtree(stage)
    # One that the build wrote may be signed.
    gather(project, release, checksums=stamp(dist / artifacts.CHECKSUMS) in (checksums, None))


def gather(project: Project, release: Release, *, checksums: bool = True) -> None:
    release.artifacts = artifacts.collect(project, release)
    if release.artifacts:
        artifacts.describe(project, release, checksums=checksums)
    # npm would leave a folder that ignores itself out of the package.
    if release.build.tool is Tool.NPM_PACK or not is_npm_package(project):
        _ignore(project, release, release.dist)


def _run(project: Project, release: Release, stage: Path) -> None:
    if release.build.tool is Tool.ZIP:
        _pack(project, release, stage / f"{project.folder.name}-{release.version}.zip")
        return
    output = commands.run(project, release, Step.BUILD, release.build, {STAGE_VARIABLE: str(stage)})
    for path in _crate_files(project, output):
        shutil.copy(path, stage)


def _deliver(stage: Path, dist: Path) -> None:
    try:
        # Without the times, so that each is seen as new.
        shutil.copytree(stage, dist, dirs_exist_ok=True, copy_function=shutil.copy)
    except shutil.Error as error:
        _, _, reason = error.args[0][0]
        # On a full disk, the release cannot even be taken back until there is room.
        shutil.rmtree(stage, ignore_errors=True)
        raise ReleaseError(f"What was built cannot be copied: {reason}. Check the free space.") from error


def _pack(project: Project, release: Release, target: Path) -> None:
    """The extension's tracked files, with its manifest at the top. The same files give the same bytes."""
    with zipfile.ZipFile(target, "w") as archive:
        for inner, path in _packed(project, [project.root / release.build.command], ""):
            if encodable(inner) != inner:
                raise ReleaseError(f"The name of {path} is not UTF-8, which a zip file needs. Rename it.")
            entry = zipfile.ZipInfo(inner)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)


def _packed(project: Project, trail: list[Path], prefix: str) -> Iterator[tuple[str, Path]]:
    """Those in the last folder of `trail`. Extensions in one repository share code through links to folders."""
    for name in project.names("ls-files", "-z", "--recurse-submodules", *literally(project.name_of(trail[-1]))):
        path = project.root / name
        inner, target = prefix + path.relative_to(trail[-1]).as_posix(), real(path)
        if _NOT_PACKED.search(f"{inner}/" if target.is_dir() else inner):
            continue
        if not target.exists() or not target.is_relative_to(project.root):
            raise ReleaseError(f"{name} leads to nothing in the repository, so it cannot be packed. Mend or remove it.")
        if target.is_file():
            yield inner, path
        elif not any(folder.is_relative_to(target) for folder in trail):
            yield from _packed(project, [*trail, target], f"{inner}/")


def _crate_files(project: Project, output: bytes) -> list[Path]:
    """The programs and shared libraries that Cargo reports for this project; for a plain library, its rlib."""
    messages = [json.loads(line) for line in output.splitlines() if line.startswith(b'{"reason":"compiler-artifact"')]
    files = [
        Path(name)
        for message in messages
        if message["package_id"].startswith("path+") or "(path+" in message["package_id"]
        if Path(message["manifest_path"]).is_relative_to(project.folder)
        for name in message["filenames"]
        # Build scripts and the libraries that others need lie deeper.
        if Path(name).parent.name == "release" and Path(name).is_file()
    ]
    return [path for path in files if path.suffix != ".rlib"] or files


def _ignore_caches(project: Project, release: Release) -> None:
    if release.build.tool in (Tool.CARGO, Tool.ZIG, Tool.PYTHON):
        matches = (_CACHES.match(name) for name in history.changes(project, project.scope).untracked)
        for folder in {match[0] for match in matches if match}:
            _ignore(project, release, folder)


def _ignore(project: Project, release: Release, folder: str) -> None:
    """Have a folder of output ignore itself, unless git ignores it already or tracks something in it."""
    marker = project.root / folder / ".gitignore"
    is_committed = folder in release.generated or project.names("ls-files", "-z", *literally(folder))
    if not is_committed and not marker.exists() and history.changes(project, folder).untracked:
        # An empty one, left by a kill, would never be mended.
        replace_file(marker, b"*\n")
