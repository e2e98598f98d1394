"""A diet, as `--json` prints it. Every count of tokens is an estimate."""

from msgspec import Struct

from garrison.diet.audit.model import Duplicate, File, Section


class Skill(Struct, frozen=True):
    name: str
    description: str
    sections: tuple[str, ...]
    # A copy for each folder that is needed to reach all who load the file.
    paths: tuple[str, ...]


class Saving(Struct, frozen=True):
    """Per turn, and net of the skill's listing and the pointer to it."""

    vendor: str
    title: str
    before_tokens: int
    after_tokens: int
    saved_tokens: int


class Diet(Struct, frozen=True):
    applied: bool
    directory: str
    # As an audit would find these three afterwards.
    files: tuple[File, ...]
    duplicates: tuple[Duplicate, ...]
    heavy_sections: tuple[Section, ...]
    skills: tuple[Skill, ...] = ()
    savings: tuple[Saving, ...] = ()
    diff: str = ""
    notes: tuple[str, ...] = ()
