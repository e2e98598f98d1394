"""The libraries' parsers, with the limits that they lack.

A few kilobytes can cost `tomllib` gigabytes, as one dotted key, and make a YAML document of billions of values, as
aliases of aliases. Such files can come with a repository, so they are refused before the cost is paid.
"""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ruamel.yaml import YAML
    from ruamel.yaml.nodes import Node

MAX_DEPTH = 100
MAX_YAML_CHARACTERS = 1 << 20
# With each alias counted as all that it stands for.
MAX_YAML_VALUES = 200_000

_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*+[\]}])")
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"[\n{{,][ \t\[]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{MAX_DEPTH}}}")
_TOO_DEEP = "it is nested too deeply"


class BadSyntaxError(ValueError):
    """It never quotes the file, which may hold secrets. `reason` is given where the file is only past a limit."""

    def __init__(self, lineno: int | None, reason: str = "") -> None:
        super().__init__(reason)
        self.lineno, self.reason = lineno, reason


def blank_comments(source: str, *, last_commas: bool = False) -> str:
    """JSON with spaces in place of its comments, so that all else keeps its position."""
    for pattern in (_COMMENT, _LAST_COMMA) if last_commas else (_COMMENT,):
        source = pattern.sub(lambda match: match[1] or re.sub(r"[^\r\n]", " ", match[0]), source)
    return source


def parse_toml(source: str, *, parse_float: Callable[[str], Any] = float) -> dict[str, Any]:
    """Raises ValueError: `tomllib`'s own, or past a limit a BadSyntaxError."""
    import tomllib

    if key := _DEEP_KEY.search(f"\n{source}"):
        raise BadSyntaxError(source.count("\n", 0, key.start()) + 1, f"a key has over {MAX_DEPTH} parts")
    try:
        return tomllib.loads(source, parse_float=parse_float)
    except RecursionError:
        raise BadSyntaxError(None, _TOO_DEEP) from None


def yaml_nodes(source: str) -> "Node | None":
    """Nodes keep their text and position. None for an empty document. Raises BadSyntaxError."""
    with _yaml_loader() as loader:
        return _composed(loader, source)


def yaml_value(source: str, tags: Mapping[str, Callable[[str], object]] = {}) -> object:
    """`tags` makes values of the text under tags that are not YAML's own. Raises BadSyntaxError."""
    from ruamel.yaml.constructor import SafeConstructor

    # A class of its own, since constructors are registered on the class.
    class Constructor(SafeConstructor):
        pass

    for tag in tags:
        Constructor.add_constructor(tag, lambda _, node: tags[node.tag](str(node.value)))
    with _yaml_loader() as loader:
        loader.Constructor = Constructor
        root = _composed(loader, source)
        return None if root is None else loader.constructor.construct_document(root)


@contextmanager
def _yaml_loader() -> Iterator["YAML"]:
    from ruamel.yaml import YAML

    try:
        # Its warnings quote the file too.
        with warnings.catch_warnings(action="ignore"):
            yield YAML(typ="safe", pure=True)
    except BadSyntaxError:
        raise
    except RecursionError:
        raise BadSyntaxError(None, _TOO_DEEP) from None
    except Exception as error:  # noqa: BLE001 - `!!int ""` is an IndexError to it, and `%YAML 1.9` a failed assertion
        mark = getattr(error, "problem_mark", None)
        raise BadSyntaxError(mark.line + 1 if mark else None) from None


def _composed(loader: "YAML", source: str) -> "Node | None":
    if len(source) > MAX_YAML_CHARACTERS:
        raise BadSyntaxError(None, "it is over 1 MiB")
    # The scanner's time grows with the square of the open brackets. Those in strings count too, and mostly pair up.
    if max(accumulate(1 if mark in "[{" else -1 for mark in re.findall(r"[\[\]{}]", source)), default=0) > MAX_DEPTH:
        raise BadSyntaxError(None, _TOO_DEEP)
    root: Node | None = loader.compose(source)
    reached = [root] if root else []
    for node in reached:
        if len(reached) > MAX_YAML_VALUES:
            raise BadSyntaxError(None, f"it has over {MAX_YAML_VALUES:,} values")
        if isinstance(node.value, list):
            # A mapping's items are pairs.
            reached += (part for item in node.value for part in (item if isinstance(item, tuple) else [item]))
    return root
