"""What Claude Code loads at the start, as of 2.1.358."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from garrison.base.git import real
from garrison.vendors import instructing_entries as e
from garrison.vendors.claude import instructions_settings as s
from garrison.vendors.claude.instructions_prose import Reader, without_comments
from garrison.vendors.instructing import UNKNOWN, Instructions, Kind, Level, Replica, Shelf, Source, Survey

_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_FALLBACKS = ("AGENTS.md", ".claude/AGENTS.md")
_MAX_MEMORY_LINES, _MAX_MEMORY_BYTES = 200, 25_000
_MAX_DESCRIPTION = 1536


def _sources(survey: Survey) -> Iterator[Source]:
    settings = s.read_settings(survey)
    yield from _prose(survey, Reader(survey, settings))
    yield from _memory(survey, settings)
    yield from _output_style(survey, settings)
    homes = [("", shelf.path.parent, shelf.level) for shelf in _shelves(survey)]
    homes += [(f"{plugin.name}:", plugin.folder, plugin.level) for plugin in s.plugins(survey, settings)]
    # Of one name, the user's skill wins, but the project's agent.
    offers = {each.name: each for home in reversed(homes) for each in _offers(survey, settings, *home)}
    agents = {each.name: each for home in (homes[0], *homes[:0:-1]) for each in _agents(survey, *home)}
    yield from (each for each in (*reversed(offers.values()), *agents.values()) if each.text)


def _prose(survey: Survey, reader: Reader) -> Iterator[Source]:
    def rules(folder: Path, level: Level) -> list[Source]:
        files = survey.files(folder / "rules", e.ANY_DEPTH, hidden=True)
        return reader.load((path for path in files if path.suffix == ".md"), level, Kind.RULE)

    yield from reader.load([s.MANAGED / "CLAUDE.md"], Level.GLOBAL)
    yield from rules(s.MANAGED / ".claude", Level.GLOBAL)
    yield from reader.load([survey.own / "CLAUDE.md"], Level.USER)
    yield from rules(survey.own, Level.USER)
    folders = survey.ancestry()[1:]
    own = reader.load((folder / name for folder in folders for name in _NAMES), Level.PROJECT)
    yield from own or reader.load((folder / name for folder in folders for name in _FALLBACKS), Level.PROJECT)
    for folder in folders:
        yield from rules(folder / ".claude", Level.PROJECT)


def _memory(survey: Survey, settings: s.Settings) -> Iterator[Source]:
    files = [s.memory_folder(survey, settings) / "MEMORY.md"] if settings.auto_memory_enabled else []
    for memory in survey.prose(files, Level.USER, Kind.MEMORY):
        lines = without_comments(e.without_front_matter(memory.text)).split("\n")
        start = next((number for number, line in enumerate(lines) if line.strip()), 0)
        kept = len("\n".join(lines[: start + _MAX_MEMORY_LINES]).encode())
        yield survey.cut(memory._replace(text="\n".join(lines).rstrip()), min(kept, _MAX_MEMORY_BYTES))


def _output_style(survey: Survey, settings: s.Settings) -> list[Source]:
    shelves = _shelves(survey) if settings.output_style else []
    styles = [each for shelf in shelves for each in e.entries(survey, shelf.path.parent / "output-styles", shelf.level)]
    chosen = [style for style in styles if (style.text("name") or style.path.stem) == settings.output_style]
    return [Source(style.path, Kind.INSTRUCTIONS, style.level, style.body) for style in chosen[-1:]]


def _shelves(survey: Survey) -> list[Shelf]:
    """The user's, then from the folder up to the repository's root, or to just below the home."""
    folders = survey.place.downwards() if survey.in_git else survey.ancestry()
    below_home = (folder for folder in reversed(folders) if not real(survey.home).is_relative_to(folder))
    return [survey.own_shelf(), *map(survey.own_shelf, below_home)]


def _offers(survey: Survey, settings: s.Settings, prefix: str, folder: Path, level: Level) -> Iterator[Source]:
    """Commands and skills share one list. One that is kept out of it has no text, and still takes its name."""
    commands = folder / "commands"
    named = [
        (Kind.COMMAND, ":".join(entry.path.relative_to(commands).with_suffix("").parts), entry)
        for entry in e.entries(survey, commands, level)
    ]
    skills = e.skills(survey, [Shelf(folder / "skills", level)], hidden=True)
    for kind, name, entry in (*named, *((Kind.SKILL, skill.path.parent.name, skill) for skill in skills)):
        override = settings.skill_overrides.get(prefix + name, "on")
        if entry.says("disable-model-invocation") or entry.fields.get("paths") or override not in ("on", "name-only"):
            text = ""
        else:
            alias = entry.text("name") if kind is Kind.SKILL or prefix else name
            also = f" ({prefix}{alias})" if alias != name and e.SKILL_NAME.fullmatch(alias) else ""
            text = f"- {prefix}{name}" + ("" if override == "name-only" else f"{also}: {_description(entry)}")
        yield entry.listed(kind, text, prefix + name)


def _description(entry: e.Entry) -> str:
    first_line = entry.body.strip().partition("\n")[0].lstrip("# ")[:100]
    text = " - ".join(filter(None, (entry.text("description") or first_line, entry.text("when_to_use"))))
    return text if len(text) <= _MAX_DESCRIPTION else text[: _MAX_DESCRIPTION - 1] + UNKNOWN


def _agents(survey: Survey, prefix: str, folder: Path, level: Level) -> Iterator[Source]:
    for agent in e.entries(survey, folder / "agents", level):
        if agent.is_complete:
            name, description = prefix + agent.text("name"), agent.text("description").replace("\\n", "\n")
            yield agent.listed(Kind.AGENT, f"- {name}: {description} (Tools: {UNKNOWN})", name)


def _furnish(survey: Survey, replica: Replica) -> None:
    settings = s.read_settings(survey)
    for plugin in s.plugins(survey, settings):
        replica.merge(plugin.folder / ".claude-plugin/plugin.json", {"name": plugin.name})
    carried = msgspec.structs.replace(
        settings,
        claude_md_excludes=[str(replica.of(Path(g))) if g.startswith("/") else g for g in settings.claude_md_excludes],
        auto_memory_directory=str(replica.of(s.memory_folder(survey, settings))),
        enabled_plugins={},
    )
    replica.merge(survey.own / "settings.json", msgspec.to_builtins(carried))
    approval = {"hasClaudeMdExternalIncludesApproved": s.allows_outside_imports(survey)}
    replica.merge(survey.home / ".claude.json", {"projects": {str(replica.of(survey.place.worktree)): approval}})


def _arguments(survey: Survey, replica: Replica, usual: list[str]) -> list[str]:
    copies = (replica.of(plugin.folder) for plugin in s.plugins(survey, s.read_settings(survey)))
    # Or it would start, unasked, the servers of any `.mcp.json` above the scratch folder.
    return [*usual, "--strict-mcp-config", *(f"--plugin-dir={copy}" for copy in copies if copy.exists())]


_POLICIES = ("managed-settings.json", "managed-settings.d", "managed-mcp.json")
INSTRUCTIONS = Instructions(
    _sources,
    _shelves,
    _furnish,
    _arguments,
    (*(str(s.MANAGED / name) for name in _POLICIES), "/Library/Managed Preferences/com.anthropic.claudecode.plist"),
    live_in_skills=r"(?<!\S)!`|^\s*```!|\$(?:ARGUMENTS|\d|\{CLAUDE_)",
)
