"""What OpenCode loads at the start, as of 1.19.5. Outside git, it takes the whole file system for the project."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct, field

from garrison.vendors import instructing_entries as e
from garrison.vendors.contract import from_variable
from garrison.vendors.instructing import Instructions, Kind, Level, Replica, Shelf, Source, Survey
from garrison.vendors.reading.configs import jsonc

_CONFIGS = ("opencode.json", "opencode.jsonc")
_SYSTEM = ("/etc/opencode", "/Library/Application Support/opencode")


class _Skills(Struct):
    paths: list[str] = []


class _Config(Struct):
    instructions: list[str] = []
    skills: _Skills = field(default_factory=_Skills)


def _folders(survey: Survey) -> list[Path]:
    return survey.place.downwards() if survey.in_git else survey.ancestry()


def _homes(survey: Survey) -> dict[Path, Level]:
    """Its own folders. The later wins."""
    extra = from_variable(survey.environ, "OPENCODE_CONFIG_DIR", survey.own)
    project = dict.fromkeys((folder / ".opencode" for folder in _folders(survey)), Level.PROJECT)
    return {survey.own: Level.USER} | project | dict.fromkeys((survey.home / ".opencode", extra), Level.USER)


def _configs(survey: Survey) -> list[tuple[_Config, Level]]:
    folders = dict.fromkeys(_folders(survey), Level.PROJECT) | _homes(survey)
    files = {folder / name: level for folder, level in folders.items() for name in _CONFIGS}
    files[from_variable(survey.environ, "OPENCODE_CONFIG", survey.own / "config.json")] = Level.USER
    return [(survey.configs.read(file, _Config, jsonc), level) for file, level in files.items()]


def _is_off(survey: Survey, *switches: str) -> bool:
    return any(survey.environ.get(f"OPENCODE_DISABLE_{switch}", "").lower() in ("1", "true") for switch in switches)


def _sources(survey: Survey) -> Iterator[Source]:
    borrows = not _is_off(survey, "CLAUDE_CODE", "CLAUDE_CODE_PROMPT")
    user = [survey.own / "AGENTS.md", *([survey.home / ".claude/CLAUDE.md"] if borrows else [])]
    files = survey.prose([path for path in user if os.path.exists(path)][:1], Level.USER)
    # The first name that occurs anywhere hides the others everywhere.
    for name in ("AGENTS.md", *(["CLAUDE.md"] if borrows else []), "CONTEXT.md"):
        if present := [folder / name for folder in _folders(survey) if os.path.exists(folder / name)]:
            files += survey.prose(present, Level.PROJECT)
            break
    yield from {source.path: source for source in (*files, *_configured(survey))}.values()
    skills = [skill for skill in e.skills(survey, _shelves(survey), e.ANY_DEPTH) if skill.is_complete]
    yield from (skill.tagged("location") for skill in reversed(e.first_of_each_name(reversed(skills))))
    yield from {agent.name: agent for agent in _agents(survey)}.values()


def _configured(survey: Survey) -> Iterator[Source]:
    for config, level in _configs(survey):
        for pattern in config.instructions:
            if pattern.startswith(("http://", "https://")):
                survey.notes.append("Its settings name instructions by URL. They are not fetched, and not counted.")
                continue
            whole = survey.resolve(pattern, Path())
            searches = [(whole.parent, whole.name)] if whole.is_absolute() else [(f, pattern) for f in _folders(survey)]
            for folder, glob in searches:
                # Outside git, `**` would search the whole disk.
                if survey.in_git or "**" not in glob or folder == survey.place.folder:
                    with suppress(ValueError, IndexError, OSError):
                        paths = sorted(Path(os.path.normpath(path)) for path in folder.glob(glob))
                        yield from survey.prose(paths, level, Kind.RULE)


def _shelves(survey: Survey) -> list[Shelf]:
    """The later wins."""
    folders = (None, *_folders(survey)) if not _is_off(survey, "EXTERNAL_SKILLS") else ()
    shared = [survey.shared_shelf(folder) for folder in folders]
    borrowed = [] if _is_off(survey, "CLAUDE_CODE", "CLAUDE_CODE_SKILLS") else shared
    return [
        *(Shelf(shelf.path.parent.with_name(".claude") / "skills", shelf.level) for shelf in borrowed),
        *shared,
        *(Shelf(home / name, level) for home, level in _homes(survey).items() for name in ("skills", "skill")),
        *(Shelf(path, Level.GLOBAL) for path in _skill_paths(survey)),
    ]


def _skill_paths(survey: Survey) -> list[Path]:
    return [survey.resolve(path, survey.place.folder) for config, _ in _configs(survey) for path in config.skills.paths]


def _agents(survey: Survey) -> Iterator[Source]:
    for folder, level in (
        (home / name, level) for home, level in _homes(survey).items() for name in ("agent", "agents")
    ):
        for agent in e.entries(survey, folder, level):
            if agent.text("description") and agent.text("mode") != "primary" and not agent.says("disable"):
                name = agent.text("name") or str(agent.path.relative_to(folder).with_suffix(""))
                yield agent.listed(Kind.AGENT, f"- {name}: {agent.text('description')}", name)


def _furnish(survey: Survey, replica: Replica) -> None:
    def copies(paths: list[Path]) -> list[str]:
        # It would fill in `{env:...}` and `{file:...}`.
        return [str(replica.of(path)) for path in paths if "{" not in str(path)]

    instructions, skills = copies([source.path for source in _configured(survey)]), copies(_skill_paths(survey))
    replica.merge(survey.own / _CONFIGS[0], {"instructions": instructions, "skills": {"paths": skills}})


_POLICIES = (f"{folder}/{name}" for folder in _SYSTEM for name in _CONFIGS)
INSTRUCTIONS = Instructions(_sources, _shelves, _furnish, inescapable=(*_POLICIES, *_CONFIGS, ".opencode"))
