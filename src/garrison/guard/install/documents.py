"""Put an entry into a user's settings file, and take it out again.

What stood in the entry's way is noted as it was written: a value that it displaced, or a container that was empty.
Removal puts those back, and drops any other container that held only the entry. Each edit is parsed again and must
mean exactly what was intended, or the file is refused.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from functools import reduce
from operator import getitem
from typing import Any

from garrison.base.errors import UserError
from garrison.base.syntax import MAX_DEPTH, BadSyntaxError
from garrison.base.text import byte_order_mark
from garrison.guard.install.formats import Format
from garrison.guard.install.formats.json_text import Json
from garrison.guard.install.formats.toml_text import Toml
from garrison.guard.install.formats.yaml_text import Yaml
from garrison.vendors.reading.configs import json_with_comments, jsonc
from garrison.vendors.setting import Document, Entry, Keys, Syntax

MISSING: Any = object()
_FORMATS: dict[Syntax, Format] = {
    Syntax.JSON: Json(json.loads),
    Syntax.JSON_WITH_COMMENTS: Json(json_with_comments),
    Syntax.JSONC: Json(jsonc),
    Syntax.TOML: Toml(),
    Syntax.YAML: Yaml(),
}
# By the keys as JSON. An empty container that is not written in one piece is noted as "".
Before = dict[str, str]
# Its released name.
encoding_of = byte_order_mark


class Editor:
    def __init__(self, document: Document, data: bytes, before: Before) -> None:
        self._path, self._format, self._before = document.path, _FORMATS[document.syntax], before
        self._bom, self._encoding = byte_order_mark(data)
        try:
            self._text = data.removeprefix(self._bom).decode(self._encoding)
            self._data = self._format.parse(self._text)
        except (ValueError, RecursionError) as error:
            line, limit = getattr(error, "lineno", None), isinstance(error, BadSyntaxError) and error.reason
            where, why = f" (line {line})" if line else "", f": {limit}" if limit else ""
            raise self._refusal(f"cannot be parsed{where}{why}") from None
        # The parsers go deeper than an edit can, which copies and compares by recursion.
        if _is_too_deep(self._data):
            raise self._refusal(f"is nested over {MAX_DEPTH} levels deep")

    def saved(self) -> bytes:
        return self._bom + self._text.encode(self._encoding)

    def is_blank(self) -> bool:
        return not self._text.strip()

    def is_bare(self) -> bool:
        """It holds nothing, not even a comment."""
        return "".join(self._text.split()) in ("", "{}")

    def get(self, keys: Keys) -> Any:
        return _at(self._data, keys)

    def theirs(self, keys: tuple[str, ...], mark: str) -> Any:
        """The user's own value, though ours may stand in its place now."""
        value = self.get(keys)
        if isinstance(value, str) and mark in value:
            written = self._before.get(json.dumps(keys))
            return written and self._format.unspell(written)
        return None if value is MISSING else value

    def find(self, entry: Entry) -> list[Keys]:
        """Where it is. A list may have come to hold it twice, or inside an item that is otherwise the user's."""
        there = self.get(entry.keys)
        if not entry.listed:
            return [entry.keys] if _holds(there, entry.mark) else []
        return list(_marked(there, entry.keys, entry.mark)) if isinstance(there, list) else []

    def is_current(self, entry: Entry) -> bool:
        """What the user has added to it, such as a matcher, is theirs to keep."""
        found = self.find(entry)
        shared = len(found) == 1 and len(found[0]) > len(entry.keys) + 1
        return len(found) == 1 and (shared or _covers(self.get(found[0]), entry.value))

    def is_taken(self, entry: Entry) -> bool:
        """The user has one of their own, and ours would clash with it."""
        there = self.get(entry.keys)
        if there is MISSING or entry.displaces or self.find(entry):
            return False
        if not entry.listed:
            return True
        names = [_at(item, entry.name) for item in there] if entry.name and isinstance(there, list) else []
        return _at(entry.value, entry.name) in names

    def put(self, entry: Entry) -> bool:
        """False if a value of the user's keeps its place."""
        self._check_shape(entry)
        while len(self.find(entry)) > 1:
            self._take(entry, self.find(entry)[-1])
        if self.is_current(entry):
            return True
        if found := self.find(entry):
            self._replace(found[0], entry.value)
        elif self.is_taken(entry):
            return False
        elif entry.listed or (there := self.get(entry.keys)) is MISSING:
            if entry.displaces:
                # The user has since deleted what it displaced last time.
                self._before.pop(json.dumps(entry.keys), None)
            if entry.table and self.get(entry.keys[:-1]) is MISSING:
                self._add(entry.keys[:-1], {**entry.table, entry.keys[-1]: entry.value})
            else:
                self._add((*entry.keys, None) if entry.listed else entry.keys, entry.value)
        elif not isinstance(there, str):
            raise self._refusal(f"has the wrong type of value at {'.'.join(entry.keys)}")
        else:
            self._note(entry.keys)
            self._replace(entry.keys, entry.value)
        return True

    def take(self, entry: Entry) -> None:
        for keys in reversed(self.find(entry)):
            self._take(entry, keys)

    def _check_shape(self, entry: Entry) -> None:
        for depth in range(len(entry.keys) + entry.listed):
            kind, name = (list, "a list") if depth == len(entry.keys) else (dict, "a table of settings")
            if (there := self.get(entry.keys[:depth])) is not MISSING and not isinstance(there, kind):
                raise self._refusal(f"should have {name} at {'.'.join(entry.keys[:depth]) or 'its top'}")

    def _add(self, path: tuple[str | int | None, ...], value: Any) -> None:
        """A last key of None stands for the end of a list."""
        keys, key = tuple(key for key in path[:-1] if key is not None), None if path[-1] is None else str(path[-1])
        if self.get(keys) is MISSING:
            return self._add(keys, [value] if key is None else {key: value})
        if not self.get(keys):
            self._note(keys)
        text = self._attempt(lambda: self._format.add(self._text, keys, key, value))
        return self._commit(
            text, keys, lambda there: there.append(value) if key is None else there.update({key: value})
        )

    def _note(self, keys: Keys) -> None:
        span = self._attempt(lambda: self._format.span(self._text, keys))
        self._before[json.dumps(keys)] = self._text[slice(*span)] if span else ""

    def _replace(self, keys: Keys, value: Any) -> None:
        if span := self._attempt(lambda: self._format.span(self._text, keys)):
            text = self._text[: span[0]] + self._format.spell(value) + self._text[span[1] :]
            self._commit(text, keys[:-1], lambda there: there.__setitem__(keys[-1], value))
        else:
            self._remove(keys)
            self._add(keys if isinstance(keys[-1], str) else (*keys[:-1], None), value)

    def _take(self, entry: Entry, keys: Keys) -> None:
        theirs = self.theirs(entry.keys, entry.mark) if entry.displaces else None
        if entry.wraps not in (None, theirs):
            self._before.pop(json.dumps(keys), None)
            return self._replace(keys, entry.wraps)
        if theirs is not None:
            self._replace(keys, theirs)
            return self._restore(keys)
        if entry.table:
            keys = keys[:-1]
        if entry.vacancy is not None and len(keys) == len(entry.keys) + 1 and keys[-1] != len(self.get(entry.keys)) - 1:
            return self._replace(keys, entry.vacancy)
        while len(keys) > 1 and len(self.get(keys[:-1])) == 1 and json.dumps(keys[:-1]) not in self._before:
            if self._has_comment(keys[:-1]):
                break
            keys = keys[:-1]
        self._remove(keys)
        return None if self.get(keys[:-1]) else self._restore(keys[:-1])

    def _has_comment(self, keys: Keys) -> bool:
        """Beside its one item."""
        (key,) = [0] if isinstance(there := self.get(keys), list) else there
        text = self._attempt(lambda: self._format.remove(self._text, (*keys, key)))
        span = self._attempt(lambda: self._format.span(text, keys))
        return bool(span and text[span[0] + 1 : span[1] - 1].strip())

    def _remove(self, keys: Keys) -> None:
        text = self._attempt(lambda: self._format.remove(self._text, keys))
        self._commit(text, keys[:-1], lambda there: there.pop(keys[-1]))

    def _restore(self, keys: Keys) -> None:
        """Spell a value as the user did, unless they have since put a comment in it."""
        written, span = self._before.pop(json.dumps(keys), ""), self._format.span(self._text, keys)
        if written and span and (self.get(keys) or self._text[slice(*span)].split() == _spaced(written).split()):
            self._commit(self._text[: span[0]] + written + self._text[span[1] :], (), lambda _: None)

    def _commit(self, text: str, keys: Keys, change: Callable[[Any], object]) -> None:
        intended = deepcopy(self._data)
        change(reduce(getitem, keys, intended))
        data = self._attempt(lambda: self._format.parse(text))
        if _meaning(data) != _meaning(intended):
            raise self._refusal("is written in a way that Garrison cannot edit safely")
        self._text, self._data = text, data

    def _attempt(self, step: Callable[[], Any]) -> Any:
        try:
            return step()
        except (ValueError, LookupError, RecursionError):
            raise self._refusal("is written in a way that Garrison cannot edit safely") from None

    def _refusal(self, problem: str) -> UserError:
        hint = "Nothing was changed. Fix the file, or name only the other vendors."
        return UserError(f"{self._path} {problem}.", hint=hint)


def _at(value: Any, keys: Keys) -> Any:
    try:
        return reduce(getitem, keys, value)
    except (LookupError, TypeError):
        return MISSING


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [inner for each in level for inner in _contents(each)]
    return any(isinstance(each, dict | list) for each in level)


def _contents(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _spaced(container: str) -> str:
    return f"{container[0]} {container[1:-1]} {container[-1]}"


def _meaning(value: Any) -> Any:
    """Comparable, though it hold a NaN, or a table that TOML drops along with its last key."""
    if isinstance(value, dict):
        return {key: meant for key, inner in value.items() if (meant := _meaning(inner)) not in ({}, [])}
    return list(map(_meaning, value)) if isinstance(value, list) else repr(value)


def _holds(value: Any, mark: str) -> bool:
    return mark in value if isinstance(value, str) else any(_holds(inner, mark) for inner in _contents(value))


def _marked(items: list[Any], keys: Keys, mark: str) -> Iterator[Keys]:
    for index, item in enumerate(items):
        if isinstance(item, dict) and _holds(item, mark):
            shared = [
                key
                for key, inner in item.items()
                if isinstance(inner, list)
                and _holds(inner, mark)
                and any(isinstance(other, dict) and not _holds(other, mark) for other in inner)
            ]
            yield from _marked(item[shared[0]], (*keys, index, shared[0]), mark) if shared else [(*keys, index)]


def _covers(there: Any, wanted: Any) -> bool:
    if isinstance(there, dict) and isinstance(wanted, dict):
        return all(_covers(there.get(key), value) for key, value in wanted.items())
    if isinstance(there, list) and isinstance(wanted, list):
        return len(there) == len(wanted) and all(map(_covers, there, wanted))
    return bool(there == wanted)
