"""A YAML document that is a list, of which whole items are added and removed."""

import json
import re
from typing import Any

from ruamel.yaml.nodes import MappingNode, SequenceNode

from garrison.base.syntax import yaml_nodes
from garrison.guard.install.formats import json_text, newline_of
from garrison.guard.install.formats.brackets import STRING, Brackets
from garrison.vendors.setting import Keys

_TOKENS = re.compile(STRING + r"""|'(?:[^']|'')*+'|(?P<comment>#[^\r\n]*)|[][{},]|[^][{},\s][^][{},"\s]*""")
_BRACKETS = Brackets(_TOKENS, json_text.write)


class Yaml:
    def parse(self, text: str) -> Any:
        """Every scalar is taken as a string, so that no tag is acted on."""
        root = _root(text)
        return [] if root is None else _plain(root)

    def add(self, text: str, keys: Keys, key: str | None, value: Any) -> str:
        root, newline = _root(text), newline_of(text)
        if root is not None and root.flow_style:
            return _BRACKETS.add(text, (), None, value, root.start_mark.index)
        line = f"{' ' * (0 if root is None else root.start_mark.column)}- {self.spell(value)}"
        return text + (newline + line if text and not text.endswith("\n") else line + newline)

    def remove(self, text: str, keys: Keys) -> str:
        root, (index,) = _root(text), keys
        if root.flow_style:
            return _BRACKETS.remove(text, keys, root.start_mark.index)
        last = item = root.value[index]
        # A block's own end lies past the comments that follow it.
        while isinstance(last, SequenceNode | MappingNode) and not last.flow_style:
            last = last.value[-1][1] if isinstance(last, MappingNode) else last.value[-1]
        before = text[: text.rfind("\n", 0, text.rindex("-", 0, item.start_mark.index)) + 1]
        end = text.find("\n", last.end_mark.index - 1) + 1
        return before + text[end:] if end else re.sub(r"\r?\n\Z", "", before)

    def span(self, text: str, keys: Keys) -> tuple[int, int] | None:
        return None

    def spell(self, value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def unspell(self, written: str) -> Any:
        return self.parse(written)


def _root(text: str) -> Any:
    root = yaml_nodes(text)
    return None if root is None or root.value == "" else root


def _plain(node: Any) -> Any:
    if isinstance(node, MappingNode):
        return {str(_plain(key)): _plain(value) for key, value in node.value}
    return [_plain(item) for item in node.value] if isinstance(node, SequenceNode) else node.value
