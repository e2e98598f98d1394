"""JSON, with or without comments and last commas."""

import json
import re
from typing import Any

from garrison.guard.install.formats import newline_of
from garrison.guard.install.formats.brackets import STRING, Brackets
from garrison.vendors.reading.configs import Parser
from garrison.vendors.setting import Keys


def write(key: str | None, value: Any, step: str | None) -> str:
    name = "" if key is None else f"{json.dumps(key, ensure_ascii=False)}: "
    return name + json.dumps(value, indent=step, ensure_ascii=False)


_TOKENS = re.compile(STRING + r'|(?P<comment>//[^\r\n]*|/\*(?s:.*?)\*/)|[][{},:]|[^][{},:"/\s]+')
_BRACKETS = Brackets(_TOKENS, write, unfolds=True)


class Json:
    def __init__(self, parser: Parser) -> None:
        self._parser = parser

    def parse(self, text: str) -> Any:
        return self._parser(text) if text.strip() else {}

    def add(self, text: str, keys: Keys, key: str | None, value: Any) -> str:
        return _BRACKETS.add(text if text.strip() else "{}" + newline_of(text), keys, key, value)

    def remove(self, text: str, keys: Keys) -> str:
        return _BRACKETS.remove(text, keys)

    def span(self, text: str, keys: Keys) -> tuple[int, int] | None:
        return _BRACKETS.span(text, keys) if text.strip() else None

    def spell(self, value: Any) -> str:
        return write(None, value, None)

    def unspell(self, written: str) -> Any:
        return self.parse(written)
