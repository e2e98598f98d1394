"""What DeepSeek Harness loads at the start, as of 0.2.1, with the plugin settings that it ships with."""

from collections.abc import Iterator

from garrison.vendors import instructing_entries as e
from garrison.vendors.instructing import UNKNOWN, Instructions, Kind, Level, Shelf, Source, Survey

_NAMES = ("AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md")
_MAX_BYTES = 65_536
_MAX_DESCRIPTION = 500


def _sources(survey: Survey) -> Iterator[Source]:
    yield from _prose(survey)
    found = (
        entry
        for shelf in _shelves(survey)
        # A skill may also be a lone file.
        for entry in (*e.skills(survey, [shelf], hidden=True), *e.entries(survey, shelf.path, shelf.level, depth=0))
        if entry.is_yaml and entry.is_complete and e.SKILL_NAME.fullmatch(entry.text("name"))
    )
    for skill in e.first_of_each_name(found):
        if not skill.says("disable-model-invocation"):
            text = " ".join(skill.text("description").split())
            short = text if len(text) <= _MAX_DESCRIPTION else text[: _MAX_DESCRIPTION - len("...")] + UNKNOWN
            yield skill.listed(Kind.SKILL, f"- `{skill.text('name')}`: {short}")


def _prose(survey: Survey) -> list[Source]:
    groups = [survey.prose([survey.own / _NAMES[0], survey.home / ".agents" / _NAMES[0]], Level.USER)]
    groups += [survey.prose((folder / name for name in _NAMES), Level.PROJECT) for folder in survey.place.downwards()]
    # Within a folder, it sends the same text once.
    files = [
        source
        for group in groups
        for index, source in enumerate(group)
        if all(source.text.strip() != earlier.text.strip() for earlier in group[:index])
    ]
    while len(files) > 1 and sum(len(source.text.encode()) for source in files) > _MAX_BYTES:
        survey.notes.append(f"{files.pop(0).path} is left out, since the files after it fill the limit of 64 KiB.")
    return [survey.cut(source, _MAX_BYTES) for source in files]


def _shelves(survey: Survey) -> list[Shelf]:
    """The first wins. Of a project, only the root counts."""
    folders = (survey.place.worktree, None)
    return [shelf for folder in folders for shelf in (survey.own_shelf(folder), survey.shared_shelf(folder))]


INSTRUCTIONS = Instructions(_sources, _shelves)
