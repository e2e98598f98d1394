"""The skills. An agent sees only a skill's name and description until it asks for more."""

from importlib.resources import files
from pathlib import Path

from garrison.vendors.setting import File, Part

ON_DEMAND = ("handoff", "orchestrate", "fresh-sprint")


def skill(folder: Path, name: str) -> File:
    text = (files(__package__) / "texts" / f"{name}.md").read_text(encoding="utf-8")
    return File(Part.HANDOFF, folder / name / "SKILL.md", text)
