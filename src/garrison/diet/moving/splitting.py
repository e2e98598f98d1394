"""Cut sections out of a file, so that every link still leads where it did.

Each file that results is first laid out as rows: the number of an old line, or a new line. From the rows follows where
each anchor ends up, and only then are the links of the old lines spelled anew.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from garrison.base.git import real
from garrison.base.markdown import Document
from garrison.diet.outline import Link, Outline, Section
from garrison.diet.targets import Target, locate, spelled, target_of

Row = int | str


class Part(NamedTuple):
    """Sections that become one skill."""

    name: str
    sections: Sequence[Section]
    front_matter: Sequence[str]
    # Its copies, one on each shelf.
    paths: Sequence[Path]


class _Anchor(NamedTuple):
    # None for the file that was split.
    part: int | None
    name: str


class Split:
    def __init__(self, document: Document, path: Path, folders: list[Path], parts: Sequence[Part]) -> None:
        """`folders` are where the file's relative links start, and `path` is its name in the first of them."""
        self._document, self._path, self._folders, self._parts = document, path, folders, parts
        self._outline = outline = Outline(document.text())
        self._stubs = self._make_stubs()
        self._rows: dict[int | None, list[Row]] = {None: self._remaining_rows()}
        self._rows |= {index: self._skill_rows(part) for index, part in enumerate(parts)}
        self._anchors: defaultdict[str, list[_Anchor]] = defaultdict(list)
        for part, rows in self._rows.items():
            lines = (row if isinstance(row, str) else outline.lines[row] for row in rows)
            for line, name in Outline("\n".join(lines)).heading_anchors.items():
                if isinstance(row := rows[line], int) and row in outline.heading_anchors:
                    self._anchors[outline.heading_anchors[row]].append(_Anchor(part, name))
            for name in (name for name, line in outline.html_anchors.items() if line in rows):
                self._anchors[name].append(_Anchor(part, name))

    def remainder(self) -> Document:
        changed = _respelled(self._document, self._outline.links, lambda link: self._respell(link, None, 0))
        document = _with_lines(self._document, changed)
        for section, stub in reversed(self._stubs.items()):
            lines = [row if isinstance(row, str) else document.lines[row] for row in stub]
            document = document.spliced(section.body, section.end, lines)
        return document

    def skill(self, part: int, copy: int) -> list[str]:
        changed = _respelled(self._document, self._outline.links, lambda link: self._respell(link, part, copy))
        lines = [
            row if isinstance(row, str) else changed.get(row, self._document.lines[row]) for row in self._rows[part]
        ]
        origin = spelled(self._path, self._parts[part].paths[copy].parent)
        preface = f"Moved from [the instructions]({origin}). Paths that are not links are meant as they were there."
        if self.imports(self._parts[part].sections):
            preface += " Read each file that is named after an at sign; those paths start from this file."
        return [*self._parts[part].front_matter, "", preface, "", *lines]

    def relinked(self, other: Document, folder: Path) -> Document:
        """Another file, in that folder, with its links to moved anchors following them."""

        def respell(link: Link) -> str | None:
            target = target_of(link)
            is_ours = target and target.path and target.is_relative and real(folder / target.path) == real(self._path)
            anchor = self._anchor(target, None) if target and is_ours and not link.is_import else None
            if anchor is None:
                return None
            if anchor.part is None:
                return f"{link.target.partition('#')[0]}#{anchor.name}"
            return f"{spelled(self._parts[anchor.part].paths[0], folder)}#{anchor.name}"

        return _with_lines(other, _respelled(other, Outline(other.text()).links, respell))

    def imports(self, sections: Iterable[Section]) -> list[Link]:
        moved = _lines_of(sections)
        return [link for link in self._outline.links if link.line in moved and self._is_import(link)]

    def _make_stubs(self) -> dict[Section, list[Row]]:
        """Under each heading stay a pointer, and the definitions that the rest of the file needs."""
        outline, parts = self._outline, {section: part for part in self._parts for section in part.sections}
        bodies = {line for section in parts for line in range(section.body, section.end)}
        needed = self._borrowed(set(range(len(outline.lines))) - bodies)
        stubs: dict[Section, list[Row]] = {}
        for section in sorted(parts, key=lambda section: section.start):
            part = parts[section]
            kept = [row for lines in needed if section.body <= lines.start < section.end for row in ("", *lines)]
            pointer = f"See the [{part.name} skill]({spelled(part.paths[0], self._folders[0])})."
            stubs[section] = ["", pointer, *kept, *([""] if section.end < len(outline.lines) else [])]
        return stubs

    def _remaining_rows(self) -> list[Row]:
        rows: list[Row] = list(range(len(self._outline.lines)))
        for section, stub in reversed(self._stubs.items()):
            rows[section.body : section.end] = stub
        return rows

    def _skill_rows(self, part: Part) -> list[Row]:
        # Borrowed definitions go first: the first of a label wins, and an unclosed fence would swallow them.
        rows: list[Row] = [row for lines in self._borrowed(_lines_of(part.sections)) for row in (*lines, "")]
        for section in part.sections:
            last = max(line for line in range(section.start, section.end) if self._outline.lines[line].strip())
            rows += [*range(section.start, last + 1), ""]
        return rows[:-1]

    def _borrowed(self, lines: set[int]) -> list[range]:
        """The definitions elsewhere that these lines use. A footnote may use further ones."""
        found: list[range] = []
        while wanted := [
            each
            for label in self._outline.labels(sorted(lines))
            if (each := self._outline.definitions[label]).start not in lines
        ]:
            found, lines = found + wanted, lines.union(*wanted)
        return sorted(found, key=lambda each: each.start)

    def _respell(self, link: Link, part: int | None, copy: int) -> str | None:
        """None if it stays as it is."""
        target = target_of(link)
        if target is None or not target.is_relative or (link.is_import and not self._is_import(link)):
            return None
        folder = self._folders[0] if part is None else self._parts[part].paths[copy].parent
        path = locate(target.path, self._folders) if target.path else self._path
        anchor = self._anchor(target, part) if real(path) == real(self._path) and not link.is_import else None
        if anchor and anchor.part == part:
            return f"#{anchor.name}" if part is not None else f"{link.target.partition('#')[0]}#{anchor.name}"
        if anchor:
            home = self._path if anchor.part is None else self._parts[anchor.part].paths[copy]
            return f"{spelled(home, folder)}#{anchor.name}"
        if part is None or not link.target:
            return None
        slash = "/" if target.path.endswith("/") else ""
        fragment = "" if target.fragment is None else f"#{target.fragment}"
        return f"{spelled(path, folder, is_import=link.is_import)}{slash}{target.query}{fragment}"

    def _anchor(self, target: Target, part: int | None) -> _Anchor | None:
        """A moved heading is in two files. A link keeps to its own file, and else prefers the one with the text."""
        name = unquote(target.fragment or "")
        found = self._anchors.get(name) or self._anchors.get(name.lower(), [])
        anchor = min(found, key=lambda each: (each.part != part, each.part is None), default=None)
        is_unchanged = anchor is not None and anchor.name in (name, name.lower())
        return anchor._replace(name=target.fragment or "") if anchor and is_unchanged else anchor

    def _is_import(self, link: Link) -> bool:
        """An `@` before no file starts a package's name, or a person's."""
        target = target_of(link) if link.is_import else None
        return target is not None and os.path.isfile(locate(os.path.expanduser(target.path), self._folders))


def _lines_of(sections: Iterable[Section]) -> set[int]:
    return {line for section in sections for line in range(section.start, section.end)}


def _respelled(document: Document, links: Sequence[Link], respell: Callable[[Link], str | None]) -> dict[int, str]:
    """The lines that change, by number."""
    changed: dict[int, str] = {}
    for link in reversed(links):
        if (target := respell(link)) is not None and target != link.target:
            line = changed.get(link.line, document.lines[link.line])
            changed[link.line] = line[: link.start] + target + line[link.end :]
    return changed


def _with_lines(document: Document, changed: dict[int, str]) -> Document:
    for number, line in changed.items():
        document = document.spliced(number, number + 1, [line])
    return document
