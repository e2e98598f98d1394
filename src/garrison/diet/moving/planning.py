"""Plan a diet, and weigh it by auditing the files as they would be."""

import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.markdown import Document, read_document
from garrison.base.text import encodable
from garrison.diet.audit.domains import heavy_sections, uses
from garrison.diet.audit.duplicates import duplicates
from garrison.diet.audit.report import files
from garrison.diet.baseline import Baseline, Page, baselines, pages
from garrison.diet.moving import changes, shelving
from garrison.diet.moving.changes import Change
from garrison.diet.moving.choosing import choose_page, choose_sections
from garrison.diet.moving.model import Diet, Saving, Skill
from garrison.diet.moving.splitting import Part, Split
from garrison.diet.outline import Outline, Section
from garrison.diet.project import Project
from garrison.diet.targets import folders_of
from garrison.vendors.instructing import Kind, Level, instructions_of
from garrison.vendors.instructing_entries import SKILL_FILE, skills

_UNDECODED = re.compile("[\udc80-\udcff]")


class Wish(NamedTuple):
    file: Path | None
    # Titles, or the lines of headings.
    sections: Sequence[str]
    # With a name, all the sections become one skill.
    name: str | None = None
    description: str | None = None
    vendors: Sequence[str] = ()


def suggest(wish: Wish, folder: Path) -> Diet:
    """What could be moved."""
    loaded = baselines(wish.vendors, folder)
    read = pages(loaded)
    only = choose_page(read, wish.file, (), folder).source.path if wish.file else None
    heavy = tuple(each for each in heavy_sections(read) if only is None or each.path == encodable(str(only)))
    return Diet(False, encodable(str(real(folder))), files(loaded), duplicates(read), heavy)


def diet(wish: Wish, folder: Path, *, apply: bool) -> Diet:
    before = baselines((), folder)
    plan = _Plan(wish, before, folder)
    after = baselines((), folder, {real(change.path): change.new for change in plan.changes})
    notes = tuple(map(encodable, plan.notes(after)))
    savings = tuple(
        Saving(old.vendor, old.survey.setup.title, old.tokens, new.tokens, old.tokens - new.tokens)
        for old, new in zip(before, after, strict=True)
        if old.tokens != new.tokens or old.vendor in plan.page.vendors
    )
    shown = [baseline for baseline in after if not wish.vendors or baseline.vendor in wish.vendors]
    read = pages(shown)
    result = Diet(
        apply,
        encodable(str(real(folder))),
        files(shown),
        duplicates(read),
        heavy_sections(read),
        tuple(plan.skills),
        savings,
        changes.diff(plan.changes, real(folder)),
        notes,
    )
    if apply:
        changes.apply(plan.changes)
    return result


class _Plan:
    def __init__(self, wish: Wish, before: Sequence[Baseline], folder: Path) -> None:
        self._before, self._project = before, Project(before[0].survey.place)
        self._pages = pages([each for each in before if not wish.vendors or each.vendor in wish.vendors])
        self.page: Page = choose_page(self._pages, wish.file, wish.sections, folder)
        self._path = real(self.page.source.path)
        self._document = read_document(self._path, self._path.parent)
        self.skills: list[Skill] = []
        self._parts = list(self._make_parts(wish))
        folders = folders_of(self.page.source)
        name = self._path.name if folders[0] == self._path.parent else self.page.source.path.name
        self._split = Split(self._document, folders[0] / name, folders, self._parts)
        remainder = Change(self._path, self._document.encoded(), self._split.remainder().encoded())
        self.changes = [*self._new_skills(), *self._relinked(), remainder]

    def notes(self, after: Sequence[Baseline]) -> Iterator[str]:
        copies = {path for part in self._parts for path in part.paths}
        for old, new in zip(self._before, after, strict=True):
            loads = any(real(source.path) == self._path for source in old.sources)
            listed = {source.name for source in new.sources if real(source.path) in copies}
            if loads and len(listed) < len(self._parts):
                yield f"{new.survey.setup.title} loads this file but will not list the skill. It gets only the pointer."
        for path in sorted(copies) if self.page.source.level is Level.PROJECT else ():
            if not self.page.source.path.is_relative_to(scope := path.parents[3]):
                yield f"The file applies beyond {scope}, but the skill does not. Elsewhere, only the pointer loads."
        for link in self._split.imports(section for part in self._parts for section in part.sections):
            yield f"@{link.target} moves too. It is no longer imported at the start; the skill says to read it."
        ignored = self._project.ignored([self._path, *copies])
        is_personal = self._path in ignored or ".local." in self._path.name
        if is_personal and self.page.source.level is Level.PROJECT and not copies <= ignored:
            yield f"{self._path.name} is personal, but git does not ignore the skill. Add it to .git/info/exclude."
        if not is_personal and self.page.source.level is Level.PROJECT:
            for path in sorted(copies & ignored):
                yield f"Git ignores {path}, so others would get only the pointer. Add it with `git add --force`."

    def _make_parts(self, wish: Wish) -> Iterator[Part]:
        outline = Outline(self._document.text())
        sections = choose_sections(outline, wish.sections, self.page.source.path)
        groups = [sections] if wish.name is not None else [[section] for section in sections]
        if wish.description is not None and len(groups) > 1:
            raise UserError("One description cannot serve several skills.", hint="Add --name to make them one.")
        shelves, whole = shelving.choose_shelves(self.page, self._before), uses(self._document.text())
        for group in groups:
            self._refuse_live_text(outline, group)
            titles, text = [section.title for section in group], "\n".join(map(outline.text, group))
            name = shelving.skill_name(titles[0], wish.name)
            if any(skill.name == name for skill in self.skills):
                raise UserError(f"Two sections would be named {name!r}.", hint="Move them one at a time, with --name.")
            description = shelving.skill_description(titles, text, whole, wish.description)
            paths = [shelf / name / SKILL_FILE for shelf in shelves]
            self.skills.append(Skill(name, description, tuple(titles), tuple(encodable(str(path)) for path in paths)))
            yield Part(name, group, shelving.front_matter(name, description), paths)

    def _refuse_live_text(self, outline: Outline, sections: Sequence[Section]) -> None:
        numbers = [number for section in sections for number in range(section.start, section.end)]
        for vendor in self.page.vendors:
            for number in numbers if (pattern := instructions_of(vendor).live_in_skills) else ():
                if pattern and (found := re.search(pattern, outline.lines[number])):
                    raise UserError(
                        f"In a skill, {vendor} would run or replace {found[0].strip()} on line {number + 1} of "
                        f"{self._path}. Nothing was changed.",
                        hint="Reword that line, or move it to a section that stays.",
                    )

    def _new_skills(self) -> Iterator[Change]:
        # Whoever could not read the text before cannot now.
        mode = stat.S_IMODE(self._path.stat().st_mode) & 0o666 | stat.S_IWUSR
        newline = "\r\n" if b"\r\n" in self._document.encoded().replace(b"\0", b"") else "\n"
        for index, part in enumerate(self._parts):
            for copy, path in enumerate(part.paths):
                text = "".join(line + newline for line in self._split.skill(index, copy))
                if _UNDECODED.search(text):
                    problem = f"The text for {part.name!r} is not UTF-8, which a skill has to be. Nothing was changed."
                    raise UserError(problem, hint=f"Save {self._path} as UTF-8, then run this again.")
                change = Change(path, None, text.encode(), mode)
                if rival := (path.parent if not changes.is_free(change) else self._namesake(part)):
                    raise UserError(
                        f"{rival} is already a skill named {part.name!r}.", hint="Choose another with --name."
                    )
                yield change

    def _namesake(self, part: Part) -> Path | None:
        """Of two skills with one name, a CLI would drop one."""
        for baseline in (each for each in self._before if each.vendor in self.page.vendors):
            shelved = skills(baseline.survey, instructions_of(baseline.vendor).shelves(baseline.survey))
            rivals = [skill.path for skill in shelved if part.name in (skill.text("name"), skill.path.parent.name)]
            rivals += [each.path for each in baseline.sources if each.name == part.name and each.kind is not Kind.AGENT]
            if rival := next((path for path in rivals if real(path) not in part.paths), None):
                return rival
        return None

    def _relinked(self) -> Iterator[Change]:
        """The project's other pages that link into what moves."""
        listed = (self._project.root / file for file in self._project.files if file.endswith(".md"))
        inside = {path for path in map(real, listed) if path.is_relative_to(self._project.root)}
        # A project's pages should not come to point into one person's home.
        others = inside if self.page.source.level is Level.PROJECT else set()
        others |= {real(page.source.path) for page in self._pages if page.source.level is self.page.source.level}
        for path in sorted(others - {self._path, *(path for part in self._parts for path in part.paths)}):
            with suppress(UserError):
                old = read_document(path, path.parent)
                if _may_link(old) and (new := self._split.relinked(old, path.parent)).lines != old.lines:
                    yield Change(path, old.encoded(), new.encoded())


def _may_link(document: Document) -> bool:
    """Parsing every page of a large repository would take long."""
    return re.search(r"\.\w+#", document.text()) is not None
