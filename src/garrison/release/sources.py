"""Which of a project's files hold its version, and what they say."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.release.documents import Document, Spot, read
from garrison.release.formats import constants, locks, manifests
from garrison.release.formats.trees import dig, listed, load
from garrison.release.project import VERSION_FILES, Project
from garrison.release.versions import Rule, Version, parse

MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "build.zig.zon")
# A folder with one of these is a project of its own.
_MARKERS = frozenset({*MANIFESTS, "go.mod", "build.zig", "setup.py", "version.yaml", "version.yml"})
_EXTENSION_FOLDERS = ("", "src/", "public/", "static/", "app/", "extension/", "addon/")
# One for each browser, as in manifest.firefox.json.
_BROWSER_MANIFESTS = re.compile(
    rf"({'|'.join(_EXTENSION_FOLDERS)})manifest[._-](chrome|chromium|firefox|edge|opera|safari|m?v[23])\.json"
)
_CONSTANT_FILES = re.compile(
    r"VERSION|setup\.cfg|[^/]+(?<!_test)\.go|cmd/root\.go|cmd/[^/]+/(main|root)\.go|((cmd|internal|pkg)/)?([^/]+/)?version\.go"
    r"|(src/)?(build|main|root|lib|version)\.zig"
    r"|(src/)?[^/]+\.py|(src/)?[^/]+/(__init__|__about__|_*version_*)\.py"
)
_NOT_OURS = re.compile(r"(^|/)(_?vendor|third_party|node_modules|tests?|testdata|fixtures|examples?|docs?|\.[^/]+)/")
_READERS: dict[str, Callable[[Document], list[Spot]]] = {
    ".json": manifests.in_json,
    ".toml": manifests.in_toml,
    ".yaml": manifests.in_yaml,
    ".yml": manifests.in_yaml,
    ".zon": constants.in_zon,
    ".zig": constants.in_zig,
    ".go": constants.in_go,
    ".py": constants.in_python,
}


class Holder(NamedTuple):
    document: Document
    spots: list[Spot]


class Versioned(NamedTuple):
    # None if no file has one.
    version: Version | None
    # Those that state the version, then those that follow it.
    holders: list[Holder]


def find_version(project: Project) -> Versioned:
    chosen = [_listed(project, name) for name in project.settings.files or ()]
    found = _candidates(project) if project.settings.files is None else chosen
    paths = dict.fromkeys(real(path) for path in (project.first_of(*VERSION_FILES), *found) if path)
    holders = [_holder(read(path)) for path in paths]
    sources = [holder for holder in holders if holder.spots]
    for document, _ in sources:
        if not document.path.is_relative_to(project.folder):
            raise UserError(
                f"A link in {project.folder} leads to {document.path}, which holds the version.",
                hint="Release that file's folder, or list the files to change under `files`.",
            )
    version = _agreed(project, sources)
    mentions = [_mention(document, version) for document, spots in holders if not spots and document.path in chosen]
    followers = [lock for source in sources for lock in _locks(project, source.document) if lock.spots]
    return Versioned(version, [*sources, *mentions, *followers])


def spots_in(document: Document) -> list[Spot]:
    if document.path.name == "setup.cfg":
        return manifests.in_setup_cfg(document)
    if reader := _READERS.get(document.path.suffix):
        return reader(document)
    # A file such as VERSION, with nothing else in it.
    bare = document.text.strip()
    start = document.text.find(bare)
    return [Spot(start, start + len(bare), Rule.ANY)] if parse(bare) else []


def extension_manifests(project: Project) -> list[Path]:
    names = (f"{folder}manifest.json" for folder in _EXTENSION_FOLDERS)
    return _extensions(project, (name for name in names if name in project.files))


def _extensions(project: Project, names: Iterable[str]) -> list[Path]:
    documents = (read(project.folder / name) for name in names if _is_ours(project, name))
    return [each.path for each in documents if "manifest_version" in each.text and manifests.is_extension(each)]


def has_neighbours(project: Project) -> bool:
    """Whether the repository has another project, outside this one's folder."""
    return any(not folder.is_relative_to(project.scope) for folder in _project_folders(project.repository_files))


def held_projects(project: Project) -> list[str]:
    """Those below a folder that is no project itself."""
    folders = sorted(map(str, _project_folders(project.files)))
    return [] if "." in folders else folders


def _project_folders(names: Iterable[str]) -> set[PurePosixPath]:
    paths = (PurePosixPath(name) for name in names if not _NOT_OURS.search(name))
    return {path.parent for path in paths if path.name in (*_MARKERS, "manifest.json")}


def _holder(document: Document) -> Holder:
    return Holder(document, spots_in(document))


def _candidates(project: Project) -> Iterator[Path]:
    yield from (project.folder / name for name in MANIFESTS if name in project.files)
    yield from extension_manifests(project)
    yield from _extensions(project, sorted(filter(_BROWSER_MANIFESTS.fullmatch, project.files)))
    names = [name for name in project.files if _CONSTANT_FILES.fullmatch(name) and _is_ours(project, name)]
    if pyproject := project.first_of("pyproject.toml"):
        tools = dig(load(read(pyproject)), "tool")
        named = (dig(tools, "hatch", "version", "path"), dig(tools, "pdm", "version", "path"))
        attribute = str(dig(tools, "setuptools", "dynamic", "version", "attr")).rpartition(".")[0].replace(".", "/")
        modules = (f"{top}{attribute}{end}" for top in ("", "src/") for end in (".py", "/__init__.py"))
        file = dig(tools, "setuptools", "dynamic", "version", "file")
        names += [
            name for name in (*named, *modules, file, *listed(file)) if isinstance(name, str) and name in project.files
        ]
    # One that was deleted is for the check of the tree to name.
    yield from (path for name in sorted(names) if (path := project.folder / name).is_file())


def _is_ours(project: Project, name: str) -> bool:
    folders = PurePosixPath(name).parents[:-1]
    is_nested = any(f"{folder}/{marker}" in project.files for folder in folders for marker in _MARKERS)
    return not is_nested and not _NOT_OURS.search(name)


def _listed(project: Project, name: str) -> Path:
    path = project.inside(name, "files")
    if project.name_of(path) not in project.repository_files:
        raise UserError(f"`files` names {name}, which is not a file that git tracks.", hint="Correct or remove it.")
    return path


def _agreed(project: Project, sources: Sequence[Holder]) -> Version | None:
    said = []
    for document, spots in sources:
        for spot in spots:
            where = f"{project.name_of(document.path)}:{document.line_of(spot)}"
            if (version := parse(document.at(spot))) is None:
                raise UserError(
                    f"{where} has {document.at(spot)[:60]!r}, which is not a version.", hint="Write one such as 1.4.0."
                )
            said.append((where, version))
    first = said[0][1] if said else None
    if first and any(version.rank() != first.rank() for _, version in said):
        claims = ", ".join(f"{where} has {version.text}" for where, version in said)
        raise UserError(
            f"The versions disagree: {claims}. Nothing was changed.",
            hint="Make them the same, or list the right files as `files` under [release] in garrison.toml.",
        )
    return first


def _mention(document: Document, version: Version | None) -> Holder:
    """For a listed file of a kind that is not parsed, where only a single mention is beyond doubt."""
    pattern = (
        rf"(?<![0-9.]){re.escape(version.text)}(?![0-9]|[-+.]?[0-9]|[-+]?(?:a|b|rc|alpha|beta))" if version else ""
    )
    found = list(re.finditer(pattern, document.text)) if version and document.path.suffix not in _READERS else []
    if len(found) != 1:
        problem = f"has the version {len(found)} times" if found else "has no version that Garrison can find"
        raise UserError(f"`files` names {document.path}, which {problem}.", hint="Correct it, or remove it from there.")
    return Holder(document, [Spot(*found[0].span(), Rule.ANY)])


def _locks(project: Project, manifest: Document) -> Iterator[Holder]:
    """A workspace has one lock file for all its members, in a folder above them."""
    names = {
        "package.json": ("package-lock.json", "npm-shrinkwrap.json"),
        "pyproject.toml": ("uv.lock",),
        "Cargo.toml": ("Cargo.lock",),
    }.get(manifest.path.name, ())
    for folder in (folder for folder in manifest.path.parents if folder.is_relative_to(project.root)):
        member = manifest.path.parent.relative_to(folder).as_posix()
        found = [read(folder / name) for name in names if project.name_of(folder / name) in project.repository_files]
        for lock in found:
            if lock.path.name == "Cargo.lock":
                yield Holder(lock, locks.in_cargo(lock, _crates(project, manifest)))
            else:
                yield Holder(lock, (locks.in_uv if lock.path.name == "uv.lock" else locks.in_npm)(lock, member))
        if found:
            return


def _crates(project: Project, manifest: Document) -> list[str]:
    """Its own, or all that take their version from its workspace."""
    tree = load(manifest)
    if isinstance(dig(tree, "package", "version"), str):
        return [dig(tree, "package", "name")]
    paths = (project.folder / name for name in sorted(project.files) if PurePosixPath(name).name == "Cargo.toml")
    # The others may be templates, or broken on purpose for a test.
    members = (document for document in map(read, paths) if re.search(r"version\b.{0,9}workspace", document.text))
    return [dig(member, "package", "name") for member in map(load, members) if manifests.inherits(member)]
