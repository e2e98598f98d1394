"""The skills. An agent sees only a skill's name and description until it asks for more."""

from collections.abc import Iterator
from importlib.resources import files

from garrison.vendors.setting import File, Part, Setup, Target


def skill_files(setup: Setup, target: Target) -> Iterator[File]:
    parts = {"handoff": Part.HANDOFF, "orchestrate": Part.HANDOFF}
    for name, part in (parts if setup.distills else {**parts, "garrison-exec": Part.DISTILL}).items():
        text = (files(__package__) / "texts" / f"{name}.md").read_text(encoding="utf-8")
        yield File(part, setup.skills(target) / name / "SKILL.md", text)
