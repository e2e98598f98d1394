"""From what the user typed to a file and its sections."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.markdown import read_document
from garrison.base.text import folded
from garrison.diet.baseline import Page
from garrison.diet.outline import Outline, Section
from garrison.vendors.instructing import Kind

_POINTER = re.compile(r"See the \[\S+ skill\]\((\S+)\)\.")
# A tool's marker, an anchor, the opening of a fold, or the import of another instruction file.
_NOT_ITS_OWN = re.compile(
    r"<!--(?:(?!-->).)*-->|<a (?:id|name)=[^<>]*>(?:</a>)?|(?:<details[^<>]*>)?(?:<summary>.*</summary>)?"
    r"|@(?:\S*/)?[A-Z]+(?:\.local)?\.md"
)
_CLOSING = re.compile(r"<!--\s*+(?:/|.*\bend\b)", re.IGNORECASE)
_MAX_OFFERED = 20


def choose_page(pages: Sequence[Page], file: Path | None, wanted: Sequence[str], folder: Path) -> Page:
    """A relative `file` is looked for in `folder` first. With none, it is the one that has all the sections."""
    # The agent writes its memory anew, and would not keep a pointer.
    pages = [page for page in pages if page.source.kind is not Kind.MEMORY]
    if file is None:
        fitting = [page for page in pages if all(_matching(page.outline, each) for each in wanted)]
        if len(fitting) == 1:
            return fitting[0]
        problem = "More than one file" if fitting else "No file"
        raise UserError(
            f"{problem} that is loaded here has {' and '.join(map(repr, wanted))}.",
            hint=f"Name the file{': ' + _listed([str(page.source.path) for page in fitting]) if fitting else ''}.",
        )
    path = real(folder / file if os.path.lexists(folder / file) else file)
    if page := next((page for page in pages if real(page.source.path) == path), None):
        return page
    read_document(path, path.parent)
    raise UserError(
        f"{path} is not an instruction file that is loaded at the start in {real(folder)}.",
        hint="`garrison audit` lists those. For a file that loads in another folder, give that folder with -d.",
    )


def choose_sections(outline: Outline, wanted: Sequence[str], path: Path) -> list[Section]:
    """In the file's order. One that lies within another goes with that."""
    chosen: set[Section] = set()
    for each in wanted:
        found = _matching(outline, each)
        if not found:
            offered = _listed([f"{section.title!r} (line {section.start + 1})" for section in outline.sections])
            hint = f"Its sections are {offered}." if offered else "Give the text a Markdown heading first."
            raise UserError(f"{path} has no section {each!r}.", hint=hint)
        if len(found) > 1:
            lines = " or ".join(str(section.start + 1) for section in found)
            raise UserError(f"{path} has {len(found)} sections {each!r}.", hint=f"Give the line instead: {lines}.")
        section = _without_what_follows(outline, found[0])
        if not (body := "".join(outline.lines[section.body : section.end]).strip()):
            raise UserError(f"The section {each!r} of {path} is empty.", hint="Choose one that has text.")
        if moved := _POINTER.fullmatch(body):
            raise UserError(f"The section {each!r} has been moved already, to {moved[1]}.", hint="Edit it there.")
        chosen.add(section)
    outer = (one for one in chosen if not any(other.start < one.start < other.end for other in chosen))
    return sorted(outer, key=lambda section: section.start)


def _without_what_follows(outline: Outline, section: Section) -> Section:
    """Its last lines may belong to the next heading, or to the whole file."""
    end = section.end
    for number in reversed(range(section.body, section.end)):
        if not (line := outline.lines[number].strip()):
            continue
        is_code = not outline.bare[number].strip()
        closes_its_own = _CLOSING.match(line) and "<!--" in "".join(outline.lines[section.body : number])
        if is_code or closes_its_own or not _NOT_ITS_OWN.fullmatch(line):
            break
        end = number
    return section._replace(end=end)


def _matching(outline: Outline, wanted: str) -> list[Section]:
    """By title, or else by the line of the heading."""
    titled = [section for section in outline.sections if _plain(section.title) == _plain(wanted)]
    return titled or [section for section in outline.sections if str(section.start + 1) == wanted]


def _plain(title: str) -> str:
    return " ".join(folded(title).replace("`", "").replace("*", "").lstrip("# ").split())


def _listed(items: Sequence[str]) -> str:
    return ", ".join(items[:_MAX_OFFERED]) + (" and more" if len(items) > _MAX_OFFERED else "")
