"""TOML, as a series of statements: table headers, and keys with their values."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from garrison.guard.install.formats import newline_of
from garrison.guard.install.formats.brackets import STRING, Brackets
from garrison.vendors.reading.configs import toml
from garrison.vendors.setting import Keys

_TEXT = r'"""(?:[^\\]|\\(?s:.))*?"{3,5}|' + r"'''(?s:.*?)'{3,5}|" + STRING + r"|'[^'\n]*'"
_TOKENS = re.compile(_TEXT + r"""|(?P<comment>#[^\r\n]*)|[][{},=]|[^][{},="'#\s]+""")
_KEY = rf"""(?>(?:{STRING}|'[^'\n]*'|[^]["'=#\n]++)+)"""
_STATEMENT = re.compile(rf"(?>(?:\s++|#[^\n]*+)*)(?:(?P<open>\[\[?)(?P<table>{_KEY})\]\]?|(?P<key>{_KEY})=)")


class _Statement(NamedTuple):
    keys: Keys
    # The table that it opens, or is in.
    table: Keys
    # Its whole lines.
    start: int
    end: int
    # Where its value starts. A header has none.
    value: int | None


def _spell(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_write(key, inner) for key, inner in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_spell, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _write(key: str | None, value: Any, step: str | None = None) -> str:
    return _spell(value) if key is None else f"{_dotted((key,))} = {_spell(value)}"


def _dotted(keys: Keys) -> str:
    return ".".join(key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _spell(key) for key in map(str, keys))


_BRACKETS = Brackets(_TOKENS, _write)


class Toml:
    def parse(self, text: str) -> Any:
        return toml(text)

    def add(self, text: str, keys: Keys, key: str | None, value: Any) -> str:
        statements = list(_statements(text))
        if inline := _holder(statements, keys):
            return _BRACKETS.add(text, keys[len(inline.keys) :], key, value, inline.value or 0)
        # The last statement that a key of this table can follow.
        near = [s for s in statements if s.keys[: len(keys)] == keys and len(s.table) <= len(keys)]
        if key is None:
            at, lines = len(text), _tables(keys, [value])
        elif near and (keys != near[-1].table or not _is_table(value)):
            at, lines = near[-1].end, [f"{_dotted((*keys[len(near[-1].table) :], key))} = {_spell(value)}"]
        else:
            at, lines = len(text), _tables(keys, {key: value})
        newline = newline_of(text)
        added = newline.join(lines if text else lines[1:])
        return text[:at] + (newline + added if at and text[at - 1] != "\n" else added + newline) + text[at:]

    def remove(self, text: str, keys: Keys) -> str:
        statements = list(_statements(text))
        if inline := _holder(statements, keys[:-1]):
            return _BRACKETS.remove(text, keys[len(inline.keys) :], inline.value or 0)
        left = text
        for statement in reversed([s for s in statements if s.keys[: len(keys)] == keys]):
            before, after = left[: statement.start], left[statement.end :]
            if statement.value is None:
                before = re.sub(r"(?:(?<=\n)|\A)\r?\n\Z", "", before)
                after = after if before else re.sub(r"\A\r?\n", "", after)
            left = before + after
        return left if text.endswith("\n") or text[-1:] == left[-1:] else re.sub(r"\r?\n\Z", "", left)

    def span(self, text: str, keys: Keys) -> tuple[int, int] | None:
        inline = _holder(list(_statements(text)), keys)
        return _BRACKETS.span(text, keys[len(inline.keys) :], inline.value or 0) if inline else None

    def spell(self, value: Any) -> str:
        return _spell(value)

    def unspell(self, written: str) -> Any:
        return self.parse(f"value = {written}")["value"]


def _statements(text: str) -> Iterator[_Statement]:
    table: Keys = ()
    items: Counter[Keys] = Counter()
    end = 0
    while found := _STATEMENT.match(text, end):
        start, value = text.rfind("\n", 0, found.end()) + 1, None
        if found["key"]:
            keys, value = (*table, *_keys(found["key"])), found.end()
            end = _BRACKETS.span(text, (), value)[1]
        else:
            table, end = (), found.end()
            for key in _keys(found["table"]):
                table = (*table, items[table] - 1, key) if table in items else (*table, key)
            if found["open"] == "[[":
                items[table] += 1
                table = (*table, items[table] - 1)
            keys = table
        end = text.find("\n", end) + 1 or len(text)
        yield _Statement(keys, table, start, end, value)


def _keys(written: str) -> Iterator[str]:
    nested = toml(f"{written} = 0")
    while isinstance(nested, dict):
        ((key, nested),) = nested.items()
        yield key


def _holder(statements: list[_Statement], keys: Keys) -> _Statement | None:
    """The statement whose value is, or holds, the one at these keys."""
    return next((s for s in statements if s.value is not None and keys[: len(s.keys)] == s.keys), None)


def _is_table(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(item, dict) for item in value))


def _tables(keys: Keys, value: Any) -> list[str]:
    """The lines of a table or a list of tables, each after an empty line."""
    if isinstance(value, list):
        return [line for item in value for line in ("", f"[[{_dotted(keys)}]]", *map(_write, item, item.values()))]
    if all(map(_is_table, value.values())):
        return [line for key, inner in value.items() for line in _tables((*keys, key), inner)]
    return ["", f"[{_dotted(keys)}]", *map(_write, value, value.values())]
