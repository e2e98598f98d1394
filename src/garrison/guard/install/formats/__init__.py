"""Edits to a settings file's text that leave every other character where it is.

A library that parses a file and prints it again loses some of it. So these only insert and cut, and cutting what was
inserted gives the text back exactly. They trust their input to be valid, and `documents` checks what they return.
"""

from typing import Any, Protocol

from garrison.vendors.setting import Keys


class Format(Protocol):
    def parse(self, text: str) -> Any:
        """Raises ValueError, with a `lineno` if that is known."""

    def add(self, text: str, keys: Keys, key: str | None, value: Any) -> str:
        """Put a value last in the table at `keys`, or with no `key` in the list there."""

    def remove(self, text: str, keys: Keys) -> str: ...

    def span(self, text: str, keys: Keys) -> tuple[int, int] | None:
        """Where a value is written. None if that is not in one piece."""

    def spell(self, value: Any) -> str:
        """On one line."""

    def unspell(self, written: str) -> Any: ...


def newline_of(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
