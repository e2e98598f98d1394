"""References to files that are gone.

A link or an import says that its file exists. A path in a sentence may be an example, a file to be made or one that
the build makes, so it is reported only if nothing suggests that.
"""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from garrison.base.git import real
from garrison.base.text import encodable
from garrison.diet.audit.model import DeadReference
from garrison.diet.baseline import Page
from garrison.diet.project import Project
from garrison.diet.targets import folders_of, target_of
from garrison.vendors.instructing import Level

_FILE = re.compile(
    r"[\w-]\.(?:md|mdx|rst|txt|pyi?|[cm]?[jt]sx?|json|ya?ml|toml|ini|cfg|sh|sql|rs|go|rb|java|kt|swift|c|h|cc|cpp|cs|php"
    r"|html|s?css|vue|proto|tf|xml|csv|png|svg|pdf)$"
)
_PATH = re.compile(r"(?P<path>(?:~/)?[\w.-][\w./-]*)(?::[\w:-]+|#.*)?")
_IN_PROSE = re.compile(r"(?<![^\s(])(?:~|[\w.-]++)/[\w./-]*\w(?=[.,;:)]*(?:\s|$))")
# A host, a library such as Node.js, a name that stands for any, or settings and data that may lie anywhere.
_NO_FILE = re.compile(
    r"^[\w.-]+\.(?:com|org|net|io|dev|ai|in)/|^(?:[A-Z]\w*|node|next|vue|three)\.js$|\.\.\.|path/to/"
    r"|(?<![a-z])(?:foo|bar|baz|example|my|your|some|name)(?![a-z])|XX|NN|YYYY|NAME|^\.git/"
    r"|^[^/]+\.(?:json|ya?ml|toml|ini|cfg|txt|csv|xml)$"
)
_NOT_CLAIMED = re.compile(
    r"\b(?:e\.g|example|such as|like|creat\w+|generat\w+|named?|writes?|outputs?|optional"
    r"|if (?:\w+ )?(?:present|exists)|no longer|removed|deleted|instead of|(?:never|not|\w+n't) (?:add|commit))\b",
    re.IGNORECASE,
)


class _Mention(NamedTuple):
    line: int
    path: str
    is_link: bool


def dead_references(pages: Sequence[Page], project: Project) -> tuple[DeadReference, ...]:
    missing = [
        (page, mention, places)
        for page in pages
        for mention in sorted({*_links(page), *_named(page)})
        if (places := _places(page, mention, project)) and not any(map(os.path.exists, places))
        if mention.is_link or not project.has_ending(re.sub(r"^(?:\.\.?/)+", "", mention.path))
    ]
    made = project.ignored(place for _, mention, places in missing if not mention.is_link for place in places)
    found = (
        DeadReference(encodable(str(page.source.path)), mention.line + 1, encodable(mention.path))
        for page, mention, places in missing
        if mention.is_link or made.isdisjoint(map(real, places))
    )
    return tuple(dict.fromkeys(found))


def _links(page: Page) -> Iterator[_Mention]:
    for link in page.outline.links:
        target = target_of(link)
        # An `@` also starts a package's name, a decorator or a person's.
        if target and target.path and (not link.is_import or _FILE.search(target.path) or target.path[0] in ".~"):
            yield _Mention(link.line, re.sub(r":\d+$", "", target.path), is_link=True)


def _named(page: Page) -> Iterator[_Mention]:
    outline = page.outline
    # In a command, only a word with a folder is surely a file.
    words = {(line, word) for line, code in outline.code for word in code.split() if word == code or "/" in word}
    for line, text in enumerate(outline.bare):
        words |= {(line, word) for word in _IN_PROSE.findall(text) if _FILE.search(word)}
    # A link's text often repeats its path.
    words -= {(link.line, name) for link in outline.links for name in (link.target, link.target.rpartition("/")[2])}
    claiming = {line for line in {line for line, _ in words} if not _NOT_CLAIMED.search(outline.bare[line])}
    for line, word in words:
        path = match["path"] if (match := _PATH.fullmatch(word)) else ""
        is_path = _FILE.search(path) or path.startswith("./") or (path.endswith("/") and path.strip("./"))
        if is_path and line in claiming and not _NO_FILE.search(path):
            yield _Mention(line, path, is_link=False)


def _places(page: Page, mention: _Mention, project: Project) -> list[Path]:
    """Where it may be. None if that cannot be known."""
    path, folders = mention.path, folders_of(page.source)
    if path.startswith("~/"):
        return [Path.home() / path[2:]]
    if path.startswith("/"):
        return [Path(path), project.root / path.lstrip("/")]
    is_here = page.source.level is Level.PROJECT and page.source.path.is_relative_to(project.root)
    if not mention.is_link and not is_here:
        # A file for all projects names files of any of them.
        return []
    return [folder / path for folder in (folders if mention.is_link else (*folders, project.root, project.folder))]
