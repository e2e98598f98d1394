"""How Claude Code reads an instruction file: without front matter or comments, and with what it imports."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from garrison.base.git import real
from garrison.vendors.claude.instructions_settings import Settings, allows_outside_imports
from garrison.vendors.instructing import Kind, Level, Source, Survey
from garrison.vendors.instructing_entries import Entry, read_entry

_MAX_HOPS = 4
_PARSER = MarkdownIt()
_COMMENT = re.compile(r"<!--.*?(?:(-->)|\Z)", re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s\\])+)")
# It imports only what it takes for text. These are the common ones of its list.
_TEXT_SUFFIXES = frozenset(
    """md txt text rst adoc org tex json yaml yml toml xml csv html css scss js jsx mjs cjs ts tsx py pyi rb go rs java
    kt scala c h cc cpp hpp cs swift sh bash zsh ini cfg conf env sql graphql proto vue svelte php lua ex dart lock log
    diff patch""".split()  # noqa: SIM905
)


class Reader:
    """Gives each file once."""

    def __init__(self, survey: Survey, settings: Settings) -> None:
        self._survey, self._excludes = survey, settings.claude_md_excludes
        self._may_leave = allows_outside_imports(survey)
        self._seen: set[Path] = set()

    def load(self, paths: Iterable[Path], level: Level, kind: Kind = Kind.INSTRUCTIONS) -> list[Source]:
        return [source for path in paths for source in self._load(path, level, kind, 0)]

    def _load(self, path: Path, level: Level, kind: Kind, hops: int, *, of_rule: bool = False) -> Iterator[Source]:
        target, of_rule = real(path), of_rule or kind is Kind.RULE
        if target in self._seen or any(fnmatchcase(str(p), glob) for p in (path, target) for glob in self._excludes):
            return
        entry = read_entry(self._survey, path, level)
        if not entry.body.strip() or not self._is_allowed(path, level, kind):
            return
        self._seen.add(target)
        tokens = _PARSER.parse(entry.body)
        # A rule that waits for a matching file is not sent, but what it imports is.
        if (text := without_comments(entry.body, tokens)).strip() and not (of_rule and _waits(entry)):
            yield Source(path, kind, level, text)
        for written in _imports(tokens) if hops < _MAX_HOPS else ():
            imported = self._survey.resolve(written, target.parent)
            if not imported.suffix or imported.suffix[1:].lower() in _TEXT_SUFFIXES:
                yield from self._load(imported, level, Kind.IMPORT, hops + 1, of_rule=of_rule)

    def _is_allowed(self, path: Path, level: Level, kind: Kind) -> bool:
        is_foreign = kind is Kind.IMPORT or (kind is Kind.RULE and real(path) != path)
        is_outside = is_foreign and level is Level.PROJECT and not real(path).is_relative_to(self._survey.place.folder)
        if is_outside and not self._may_leave:
            self._survey.notes.append(f"{path} is outside this folder, and loads only once you approve such imports.")
        return self._may_leave or not is_outside


def without_comments(text: str, tokens: list[Token] | None = None) -> str:
    """Only those that start a block. One within a sentence is sent."""
    lines = text.split("\n")
    for token in _PARSER.parse(text) if tokens is None else tokens:
        if token.type == "html_block" and token.level == 0 and token.map and token.content.lstrip().startswith("<!--"):
            block = slice(*token.map)
            lines[block] = _COMMENT.sub(_blank, "\n".join(lines[block])).split("\n")
    return "\n".join(lines)


def _blank(comment: re.Match[str]) -> str:
    """One that is never closed is sent."""
    return "\n" * comment[0].count("\n") if comment[1] else comment[0]


def _waits(rule: Entry) -> bool:
    return rule.fields.get("paths") not in (None, "", [], "**", ["**"])


def _imports(tokens: list[Token]) -> Iterator[str]:
    for text in (child.content for token in tokens for child in token.children or () if child.type == "text"):
        for written in _IMPORT.findall(text):
            if path := written.partition("#")[0].rstrip(".,;:!?)").replace("\\ ", " "):
                yield path
