"""What Codex loads at the start, as of 0.177.3. Of a skill it sends the name and the path, and no description."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, field, structs

from garrison.base.git import real
from garrison.vendors import instructing_entries as e
from garrison.vendors.instructing import UNKNOWN, Instructions, Kind, Level, Replica, Shelf, Source, Survey, distinct
from garrison.vendors.reading.configs import toml

_NAMES = ("AGENTS.override.md", "AGENTS.md")
_SYSTEM = Path("/etc/codex")
_MAX_PROJECT_BYTES = 32 * 1024


class _Project(Struct):
    trust_level: str = ""


class _Switch(Struct):
    path: str = ""
    name: str = ""
    enabled: bool = True


class _Skills(Struct):
    config: list[_Switch] = []


class _Config(Struct):
    project_doc_max_bytes: int | None = None
    project_doc_fallback_filenames: list[str] | None = None
    developer_instructions: str | None = None
    model_instructions_file: str | None = None
    projects: dict[str, _Project] = {}
    skills: _Skills = field(default_factory=_Skills)


class _Agent(Struct):
    name: str = ""
    description: str = ""


class _Settings:
    """The layers of `config.toml`, of which the last to give a value decides."""

    def __init__(self, survey: Survey) -> None:
        self.user = survey.configs.read(survey.own / "config.toml", _Config, toml)
        listed = (self.user.projects.get(str(folder)) for folder in survey.place)
        self.trust = next((project.trust_level for project in listed if project), "")
        self.folders = {_SYSTEM: Level.GLOBAL, survey.own: Level.USER}
        for folder in survey.place.downwards() if self.trust == "trusted" else ():
            self.folders.setdefault(folder / ".codex", Level.PROJECT)
        self.max_bytes, self.fallbacks = _MAX_PROJECT_BYTES, list[str]()
        self.developer: list[Source] = []
        self.base: list[Source] = []
        for folder, level in self.folders.items():
            layer = survey.configs.read(file := folder / "config.toml", _Config, toml)
            if layer.project_doc_max_bytes is not None:
                self.max_bytes = layer.project_doc_max_bytes
            if layer.project_doc_fallback_filenames is not None:
                self.fallbacks = layer.project_doc_fallback_filenames
            if layer.developer_instructions:
                self.developer = [Source(file, Kind.SETTING, level, layer.developer_instructions)]
            if layer.model_instructions_file:
                self.base = survey.prose([survey.resolve(layer.model_instructions_file, folder)], level)


def _sources(survey: Survey) -> Iterator[Source]:
    settings = _Settings(survey)
    yield from (*settings.base, *settings.developer)
    yield from survey.prose((survey.own / name for name in _NAMES), Level.USER)[:1]
    if settings.trust == "untrusted":
        survey.notes.append("This project is marked as untrusted, so its instruction files are not loaded.")
    else:
        yield from _project(survey, settings)
    yield from distinct(_skills(survey, settings))
    for file, level, agent in _agents(survey, settings):
        yield Source(file, Kind.AGENT, level, f"{agent.name}: {{\n{agent.description}\n}}", agent.name)


def _project(survey: Survey, settings: _Settings) -> Iterator[Source]:
    left = max(0, settings.max_bytes)
    for folder in survey.place.downwards():
        # Here, unlike in the home, an empty override still hides its sibling.
        present = [
            path for name in (*_NAMES, *settings.fallbacks) if os.path.isfile(path := survey.resolve(name, folder))
        ]
        for source in survey.prose(present[:1], Level.PROJECT):
            yield survey.cut(source, left)
            left = max(0, left - len(source.text.encode()))


def _shelves(survey: Survey) -> list[Shelf]:
    folders = (*survey.place.downwards(), None)
    own = [shelf for folder in folders for shelf in (survey.own_shelf(folder), survey.shared_shelf(folder))]
    return [*own, Shelf(_SYSTEM / "skills", Level.GLOBAL)]


def _skills(survey: Survey, settings: _Settings) -> Iterator[Source]:
    off = [switch for switch in settings.user.skills.config if not switch.enabled]
    for shelf in _shelves(survey):
        for skill in e.skills(survey, [shelf], e.ANY_DEPTH):
            name = skill.text("name") or skill.path.parent.name
            is_off = any(
                each.name == name or real(survey.resolve(each.path, survey.own)) == real(skill.path) for each in off
            )
            if skill.text("description") and not is_off and not e.is_for_people_only(survey, skill):
                # The shelf goes by a number.
                line = f"- {name}: (file: r{UNKNOWN}/{skill.path.relative_to(shelf.path)})"
                yield skill.listed(Kind.SKILL, line, name)


def _agents(survey: Survey, settings: _Settings) -> list[tuple[Path, Level, _Agent]]:
    found = {
        agent.name: (file, level, agent)
        for folder, level in settings.folders.items()
        for file in survey.files(folder / "agents", e.ANY_DEPTH)
        if file.suffix == ".toml" and (agent := survey.configs.read(file, _Agent, toml)).name and agent.description
    }
    return list(found.values())


def _furnish(survey: Survey, replica: Replica) -> None:
    settings, config = _Settings(survey), survey.own / "config.toml"
    carried: dict[str, object] = {
        "project_doc_max_bytes": 0 if settings.trust == "untrusted" else settings.max_bytes,
        "project_doc_fallback_filenames": settings.fallbacks,
    }
    for source in settings.developer:
        carried["developer_instructions"] = source.text
    for source in settings.base:
        replica.write(copy := survey.own / "model-instructions.md", source.text)
        carried["model_instructions_file"] = str(replica.of(copy))
    replica.prepend(config, carried)
    # An agent's own file is a whole layer of settings, which can name servers.
    for number, (_, _, agent) in enumerate(_agents(survey, settings)):
        fields = structs.asdict(agent) | {"developer_instructions": "Unused."}
        replica.prepend(survey.own / f"agents/{number}.toml", fields)


def _arguments(survey: Survey, replica: Replica, usual: list[str]) -> list[str]:
    return [*usual, "--skip-git-repo-check"]


_POLICIES = ("config.toml", "managed_config.toml", "requirements.toml", "hooks.json")
INSTRUCTIONS = Instructions(
    _sources,
    _shelves,
    _furnish,
    _arguments,
    (*(str(_SYSTEM / name) for name in _POLICIES), "/Library/Managed Preferences/com.openai.codex.plist"),
)
