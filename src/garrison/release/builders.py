"""Choose how a project is built and published. Files are only read, so a dry run starts nothing of the project's."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from garrison.base.git import real
from garrison.release.documents import read
from garrison.release.formats.constants import is_go_program
from garrison.release.formats.trees import dig, load, yaml_keys, yaml_text
from garrison.release.model import Job, Tool
from garrison.release.project import Project
from garrison.release.sources import extension_manifests

# Where an ecosystem's own build is told to write, so that `dist` gets only what a finished build made.
STAGE_VARIABLE = "GARRISON_RELEASE_STAGE"
_STAGE = f'"${STAGE_VARIABLE}"'
_GORELEASER = 'goreleaser release --clean --release-notes "$GARRISON_RELEASE_NOTES"'
_GORELEASER_FILES = [f"{start}goreleaser.{end}" for start in (".config/", ".", "") for end in ("yml", "yaml")]
_MAKE_RULE = re.compile(r"^(?!\t)([^#:=\n]+)::?(?![:=])", re.MULTILINE)
_MAKE_ASKS_GIT = re.compile(r"^(export +)?VERSION\s*[:!]*=.*\bgit (describe|tag)", re.MULTILINE)
_MAKE_INCLUDE = re.compile(r"^ *[-s]?include[ \t]+([^#\n]+)", re.MULTILINE)


def choose_build(project: Project, *, tag_only: bool) -> Job:
    if (command := project.settings.build) is not None:
        return Job(Tool.COMMAND, command) if command else Job(Tool.NONE, "`build` is switched off")
    if project.first_of(*_GORELEASER_FILES):
        # Before the tag exists, so GoReleaser's own check of it cannot pass. Signing is left to the publishing run.
        return Job(Tool.GORELEASER, f"{_GORELEASER} --skip=validate,sign,publish,announce")
    build = _make_build(project) or _ecosystem_build(project, tag_only)
    return build or Job(Tool.NONE, "no build command, GoReleaser file or make target")


def choose_publish(project: Project) -> Job:
    if (command := project.settings.publish) is not None:
        return Job(Tool.COMMAND, command) if command else Job(Tool.NONE, "`publish` is switched off")
    if project.first_of(*_GORELEASER_FILES):
        # Its check covers the whole repository and knows no prefix. Garrison has made the same one for this project.
        return Job(Tool.GORELEASER, f"{_GORELEASER} --skip=validate")
    return Job(Tool.NONE, "no publish command or GoReleaser file")


def missing_program(job: Job) -> str | None:
    if job.tool in (Tool.NONE, Tool.COMMAND, Tool.ZIP):
        return None
    program = job.command.split()[0]
    return None if shutil.which(program) else program


def dist_folder(project: Project, build: Job) -> Path:
    if build.tool is Tool.GORELEASER and (path := project.first_of(*_GORELEASER_FILES)):
        document = read(path)
        node = yaml_keys(document).get("dist")
        return project.inside(yaml_text(document, node, "dist") if node else "dist", "dist")
    # A package's `dist` is usually what goes into its tarball.
    return project.inside(project.settings.dist or ("release" if build.tool is Tool.NPM_PACK else "dist"), "dist")


def is_npm_package(project: Project) -> bool:
    """One that is meant to be published as such."""
    package = load(read(path)) if (path := project.first_of("package.json")) else None
    is_public = dig(package, "name") and dig(package, "version") and not dig(package, "private")
    return bool(is_public) and not extension_manifests(project)


def _make_build(project: Project) -> Job | None:
    text = "\n".join(_makefiles(project))
    targets = " ".join(_MAKE_RULE.findall(text)).split()
    if (target := next((target for target in ("pack", "dist") if target in targets), None)) is None:
        return None
    phony = " ".join(re.findall(r"^\.PHONY *:([^#\n]*)", text, re.MULTILINE)).split()
    # A folder named like the target would make it seem up to date.
    is_shadowed = target not in phony and (project.folder / target).exists()
    command = f"make --always-make {target}" if is_shadowed else f"make {target}"
    # Git still describes the last release, and only an argument wins over the Makefile's own assignment.
    return Job(Tool.MAKE, f'{command} VERSION="$VERSION"' if _MAKE_ASKS_GIT.search(text) else command)


def _makefiles(project: Project) -> Iterator[str]:
    first = project.first_of("GNUmakefile", "makefile", "Makefile")
    paths = [first] if first else []
    for path in paths:
        text = re.sub(r"\\\n", " ", re.sub("\r\n?", "\n", read(path).text))
        yield text
        named = (project.folder / name for line in _MAKE_INCLUDE.findall(text) for name in line.split())
        # Unlike `Path.is_file`, this takes a name that no file can have for a missing one.
        paths.extend([file for file in map(real, filter(os.path.isfile, named)) if file not in paths])


def _ecosystem_build(project: Project, tag_only: bool) -> Job | None:
    package = load(read(path)) if (path := project.first_of("package.json")) else None
    has_script = bool(dig(package, "scripts", "build"))
    if extensions := extension_manifests(project):
        if has_script:
            return Job(Tool.NPM_SCRIPT, "npm run build")
        return Job(Tool.ZIP, project.name_of(extensions[0].parent))
    pyproject = load(read(path)) if (path := project.first_of("pyproject.toml")) else {}
    if "build-system" in pyproject or project.first_of("setup.py"):
        if shutil.which("pyproject-build") and not shutil.which("uv"):
            return Job(Tool.PYTHON, f"pyproject-build --outdir {_STAGE}")
        return Job(Tool.PYTHON, f"uv build --out-dir {_STAGE}")
    if project.first_of("Cargo.toml"):
        return Job(Tool.CARGO, "cargo build --release --message-format=json-render-diagnostics")
    if project.first_of("go.mod"):
        return Job(Tool.GO, _go_command(project, tag_only))
    if project.first_of("build.zig"):
        return Job(Tool.ZIG, f"zig build --release=safe --prefix {_STAGE}")
    if is_npm_package(project):
        pack = f"npm pack --pack-destination {_STAGE}"
        return Job(Tool.NPM_PACK, f"npm run build && {pack}" if has_script else pack)
    return Job(Tool.NPM_SCRIPT, "npm run build") if has_script else None


def _go_command(project: Project, tag_only: bool) -> str:
    modules = tuple(name.removesuffix("go.mod") for name in project.files if name.endswith("/go.mod"))
    names = (name for name in project.files if name.endswith(".go") and not name.startswith(modules))
    paths = (project.folder / name for name in names if not re.search(r"(^|/)(vendor/|testdata/|[_.])|_test\.go", name))
    # Go refuses an output folder where there is no program.
    if not any(path.is_file() and is_go_program(read(path)) for path in paths):
        return "go build ./..."
    # The commit is still to be made, so Go would stamp the one before it.
    words = ["go build -trimpath -buildvcs=false", f"-o {_STAGE}/"]
    if tag_only:
        words.append('-ldflags "-X main.version=$GARRISON_RELEASE_VERSION"')
    return " ".join([*words, "./..."])
