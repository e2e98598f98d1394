"""Settings files that people edit and that hold secrets: parsed once per change, and never quoted.

Parsers quote their input when they fail, so of an error only the line number is kept.
"""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from garrison.base.files import stamp
from garrison.base.syntax import BadSyntaxError as BadSyntaxError
from garrison.base.syntax import blank_comments, parse_toml
from garrison.base.text import decode_saved
from garrison.vendors.reading.decoding import BAD_DATA, MAX_DOCUMENT_BYTES

T = TypeVar("T")
Parser = Callable[[str], object]

_LINE = re.compile(r"\(at line (\d+), column \d+\)$")


def json_with_comments(source: str) -> object:
    return json.loads(blank_comments(source))


def jsonc(source: str) -> object:
    """Comments, and a comma after the last item."""
    return json.loads(blank_comments(source, last_commas=True))


def toml(source: str) -> object:
    import tomllib

    try:
        return parse_toml(source)
    except tomllib.TOMLDecodeError as error:
        line = _LINE.search(str(error))
        raise BadSyntaxError(int(line[1]) if line else None) from None


def merged(base: object, over: object) -> object:
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return {**base, **{key: merged(base.get(key), value) for key, value in over.items()}}


class _File(NamedTuple):
    stamp: object = None
    value: Any = None
    problem: str | None = None


_Key = tuple[str, type, Parser]


class Configs:
    """Remembers what was asked for since `begin`, so that `changed` can say whether to ask again."""

    def __init__(self) -> None:
        self._files: dict[_Key, _File] = {}
        self._earlier: dict[_Key, _File] = {}
        self._glanced: dict[str, object] = {}
        self._bad_entries: set[str] = set()

    def begin(self) -> None:
        self._earlier, self._files, self._glanced, self._bad_entries = self._files, {}, {}, set()

    def changed(self) -> bool:
        """A CLI rewrites its settings all day, mostly in parts that are not read here."""
        before, self._files = self._files, {key: _load(key, file) for key, file in self._files.items()}
        return any(stamp(path) != seen for path, seen in self._glanced.items()) or any(
            file is not before[key] and file[1:] != before[key][1:] for key, file in self._files.items()
        )

    def read(self, path: Path, shape: type[T], parse: Parser = json.loads) -> T:
        """A missing file is an empty one. While a file is broken, what it last said stands."""
        key = (str(path), shape, parse)
        if key not in self._files:
            self._files[key] = _load(key, self._earlier.get(key, _File()))
        value: T | None = self._files[key].value
        return shape() if value is None else value

    def exists(self, path: str) -> bool:
        self._glanced[path] = stamp(path)
        return self._glanced[path] is not None

    def inside(self, folder: Path) -> list[Path]:
        return sorted(folder.glob("*/")) if self.exists(str(folder)) else []

    @contextmanager
    def entry(self, path: Path) -> Iterator[None]:
        """One bad entry costs only itself."""
        try:
            yield
        except BAD_DATA:
            self._bad_entries.add(str(path))

    def problems(self) -> Mapping[str, str]:
        """By file."""
        entries = "has an MCP server with no command or URL, or with a field of the wrong type"
        found = dict.fromkeys(self._bad_entries, entries)
        found |= {path: file.problem for (path, _, _), file in self._files.items() if file.problem}
        return {path: f"{path} {problem}. Fix it to see all its connectors." for path, problem in found.items()}


def _load(key: _Key, before: _File) -> _File:
    path, shape, parse = key
    current = stamp(path)
    if current == before.stamp:
        return before
    # Opening a pipe would wait for ever.
    if current is None or not os.path.isfile(path):
        return _File(current)
    if current[1] > MAX_DOCUMENT_BYTES:
        return _File(current, before.value, "is too large to be read")
    try:
        return _File(current, _parse(Path(path).read_bytes(), shape, parse))
    except OSError as error:
        # With no stamp, since a change of its mode would not change that.
        return _File((), before.value, f"cannot be read: {error.strerror}")
    except msgspec.ValidationError:
        return _File(current, before.value, "has a setting of the wrong type")
    except BAD_DATA as error:
        line = getattr(error, "lineno", None)
        why = f": {error.reason}" if isinstance(error, BadSyntaxError) and error.reason else ""
        return _File(current, before.value, f"cannot be parsed{f' (line {line})' if line else ''}{why}")


def _parse(data: bytes, shape: type, parse: Parser) -> object:
    if parse is json.loads:
        # Claude Code's file grows to megabytes, and this way builds only the parts that are wanted.
        try:
            return msgspec.json.decode(data, type=shape)
        except BAD_DATA:
            pass
    source = decode_saved(data)
    document = parse(source) if source.strip() else None
    return None if document is None else msgspec.convert(document, shape)
