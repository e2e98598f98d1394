"""The settings that decide which instructions Claude Code loads."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from garrison.vendors.contract import from_variable
from garrison.vendors.instructing import Level, Survey
from garrison.vendors.reading.configs import merged

MANAGED = Path("/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code")
_MAX_FOLDER_NAME = 200


class Settings(Struct, rename="camel", omit_defaults=True):
    claude_md_excludes: list[str] = []
    auto_memory_enabled: bool = True
    auto_memory_directory: str = ""
    output_style: str = ""
    skill_overrides: dict[str, str] = {}
    enabled_plugins: dict[str, bool | list[str]] = {}


class Plugin(NamedTuple):
    name: str
    folder: Path
    level: Level


class _Project(Struct, rename="camel"):
    has_claude_md_external_includes_approved: bool = False


class _State(Struct):
    projects: dict[str, _Project] = {}


class _Installation(Struct, rename="camel"):
    install_path: str
    project_path: str = ""


class _Installed(Struct):
    plugins: dict[str, list[_Installation]] = {}


def read_settings(survey: Survey) -> Settings:
    project = survey.place.folder / ".claude"
    files = (survey.own / "settings.json", project / "settings.json", project / "settings.local.json")
    whole: object = {}
    excludes: list[str] = []
    for file in (*files, MANAGED / "managed-settings.json"):
        layer = survey.configs.read(file, Settings)
        excludes += layer.claude_md_excludes
        # Read again without defaults, since a later file can switch back on what an earlier one switched off.
        given = survey.configs.read(file, dict[str, object]) if str(file) not in survey.configs.problems() else {}
        whole = merged(whole, given)
    settings = msgspec.convert(whole, Settings)
    settings.claude_md_excludes = excludes
    settings.auto_memory_enabled &= survey.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY") not in ("1", "true")
    return settings


def allows_outside_imports(survey: Survey) -> bool:
    state = from_variable(survey.environ, "CLAUDE_CONFIG_DIR", survey.home) / ".claude.json"
    project = survey.configs.read(state, _State).projects.get(str(survey.place.repository))
    return project is not None and project.has_claude_md_external_includes_approved


def memory_folder(survey: Survey, settings: Settings) -> Path:
    if settings.auto_memory_directory:
        return survey.resolve(settings.auto_memory_directory, survey.place.folder)
    # It replaces UTF-16 units, so an emoji becomes two dashes.
    name = re.sub("[^A-Za-z0-9]", lambda other: "--" if other[0] > "\uffff" else "-", str(survey.place.repository))
    projects = survey.own / "projects"
    # A longer name is cut, and ends in a hash.
    hashed = sorted(projects.glob(f"{name[:_MAX_FOLDER_NAME]}-*")) if len(name) > _MAX_FOLDER_NAME else []
    return (hashed[0] if hashed else projects / name) / "memory"


def plugins(survey: Survey, settings: Settings) -> list[Plugin]:
    installed = survey.configs.read(survey.own / "plugins/installed_plugins.json", _Installed).plugins
    found = {
        key: Plugin(
            key.partition("@")[0],
            survey.resolve(each.install_path, survey.own),
            Level.PROJECT if each.project_path else Level.USER,
        )
        for key, installations in installed.items()
        for each in installations
        if settings.enabled_plugins.get(key) and survey.place.folder.is_relative_to(each.project_path or "/")
    }
    return list(found.values())
