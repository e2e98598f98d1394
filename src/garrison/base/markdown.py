"""A Markdown file that people edit, held so that changing one line keeps every other byte."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.base.text import byte_order_mark, encodable

MAX_BYTES = 1 << 20

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# Only blocks are needed. A `---` right under a list of fields is meant as a rule, not as a heading's underline.
_PARSER = MarkdownIt().disable(["inline", "lheading"])


class Section(NamedTuple):
    """A heading on line `start`, and all that is under it up to line `end`, subsections included."""

    title: str
    level: int
    start: int
    end: int


class Document:
    def __init__(self, data: bytes) -> None:
        self._mark, self._encoding = byte_order_mark(data)
        # Bytes of some older encoding show as question marks, and are written back as they were.
        self._errors = "surrogateescape" if self._encoding == "utf-8" else "strict"
        self._raw: list[str] = _LINE.findall(data[len(self._mark) :].decode(self._encoding, self._errors))
        self.lines = [line.rstrip("\r\n") for line in self._raw]

    def text(self, start: int = 0, end: int | None = None) -> str:
        return encodable("\n".join(self.lines[start:end]))

    def encoded(self) -> bytes:
        return self._encode(self._raw)

    def spliced(self, start: int, end: int, lines: Sequence[str]) -> "Document":
        """With `lines` in place of those from `start` up to `end`, ended as their neighbours are."""
        before, old, after = self._raw[:start], self._raw[start:end], self._raw[end:]
        newline = next(filter(None, map(_line_end, [*old, *reversed(before), *after])), "\n")
        if before and not _line_end(before[-1]):
            before[-1] += newline
        new = [line + newline for line in lines]
        if old and lines:
            new[-1] = lines[-1] + _line_end(old[-1])
        return Document(self._encode([*before, *new, *after]))

    def extended(self, lines: Sequence[str]) -> "Document":
        """With `lines` as a last block, after closing a code fence or comment that would swallow them."""
        end = len(self.lines)
        last = self.spliced(end, end, ["", "probe"])._tokens[-1]
        closing = [last.markup] if last.type == "fence" else ["-->"] if _is_comment(last) else []
        return self.spliced(end, end, [*closing, "", *lines])

    def prose(self) -> Iterator[int]:
        """The numbers of the lines that are in neither a code fence nor a comment."""
        hidden = {
            number
            for token in self._tokens
            if token.map and (token.type == "fence" or _is_comment(token))
            for number in range(*token.map)
        }
        return (number for number in range(len(self.lines)) if number not in hidden)

    @cached_property
    def sections(self) -> list[Section]:
        found: list[Section] = []
        unfinished: list[int] = []
        for index, token in enumerate(self._tokens):
            if token.type == "heading_open" and token.level == 0 and token.map:
                section = Section(self._tokens[index + 1].content, int(token.tag[1:]), token.map[0], len(self.lines))
                while unfinished and found[unfinished[-1]].level >= section.level:
                    last = unfinished.pop()
                    found[last] = found[last]._replace(end=section.start)
                unfinished.append(len(found))
                found.append(section)
        return found

    def items(self, section: Section) -> list[str]:
        """Each list item or paragraph of a section, as one line."""
        return [
            " ".join(self._tokens[index + 1].content.split())
            for index, token in enumerate(self._tokens)
            if token.type == "paragraph_open" and token.map and section.start < token.map[0] < section.end
        ]

    @cached_property
    def _tokens(self) -> list[Token]:
        # Some keyboards put a no-break space after a `#`.
        return _PARSER.parse(self.text().replace("\xa0", " "))

    def _encode(self, raw: Sequence[str]) -> bytes:
        return self._mark + "".join(raw).encode(self._encoding, self._errors)


def read_document(path: Path, root: Path) -> Document:
    """Read a file of at most MAX_BYTES that lies within the real path `root`."""
    require_inside(path, root)
    # Opening a pipe would wait for ever.
    if not os.path.isfile(path):
        raise UserError(f"{path} is not a file.", hint="Put a Markdown file there, or rename it.")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UserError(f"{path} is over the limit of 1 MiB.", hint="Move logs and data to files of their own.")
        return Document(data)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.", hint="Check its permissions.") from error
    except UnicodeError as error:
        raise UserError(f"{path} is damaged UTF-16.", hint="Save it again as UTF-8.") from error


def require_inside(path: Path, root: Path) -> None:
    if not real(path).is_relative_to(root):
        raise UserError(f"{path} leads out of {root}, to {real(path)}.", hint="Replace the link with what it leads to.")


def _line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _is_comment(token: Token) -> bool:
    return token.type == "html_block" and token.content.lstrip().startswith("<!--")
