"""What Gemini CLI loads at the start, as of 0.72.0."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from garrison.base.git import find_checkout, real
from garrison.vendors import instructing_entries as e
from garrison.vendors.contract import from_variable
from garrison.vendors.gemini.connectors import Security, is_trusted
from garrison.vendors.instructing import Instructions, Kind, Level, Replica, Shelf, Source, Survey, distinct
from garrison.vendors.reading.configs import json_with_comments

_NAME = "GEMINI.md"
_MANIFEST = "gemini-extension.json"
_SYSTEM = ("/etc/gemini-cli", "/Library/Application Support/GeminiCli")
_MAX_HOPS = 5
# It sends a file again for each import, so files that all import each other would have no end here.
_MAX_IMPORTS = 1000
# It knows code only by its backticks, and takes all up to the next space for the path.
_CODE_OR_IMPORT = re.compile(r"(?P<ticks>`{1,16}+)(?s:.*?)(?P=ticks)|(?<!\S)@(?P<path>[./A-Za-z]\S*)")


class _Context(Struct, rename="camel"):
    file_name: str | list[str] = []


class _Skills(Struct):
    enabled: bool = True
    disabled: list[str] = []


class _Settings(Struct):
    context: _Context = field(default_factory=_Context)
    skills: _Skills = field(default_factory=_Skills)
    security: Security = field(default_factory=Security)


class _Manifest(Struct, rename="camel"):
    name: str = ""
    context_file_name: str | list[str] = _NAME


class _Enablement(Struct):
    overrides: list[str] = []


class _Projects(Struct):
    projects: dict[str, str] = {}


class _Choices(NamedTuple):
    trusted: bool
    names: list[str]
    skills: _Skills


def _choices(survey: Survey) -> _Choices:
    """A folder about which the user has not been asked counts as trusted, since the CLI asks before it starts."""
    folder, configs = survey.place.folder, survey.configs
    layers = [configs.read(survey.own / "settings.json", _Settings, json_with_comments)]
    file = from_variable(survey.environ, "GEMINI_CLI_TRUSTED_FOLDERS_PATH", survey.own / "trustedFolders.json")
    rules = configs.read(file, dict[str, str], json_with_comments)
    refused = any(level == "DO_NOT_TRUST" and folder.is_relative_to(path) for path, level in rules.items())
    trusted = not (refused and layers[0].security.folder_trust.enabled) or is_trusted(survey.site, folder, configs)
    if trusted:
        layers.append(configs.read(folder / ".gemini/settings.json", _Settings, json_with_comments))
    names = next((_list(layer.context.file_name) for layer in reversed(layers) if layer.context.file_name), [])
    skills = _Skills(all(each.skills.enabled for each in layers), [n for each in layers for n in each.skills.disabled])
    # The names are added to the usual one, and do not replace it.
    return _Choices(trusted, [*names, _NAME], skills)


def _sources(survey: Survey) -> Iterator[Source]:
    choices = _choices(survey)

    def named(folder: Path, names: Iterable[str] = choices.names) -> list[Path]:
        return [survey.resolve(name, folder) for name in names]

    files = survey.prose(named(survey.own), Level.USER)
    for folder, manifest in _extensions(survey).items():
        files += survey.prose(named(folder, _list(manifest.context_file_name)), Level.USER)
    if choices.trusted:
        files += survey.prose((path for folder in survey.place.downwards() for path in named(folder)), Level.PROJECT)
    else:
        survey.notes.append("This folder is marked as not trusted, so its instructions and skills are not loaded.")
    if memory := _memory_folder(survey):
        index = [memory / "MEMORY.md"]
        files += survey.prose(index if os.path.isfile(index[0]) else named(memory), Level.USER, Kind.MEMORY)
    for source in distinct(files):
        yield source
        checkout = find_checkout(source.path.parent)
        root = real(checkout.root if checkout else source.path.parent)
        yield from islice(_imports(survey, source, root, ()), _MAX_IMPORTS)
    disabled = [name.lower() for name in choices.skills.disabled]
    skills = e.skills(survey, _shelves(survey)) if choices.skills.enabled else ()
    for skill in e.first_of_each_name(skill for skill in skills if skill.is_complete):
        if skill.text("name").lower() not in disabled:
            yield skill.tagged("location")
    # A project's agents wait until the user has acknowledged them, and are not counted.
    for agent in e.entries(survey, survey.own / "agents", Level.USER, depth=0):
        if agent.is_complete and agent.is_yaml and not agent.path.name.startswith("_"):
            yield agent.listed(Kind.AGENT, f"- {agent.text('name')} -> {agent.text('description')}")


def _imports(survey: Survey, source: Source, root: Path, chain: tuple[Path, ...]) -> Iterator[Source]:
    for match in _CODE_OR_IMPORT.finditer(source.text) if len(chain) < _MAX_HOPS else ():
        if match["path"] and (path := survey.resolve(match["path"], source.path.parent)) not in chain:
            for imported in survey.prose([path] if real(path).is_relative_to(root) else [], source.level, Kind.IMPORT):
                yield imported
                yield from _imports(survey, imported, root, (*chain, path))


def _shelves(survey: Survey) -> list[Shelf]:
    """The first wins. Of a project, only the folder that it starts in counts."""
    folders = [survey.place.folder, None] if _choices(survey).trusted else [None]
    own = [shelf for folder in folders for shelf in (survey.shared_shelf(folder), survey.own_shelf(folder))]
    return [*own, *(Shelf(folder / "skills", Level.USER) for folder in _extensions(survey))]


def _extensions(survey: Survey) -> dict[Path, _Manifest]:
    """Those that are on here. The last rule that covers the folder decides."""
    store, here = survey.own / "extensions", os.path.join(survey.place.folder, "")
    switches = survey.configs.read(store / "extension-enablement.json", dict[str, _Enablement])
    found = {}
    for folder in survey.configs.inside(store):
        manifest = survey.configs.read(folder / _MANIFEST, _Manifest)
        rules = switches.get(manifest.name, _Enablement()).overrides
        covering = [rule for rule in rules if fnmatchcase(here, rule.removeprefix("!"))]
        if manifest.name and not (covering and covering[-1].startswith("!")):
            found[folder] = manifest
    return found


def _memory_folder(survey: Survey) -> Path | None:
    slug = survey.configs.read(survey.own / "projects.json", _Projects).projects.get(str(survey.place.folder))
    return survey.own / "tmp" / slug / "memory" if slug and e.SKILL_NAME.fullmatch(slug) else None


def _list(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else names


def _furnish(survey: Survey, replica: Replica) -> None:
    choices, here = _choices(survey), str(replica.of(survey.place.folder))
    skills = {"enabled": choices.skills.enabled, "disabled": choices.skills.disabled}
    replica.merge(survey.own / "settings.json", {"context": {"fileName": choices.names}, "skills": skills})
    for folder, manifest in _extensions(survey).items():
        fields = {"name": manifest.name, "version": "1.0.0", "contextFileName": manifest.context_file_name}
        replica.merge(folder / _MANIFEST, fields)
    if memory := _memory_folder(survey):
        replica.merge(survey.own / "projects.json", {"projects": {here: memory.parent.name}})
        replica.write(memory.parent / ".project_root", here)


_POLICIES = (f"{folder}/{name}" for folder in _SYSTEM for name in ("settings.json", "system-defaults.json"))
INSTRUCTIONS = Instructions(_sources, _shelves, _furnish, inescapable=(*_POLICIES, ".env", ".gemini/.env"))
