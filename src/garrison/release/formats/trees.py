"""Read JSON, TOML and YAML, and find where a parsed value stands in the text.

The JSON and TOML parsers give no positions. So every string that ends in the version gets its position added, the
text is parsed again, and the same keys then lead to that position. The real parser thus decides what is a dependency,
a nested key or a comment, and the file is never written from its tree.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from ruamel.yaml.nodes import MappingNode, Node

from garrison.base.errors import UserError
from garrison.base.syntax import BadSyntaxError, blank_comments, parse_toml, yaml_nodes
from garrison.release.documents import Document, Spot
from garrison.release.versions import Rule


def load(document: Document, text: str | None = None) -> Any:
    text = document.text if text is None else text
    is_json = document.path.suffix == ".json"
    try:
        # Browsers allow comments in an extension's manifest.
        return json.loads(blank_comments(text)) if is_json else parse_toml(re.sub("\r\n?", "\n", text))
    except BadSyntaxError as error:
        raise _past_limit(document, error) from error
    except (ValueError, RecursionError) as error:
        kind = "JSON" if is_json else "TOML"
        raise UserError(f"{document.path} is not valid {kind}: {error}.", hint="Fix that line.") from error


def dig(tree: Any, *keys: str) -> Any:
    for key in keys:
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def locate(document: Document, pick: Callable[[Any], Iterable[Any]], rule: Rule) -> list[Spot]:
    """The last word of each string that `pick` takes from the tree. It must not choose by that word."""

    def last_words(text: str) -> list[str]:
        return [value.rpartition(" ")[2] for value in pick(load(document, text)) if isinstance(value, str)]

    if not (words := last_words(document.text)):
        return []
    choices = "|".join(map(re.escape, set(words)))
    marked = re.sub(rf"""(?<=["' ])(?:{choices})(?=["'])""", lambda m: f"{m[0]}@{m.start()}", document.text)
    starts = [found.rpartition("@")[2] for found in last_words(marked)] if all(words) else [""]
    if len(starts) != len(words) or not all(
        start.isdecimal() and document.text.startswith(word, int(start))
        for start, word in zip(starts, words, strict=True)
    ):
        raise UserError(
            f"{document.path} has a version that is empty or not written plainly.",
            hint='Write it with no spaces or escapes, as in "1.4.0".',
        )
    return [Spot(int(start), int(start) + len(word), rule) for start, word in zip(starts, words, strict=True)]


def yaml_keys(document: Document) -> dict[str, Node]:
    """The top-level keys. Nodes keep their text and position, so `1.10` does not turn into a number."""
    try:
        # Of the same length, so that positions hold.
        root = yaml_nodes(re.sub("[\ud800-\udfff]", "?", document.text))
    except BadSyntaxError as error:
        if error.reason:
            raise _past_limit(document, error) from error
        where = f" (line {error.lineno})" if error.lineno else ""
        raise UserError(f"{document.path} is not valid YAML{where}.", hint="Fix that line.") from error
    if root is None:
        return {}
    if not isinstance(root, MappingNode):
        raise UserError(f"{document.path} is not a YAML mapping.", hint="Write lines such as `key: value`.")
    counts = Counter(str(key.value) for key, _ in root.value)
    if twice := next((key for key, count in counts.items() if count > 1), None):
        raise UserError(f"{document.path} has the key {twice} twice.", hint="Remove one.")
    return {str(key.value): value for key, value in root.value if value.tag != "tag:yaml.org,2002:null"}


def yaml_text(document: Document, node: Node, key: str) -> str:
    if not isinstance(node.value, str) or "\0" in node.value:
        raise UserError(f"{document.path}: {key} is not text.", hint=f"Fix line {node.start_mark.line + 1}.")
    return node.value


def _past_limit(document: Document, error: BadSyntaxError) -> UserError:
    return UserError(f"{document.path} cannot be read: {error.reason}.", hint="Simplify it, or split it.")
