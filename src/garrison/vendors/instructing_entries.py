"""Skills, commands and agents: Markdown files of which the model gets only what their front matter says."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from garrison.base.syntax import BadSyntaxError, yaml_value
from garrison.base.text import encodable
from garrison.vendors.instructing import Kind, Level, Shelf, Source, Survey

SKILL_FILE = "SKILL.md"
SKILL_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
# As deep as anyone keeps them, for a CLI that sets no limit.
ANY_DEPTH = 6

_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:.*\n)*?)---[ \t]*(?=\n|\Z)")
_FIELD = re.compile(r"^([\w-]+):[ \t]*(?:[>|][-+]?)?(.*(?:\n[ \t]+.*)*)", re.MULTILINE)


class Entry(NamedTuple):
    path: Path
    level: Level
    fields: dict[str, Any]
    # With empty lines in place of the front matter.
    body: str
    # Otherwise the fields were read line by line, as most CLIs do rather than lose a skill to a stray colon.
    is_yaml: bool

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return encodable(value.strip()) if isinstance(value, str) else ""

    def says(self, key: str) -> bool:
        return self.fields.get(key) in (True, "true")

    @property
    def is_complete(self) -> bool:
        return bool(self.text("name") and self.text("description"))

    def listed(self, kind: Kind, text: str, name: str = "") -> Source:
        return Source(self.path, kind, self.level, text, name or self.text("name"))

    def tagged(self, path_tag: str) -> Source:
        """A skill in the XML that several CLIs use."""
        values = {"name": self.text("name"), "description": self.text("description"), path_tag: self.path}
        tags = "".join(f"  <{tag}>{value}</{tag}>\n" for tag, value in values.items())
        return self.listed(Kind.SKILL, textwrap.indent(f"<skill>\n{tags}</skill>", "  "))


def without_front_matter(text: str) -> str:
    """Its lines stay, as empty ones."""
    front = _FRONT_MATTER.match(text)
    return "\n" * front[0].count("\n") + text[front.end() :] if front else text


def read_entry(survey: Survey, path: Path, level: Level) -> Entry:
    text = survey.read(path)
    front = match[1] if (match := _FRONT_MATTER.match(text)) else ""
    fields = parse_yaml(front)
    loose = {key: " ".join(value.split()).strip("\"'") for key, value in _FIELD.findall(front)}
    return Entry(path, level, loose if fields is None else fields, without_front_matter(text), fields is not None)


def parse_yaml(text: str) -> dict[str, Any] | None:
    """None unless it is a mapping."""
    try:
        value = yaml_value(text) if text.strip() else None
    except BadSyntaxError:
        return None
    return value if isinstance(value, dict) else None


def skills(survey: Survey, shelves: Iterable[Shelf], depth: int = 1, *, hidden: bool = False) -> Iterator[Entry]:
    for shelf in dict.fromkeys(shelves):
        for path in survey.files(shelf.path, depth, hidden=hidden):
            if path.name == SKILL_FILE and path.parent != shelf.path:
                yield read_entry(survey, path, shelf.level)


def entries(survey: Survey, folder: Path, level: Level, depth: int = ANY_DEPTH) -> list[Entry]:
    return [read_entry(survey, path, level) for path in survey.files(folder, depth) if path.suffix == ".md"]


def first_of_each_name(found: Iterable[Entry]) -> list[Entry]:
    first: dict[str, Entry] = {}
    for entry in found:
        first.setdefault(entry.text("name"), entry)
    return list(first.values())


def is_for_people_only(survey: Survey, skill: Entry) -> bool:
    """By a file beside the skill that Codex brought in, and that Vibe obeys too."""
    policy = (parse_yaml(survey.read(skill.path.parent / "agents/openai.yaml")) or {}).get("policy")
    return isinstance(policy, dict) and policy.get("allow_implicit_invocation") is False
