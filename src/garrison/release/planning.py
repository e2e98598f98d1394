"""Work out a release without changing anything."""

import re
from collections.abc import Iterator

from garrison.base.errors import UserError
from garrison.release import builders, history
from garrison.release.documents import read
from garrison.release.formats.trees import dig, load
from garrison.release.model import Edit, Job, Release, Tool
from garrison.release.project import Project
from garrison.release.sources import Versioned, extension_manifests, find_version, has_neighbours, held_projects
from garrison.release.versions import PARTS, Rule, Version, bumped

_BEFORE_ANY = Version("0.0.0", (0, 0, 0), "")


def plan(project: Project, *, bump: str, tag_prefix: str | None, push: bool) -> Release:
    if (start := history.resolve(project, "HEAD")) is None:
        raise UserError(f"{project.root} has no commit yet.", hint="Commit the project, then run this again.")
    settings = project.settings
    found = find_version(project)
    prefix = _prefix(project, tag_prefix, found)
    last = history.last_tag(project, prefix)
    previous = found.version or (last.version if last else None)
    if previous is None and bump in PARTS and (below := held_projects(project)):
        raise UserError(
            f"{project.folder} has no version of its own, and holds other projects.",
            hint=f"Give -d with one's folder, such as {below[0]}, or --bump 0.1.0 to release all of it as one.",
        )
    version = _next(project, previous, bump)
    tag = _tag(project, prefix, version)
    edits = (
        Edit(project.name_of(document.path), document.data(), document.with_version(spots, version))
        for document, spots in found.holders
    )
    build = builders.choose_build(project, tag_only=not found.holders)
    # A project that names its build tool must have it. That of its language is only a default.
    lacking = None if build.tool in (Tool.GORELEASER, Tool.MAKE) else builders.missing_program(build)
    warnings = list(_warnings(project, previous, version, prefix))
    if lacking:
        warnings.append(f"{lacking} is not installed. Install it to have releases built, and not only tagged.")
    return Release(
        previous=previous.text if previous else None,
        version=version.text,
        tag=tag,
        previous_tag=last.name if last else None,
        branch=history.branch(project) or "",
        start=start,
        message=settings.message.replace("{tag}", tag).replace("{version}", version.text).strip(),
        notes=history.notes(project, last),
        edits=[edit for edit in edits if edit.before != edit.after],
        generated=[project.name_of(project.inside(name, "generated")) for name in settings.generated],
        dist=project.name_of(builders.dist_folder(project, build)),
        test=settings.test or None,
        build=Job(Tool.NONE, f"{lacking} is not installed") if lacking else build,
        tag_only=not found.holders,
        push=push,
        warnings=warnings,
        lacking=lacking,
    )


def _prefix(project: Project, flag: str | None, found: Versioned) -> str:
    if (prefix := project.settings.tag_prefix if flag is None else flag) is not None:
        return prefix
    # It would share its tags with another project, or be only a folder of one.
    if project.folder != project.root and (not found.holders or has_neighbours(project)):
        # Go finds a nested module's versions only under its path.
        own = f"{project.scope}/v" if project.first_of("go.mod") else f"{project.folder.name}-v"
        raise UserError(
            f"{project.scope} is a part of {project.root}, and has no tag prefix of its own.",
            hint=f"Give --tag-prefix {own} or set tag_prefix, or release the whole repository.",
        )
    return "" if history.last_tag(project, "") and not history.last_tag(project, "v") else "v"


def _next(project: Project, previous: Version | None, bump: str) -> Version:
    version = bumped(previous or _BEFORE_ANY, bump)
    if previous and version.rank() < previous.rank():
        raise UserError(
            f"{version.text} is lower than the current version, {previous.text}.", hint="Give a higher one."
        )
    # Go has no manifest with a version: the tag is what it goes by.
    if project.first_of("go.mod"):
        Rule.SEMVER.spell(version, "A Go module")
    return version


def _tag(project: Project, prefix: str, version: Version) -> str:
    tag = prefix + version.text
    ref = f"refs/tags/{tag}"
    if tag.startswith("-") or project.git("check-ref-format", "--normalize", ref, ok=(0, 1)) != ref:
        raise UserError(f"{tag[:100]!r} cannot name a tag.", hint="Use a prefix such as v, linklit-v or linklit/v.")
    return tag


def _warnings(project: Project, previous: Version | None, version: Version, prefix: str) -> Iterator[str]:
    if previous is None:
        yield f"No file and no tag with the prefix {prefix!r} has a version, so this is the first release."
    if project.git("rev-parse", "--is-shallow-repository") == "true":
        yield "This clone is shallow, so the last tag or some commits of the notes may be missing."
    for path in extension_manifests(project):
        if name := dig(load(read(path)), "version_name"):
            yield f"{project.name_of(path)} keeps its version_name, {name}, which Chrome shows in place of the version."
    major = version.numbers[0]
    module = project.first_of("go.mod")
    if module and major > 1 and not re.search(rf"(?m)^module\s+\S+[/.]v{major}\b", read(module).text):
        yield f"Go installs version {version.text} only from a module whose path ends in /v{major}."
    if prefix not in ("", "v") and builders.choose_publish(project).tool is Tool.GORELEASER:
        yield "GoReleaser knows no tag prefix: when it publishes, its templates get the whole tag as .Version."
