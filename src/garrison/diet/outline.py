"""The structure of an instruction file, with the line of each part: sections, anchors, paragraphs and links.

The parser knows the blocks, but not where in a line an inline thing stands. So code and comments are blanked, at their
own length, and links are then found by pattern in what is left.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference

from garrison.vendors.instructing_entries import without_front_matter

_BLOCKS = MarkdownIt().enable("table").disable("inline")
_INLINE = MarkdownIt()
_HIDDEN = re.compile(
    r"\\.|(?P<ticks>`++)(?P<code>.{0,2000}?[^`])(?P=ticks)(?!`)|`++|(?P<comment><!--.*?(?:-->|\Z))", re.DOTALL
)
_TARGET = r"(?:<(?P<angled>[^<>\n]*)>|(?P<bare>(?>(?:\\.|\([^\s()]*+\)|[^\s()\\])+)))"
# It may run on to the next line of a quotation.
_GAP = r"[ \t]*+(?>(?:\n[ \t>]*+)?)"
_INLINE_LINK = re.compile(rf"""(?<!\\)\]\({_GAP}{_TARGET}{_GAP}(?:"[^"]*+"|'[^']*+'|\([^()]*+\))?{_GAP}\)""")
_DEFINITION = re.compile(rf"\]:{_GAP}{_TARGET}")
_ATTRIBUTE = re.compile(r"""\s(?:href|src)=(["'])(?P<bare>[^\n]{0,2000}?)\1""")
_IMPORT = re.compile(r"(?<![^\s*_])@(?P<bare>(?:\\ |[\w./~+-])*[\w/])")
_HTML_ANCHOR = re.compile(r"""<\w++[^<>]{0,200}?\s(?:id|name)=["']([^"']++)""")
_LABEL = re.compile(r"\[((?:\\.|[^\[\]\\]){1,999}+)\](?!\([^\s()]*+\))")
_FOOTNOTE = re.compile(r"^ {0,3}\[(\^[^\]\n]++)\]:.*(?:\n++[ \t]++\S.*)*", re.MULTILINE)


class Section(NamedTuple):
    """A heading on the lines from `start` up to `body`, and all under it up to `end`. Lines count from 0."""

    title: str
    level: int
    start: int
    body: int
    end: int


class Link(NamedTuple):
    """Where a link, image or import leads, as it is written between two columns."""

    line: int
    start: int
    end: int
    target: str
    is_import: bool


class Paragraph(NamedTuple):
    line: int
    text: str
    # For an item of a list, the heading or the paragraph just above that list.
    lead: str


class Outline:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self._environment: dict[str, Any] = {}
        # Some keyboards put a no-break space after a `#`.
        body = without_front_matter(text).replace("\xa0", " ")
        self._tokens = _BLOCKS.parse(body, self._environment)
        # Each code span, with its line.
        self.code: list[tuple[int, str]] = []
        # The lines with blanks in place of front matter, code and comments.
        self.bare = body.split("\n")
        self._blank()
        self._bare_text = "\n".join(self.bare)
        self._starts = [0, *accumulate(len(line) + 1 for line in self.bare)]

    def text(self, section: Section) -> str:
        return "\n".join(self.lines[section.start : section.end])

    @cached_property
    def sections(self) -> list[Section]:
        found: list[Section] = []
        ends = dict.fromkeys(range(1, 7), len(self.lines))
        for section in reversed([section for section, is_nested in self._headings() if not is_nested]):
            found.append(section._replace(end=ends[section.level]))
            ends |= dict.fromkeys(range(section.level, 7), section.start)
        return found[::-1]

    @cached_property
    def heading_anchors(self) -> dict[int, str]:
        """By line, as GitHub makes them."""
        found, seen = {}, Counter[str]()
        for heading, _ in self._headings():
            slug = re.sub(r"[^\w\- ]", "", heading.title.lower()).replace(" ", "-")
            found[heading.start] = f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1
        return found

    @cached_property
    def html_anchors(self) -> dict[str, int]:
        return {match[1]: self._line(match.start()) for match in _HTML_ANCHOR.finditer(self._bare_text)}

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        found: list[Paragraph] = []
        lead = ""
        for opening, token in zip(self._tokens, self._tokens[1:], strict=False):
            if token.type == "inline" and token.map:
                if opening.type == "td_open" and found and found[-1].line == token.map[0]:
                    found[-1] = found[-1]._replace(text=f"{found[-1].text}: {token.content}")
                elif opening.type in ("paragraph_open", "td_open"):
                    found.append(Paragraph(token.map[0], token.content, lead if opening.level else ""))
                lead = lead if opening.level else token.content
        return found

    @cached_property
    def definitions(self) -> dict[str, range]:
        """The lines that define each reference or footnote, by label."""
        found = {label: range(*each["map"]) for label, each in self._environment.get("references", {}).items()}
        # The parser takes a footnote's indented paragraphs for code, so they are looked for in the lines themselves.
        text = "\n".join(self.lines)
        for match in _FOOTNOTE.finditer(text):
            if self.bare[start := text.count("\n", 0, match.start())].strip():
                found[normalizeReference(match[1])] = range(start, start + match[0].count("\n") + 1)
        return found

    def labels(self, lines: Iterable[int]) -> set[str]:
        """The defined labels that these lines use."""
        text = "\n".join(self.lines[line] if self.bare[line].strip() else "" for line in lines)
        return {normalizeReference(label) for label in _LABEL.findall(text)} & self.definitions.keys()

    @cached_property
    def links(self) -> list[Link]:
        text = self._bare_text
        definitions = (lines for label, lines in self.definitions.items() if not label.startswith("^"))
        matches = [
            *_INLINE_LINK.finditer(text),
            *_ATTRIBUTE.finditer(text),
            *_IMPORT.finditer(text),
            *filter(None, (_DEFINITION.search(text, self._starts[lines.start]) for lines in definitions)),
        ]
        return sorted({self._link(match) for match in matches})

    def _link(self, match: re.Match[str]) -> Link:
        group = "bare" if match["bare"] is not None else "angled"
        line = self._line(match.start(group))
        start, end = (offset - self._starts[line] for offset in match.span(group))
        return Link(line, start, end, self.lines[line][start:end], match.re is _IMPORT)

    def _line(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _headings(self) -> Iterator[tuple[Section, bool]]:
        for opening, inline in zip(self._tokens, self._tokens[1:], strict=False):
            if opening.type == "heading_open" and opening.map:
                parts = _INLINE.parseInline(inline.content, self._environment)[0].children or ()
                words = (
                    " " if part.type == "softbreak" else part.content for part in parts if part.type != "html_inline"
                )
                start, body = opening.map
                yield Section("".join(words).strip(), int(opening.tag[1:]), start, body, body), opening.level > 0

    def _blank(self) -> None:
        for token in self._tokens:
            if token.map and token.type in ("fence", "code_block"):
                self.bare[slice(*token.map)] = [""] * (token.map[1] - token.map[0])
        # A table's cells share their line.
        blocks = {tuple(t.map): t.type for t in self._tokens if t.map and t.type in ("inline", "html_block")}
        for (start, end), kind in blocks.items():
            text = "\n".join(self.bare[start:end])
            pieces, done, line = [], 0, start
            for match in _HIDDEN.finditer(text):
                is_code = match["code"] is not None and kind == "inline"
                if is_code or (match["comment"] and (kind == "html_block" or match[0].endswith("-->"))):
                    line += text.count("\n", done, match.start())
                    self.code += [(line, match["code"].strip())] if is_code else []
                    # Not spaces, or an `@` just after a span would start an import.
                    pieces += [text[done : match.start()], re.sub(r"[^\n]", "`", match[0])]
                    done, line = match.end(), line + match[0].count("\n")
            self.bare[start:end] = "".join([*pieces, text[done:]]).split("\n")
