"""What Vibe loads at the start, as of 3.0.2."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct

from garrison.vendors import instructing_entries as e
from garrison.vendors.instructing import Instructions, Level, Replica, Shelf, Source, Survey
from garrison.vendors.reading.configs import toml
from garrison.vendors.vibe.connectors import TRUST_FILE, nearest_listed

_NAME = "AGENTS.md"
_MAX_NAME, _MAX_DESCRIPTION = 64, 1024


class _Config(Struct):
    skill_paths: list[str] = []
    enabled_skills: list[str] = []
    disabled_skills: list[str] = []


def _trust_root(survey: Survey) -> Path | None:
    """With no folder listed, it is as `--trust` would have it."""
    folder = survey.place.folder
    root, is_trusted = nearest_listed(survey.site, folder, survey.configs) or (folder, True)
    return root if is_trusted else None


def _config(survey: Survey) -> _Config:
    folders = [survey.place.folder / ".vibe", survey.own] if _trust_root(survey) else [survey.own]
    layers = [survey.configs.read(folder / "config.toml", _Config, toml) for folder in folders]
    return _Config(*([item for layer in layers for item in getattr(layer, key)] for key in _Config.__struct_fields__))


def _sources(survey: Survey) -> Iterator[Source]:
    yield from survey.prose([survey.own / _NAME], Level.USER)
    if root := _trust_root(survey):
        folders = (folder for folder in survey.ancestry() if folder.is_relative_to(root))
        yield from survey.prose((folder / _NAME for folder in folders), Level.PROJECT)
    else:
        survey.notes.append("This folder is marked as untrusted, so its instructions and skills are not loaded.")
    config = _config(survey)
    for skill in e.first_of_each_name(filter(_is_valid, e.skills(survey, _shelves(survey), hidden=True))):
        is_hidden = skill.says("disable-model-invocation") or e.is_for_people_only(survey, skill)
        if _is_on(skill.text("name"), config) and not is_hidden:
            yield skill.tagged("path")


def _shelves(survey: Survey) -> list[Shelf]:
    """The first wins. Of a project, only the folder that it starts in counts."""
    folders = [survey.place.folder, None] if _trust_root(survey) else [None]
    own = [shelf for folder in folders for shelf in (survey.own_shelf(folder), survey.shared_shelf(folder))]
    return [*(Shelf(path, Level.GLOBAL) for path in _skill_paths(survey)), *own]


def _skill_paths(survey: Survey) -> list[Path]:
    return [survey.resolve(path, survey.place.folder) for path in _config(survey).skill_paths]


def _is_valid(skill: e.Entry) -> bool:
    name, description = skill.text("name"), skill.text("description")
    fits = len(name) <= _MAX_NAME and 0 < len(description) <= _MAX_DESCRIPTION
    return skill.is_yaml and fits and e.SKILL_NAME.fullmatch(name) is not None


def _is_on(name: str, config: _Config) -> bool:
    if config.enabled_skills:
        return any(_matches(name, pattern) for pattern in config.enabled_skills)
    return not any(_matches(name, pattern) for pattern in config.disabled_skills)


def _matches(name: str, pattern: str) -> bool:
    if not pattern.startswith("re:"):
        return fnmatchcase(name, pattern.lower())
    with suppress(re.error, OverflowError, RecursionError):
        return re.fullmatch(pattern.removeprefix("re:"), name, re.IGNORECASE) is not None
    return False


def _furnish(survey: Survey, replica: Replica) -> None:
    replica.prepend(survey.own / "config.toml", {"skill_paths": [str(replica.of(p)) for p in _skill_paths(survey)]})
    root = _trust_root(survey)
    replica.prepend(survey.own / TRUST_FILE, {"trusted": [str(replica.of(root))] if root else [], "untrusted": []})


def _arguments(survey: Survey, replica: Replica, usual: list[str]) -> list[str]:
    # That flag would make this folder the root of trust, and hide the files above it.
    return [argument for argument in usual if argument != "--trust"]


INSTRUCTIONS = Instructions(_sources, _shelves, _furnish, _arguments)
