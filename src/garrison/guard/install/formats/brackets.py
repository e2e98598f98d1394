"""Values in brackets and braces: all of JSON, TOML's inline tables and arrays, and YAML's flow style."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from garrison.guard.install.formats import newline_of
from garrison.vendors.setting import Keys

STRING = r'"(?:[^"\\]|\\.)*+"'


@dataclass
class _Node:
    # Of its key, if it has one.
    first: int
    start: int
    end: int
    key: str | None = None
    comma: int | None = None
    items: list["_Node"] = field(default_factory=list)
    # The end of the last token or comment before its closing bracket.
    filled: int = 0


class Brackets(NamedTuple):
    # Finds each token, with the group `comment` for a comment. Whatever lies between two is passed over.
    tokens: re.Pattern[str]
    # A member of a table, or with no key an item, on one line or indented by the given step.
    write: Callable[[str | None, Any, str | None], str]
    # Whether an empty container opens into several lines.
    unfolds: bool = False

    def add(self, text: str, keys: Keys, key: str | None, value: Any, start: int = 0) -> str:
        node, newline = self._find(text, keys, start), newline_of(text)
        inside = text[node.start + 1 : node.end - 1]
        last = node.items[-1] if node.items else None
        if last:
            on_one_line = "\n" not in text[node.start : last.first] or "\n" not in text[node.filled : node.end]
        else:
            unfolds = self.unfolds and not inside.strip() and (not keys or "\n" in text.strip())
            on_one_line = not unfolds and "\n" not in text[node.filled : node.end]
        if on_one_line and last and last.comma is not None:
            return f"{text[: last.comma + 1]} {self.write(key, value, None)},{text[last.comma + 1 :]}"
        if on_one_line:
            at = last.end if last else node.filled
            return text[:at] + (", " if last else "") + self.write(key, value, None) + text[at:]
        outer, step = _indent(text, node.start), _step(text)
        indent = _indent(text, last.first) if last else outer + step
        added = ("\n" + self.write(key, value, step)).replace("\n", newline + indent)
        if "\n" not in inside:
            return text[: node.filled] + added + newline + outer + text[node.end - 1 :]
        at = _line_end(text, node.filled)
        if last and last.comma is None:
            return text[: last.end] + "," + text[last.end : at] + added + text[at:]
        return text[:at] + added + ("," if last else "") + text[at:]

    def remove(self, text: str, keys: Keys, start: int = 0) -> str:
        parent = self._find(text, keys[:-1], start)
        index = _index(parent, keys[-1])
        node = parent.items[index]
        before = parent.items[index - 1].comma if index else None
        first, end = node.first, node.end
        if node.comma is not None:
            text = text[: node.comma] + text[node.comma + 1 :]
        lead = text[text.rfind("\n", 0, first) + 1 : first]
        if not lead.strip() and not text[end : _line_end(text, end)].strip() and first > len(lead):
            first -= len(lead) + (2 if text[: first - len(lead)].endswith("\r\n") else 1)
        elif lead.strip() and index:
            first -= len(lead) - len(lead.rstrip())
        elif node.comma is not None:
            end += text.startswith(" ", end)
        text = text[:first] + text[end:]
        return text[:before] + text[before + 1 :] if before is not None and node.comma is None else text

    def span(self, text: str, keys: Keys, start: int = 0) -> tuple[int, int]:
        node = self._find(text, keys, start)
        return node.start, node.end

    def _find(self, text: str, keys: Keys, start: int) -> _Node:
        tokens = self.tokens.finditer(text, start)
        node = _read(next(token for token in tokens if not token["comment"]), tokens)
        for key in keys:
            node = node.items[_index(node, key)]
        return node


def _read(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    node = _Node(first.start(), first.start(), first.end(), filled=first.end())
    if first[0] not in ("{", "["):
        return node
    item: _Node | None = None
    key: _Node | None = None
    for token in tokens:
        if token[0] in ("}", "]"):
            node.end = token.end()
            return node
        node.filled = token.end()
        if token["comment"]:
            continue
        if token[0] == ",":
            node.items[-1].comma, item, key = token.start(), None, None
        elif token[0] in (":", "=") and first[0] == "{" and key is None:
            key, item = node.items.pop(), None
            key.key = _unquoted(token.string[key.start : key.end])
        else:
            read = _read(token, tokens)
            node.filled = read.end
            if item:
                # A bare value of several words.
                item.end = read.end
            else:
                item = read
                item.first, item.key = (key.first, key.key) if key else (item.first, None)
                node.items.append(item)
    raise ValueError("a bracket is not closed")


def _unquoted(key: str) -> str:
    return str(json.loads(key)) if re.fullmatch(STRING, key) else key.strip("'")


def _index(node: _Node, key: str | int) -> int:
    """Of two members with one key, the last counts."""
    return key if isinstance(key, int) else {item.key: index for index, item in enumerate(node.items)}[key]


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    return len(text) if end < 0 else end - (text[at:end].endswith("\r"))


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(text: str) -> str:
    found = re.search(r'^([ \t]+)["{]', text, re.MULTILINE)
    return found[1] if found else "  "
