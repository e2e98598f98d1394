"""Where a skill has to go, and what it is called there."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.markdown import require_inside
from garrison.diet.audit.domains import topics
from garrison.diet.baseline import Baseline, Page
from garrison.vendors.instructing import Level, instructions_of
from garrison.vendors.instructing_entries import SKILL_NAME

# The strictest vendor's limits.
_MAX_NAME, _MAX_DESCRIPTION = 64, 1024
_MAX_TITLES = 200


def choose_shelves(page: Page, everyone: Sequence[Baseline]) -> list[Path]:
    """The fewest folders that reach all who load the file, as real paths.

    Of two that serve as well, the one wins that fewer other vendors list, and then the one that a vendor prefers.
    """
    if page.source.level is Level.GLOBAL:
        raise UserError(f"{page.source.path} is set for all users.", hint="Ask its administrator to shorten it.")
    lookers = {each.vendor: list(instructions_of(each.vendor).shelves(each.survey)) for each in everyone}
    listers = Counter(path for shelves in lookers.values() for path in {real(shelf.path) for shelf in shelves})
    options: dict[str, list[Path]] = {}
    for vendor in page.vendors:
        paths = [shelf.path for shelf in lookers[vendor] if shelf.level is page.source.level]
        if not paths:
            problem = f"{vendor} loads {page.source.path}, but looks for no skills of that level here."
            raise UserError(problem, hint="Run this in the project's folder, or name the others with --vendor.")
        options[vendor] = [real(path) for path in _nearest(paths, page)]
    chosen: list[Path] = []
    first = options[page.vendors[0]]
    while options:
        served = Counter(path for paths in options.values() for path in dict.fromkeys(paths))
        chosen.append(max(served, key=lambda path: (served[path], -listers[path])))
        options = {vendor: paths for vendor, paths in options.items() if chosen[-1] not in paths}
    for path in chosen if page.source.level is Level.PROJECT else ():
        # A repository's links must not choose where on this machine we write.
        require_inside(path, min(everyone[0].survey.place.worktree, page.source.path.parent, key=_depth))
    # The pointer leads to the first, which should not be the folder of a vendor that merely reads this file too.
    return sorted(chosen, key=lambda path: path not in first and path.parent.name != ".agents")


def _nearest(shelves: list[Path], page: Page) -> list[Path]:
    """A project's skill should apply as widely as the file did: from the deepest folder that holds the file."""
    if page.source.level is not Level.PROJECT:
        return shelves
    holding = [shelf for shelf in shelves if page.source.path.is_relative_to(shelf.parent.parent)]
    depth = max(map(_depth, holding)) if holding else min(map(_depth, shelves))
    return [shelf for shelf in holding or shelves if _depth(shelf) == depth]


def _depth(path: Path) -> int:
    return len(path.parts)


def skill_name(title: str, given: str | None) -> str:
    letters = normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    name = "-".join(re.findall("[a-z0-9]+", letters))[:_MAX_NAME].rstrip("-") if given is None else given
    if not SKILL_NAME.fullmatch(name) or len(name) > _MAX_NAME:
        raise UserError(
            f"{title if given is None else given!r} does not make a skill's name.",
            hint=f"Give --name with up to {_MAX_NAME} small ASCII letters, digits and single hyphens.",
        )
    return name


def skill_description(titles: Sequence[str], text: str, whole: Counter[str], given: str | None) -> str:
    """It is all that the model has to go by in choosing the skill."""
    if given is None:
        subject = "; ".join(titles)[:_MAX_TITLES]
        words = ", ".join(word for word in topics(text, whole) if word not in subject.lower())[:_MAX_TITLES]
        return (
            f"Instructions on {subject}. Read before any work on that{f', or that involves {words}' if words else ''}."
        )
    description = " ".join(given.split())
    if not 0 < len(description) <= _MAX_DESCRIPTION or not description.isprintable():
        problem = f"A description must be 1 to {_MAX_DESCRIPTION:,} printable characters."
        raise UserError(problem, hint="Say in a sentence when the skill is needed.")
    return description


def front_matter(name: str, description: str) -> list[str]:
    # YAML would take a name such as `2024` or `no` for something else. A JSON string is YAML too.
    is_word = name[0].isalpha() and name not in ("true", "false", "null", "yes", "no", "on", "off", "y", "n")
    quoted = json.dumps(description, ensure_ascii=False)
    return ["---", f"name: {name if is_word else json.dumps(name)}", f"description: {quoted}", "---"]
