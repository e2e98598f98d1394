"""A file as text that gives the same bytes back, and the spots in it that hold a version."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.text import byte_order_mark
from garrison.release.versions import Rule, Version

MAX_BYTES = 50_000_000
# The numbers of a `Rule.FIELDS`, and what stands between them.
_FIELDS = re.compile(r"(\d+)(.*\.minor\s*=\s*)(\d+)(.*\.patch\s*=\s*)(\d+)", re.DOTALL)


class Spot(NamedTuple):
    start: int
    end: int
    rule: Rule


@dataclass(frozen=True)
class Document:
    path: Path
    # Without the byte order mark, and with the line ends that it has.
    text: str
    mark: bytes
    encoding: str

    @classmethod
    def of(cls, path: Path, data: bytes) -> "Document":
        mark, encoding = byte_order_mark(data)
        try:
            # Bytes of another encoding, such as a name in Latin-1, are carried through.
            return cls(path, data[len(mark) :].decode(encoding, _errors(encoding)), mark, encoding)
        except UnicodeDecodeError as error:
            raise UserError(f"{path} is damaged UTF-16.", hint="Save it as UTF-8.") from error

    def at(self, spot: Spot) -> str:
        text = self.text[spot.start : spot.end]
        return _FIELDS.sub(r"\1.\3.\5", text) if spot.rule is Rule.FIELDS else text

    def line_of(self, spot: Spot) -> int:
        return len(self.text[: spot.start + 1].splitlines())

    def data(self) -> bytes:
        return self._encode(self.text)

    def with_version(self, spots: Iterable[Spot], version: Version) -> bytes:
        text = self.text
        for spot in sorted(set(spots), key=lambda spot: spot.start, reverse=True):
            start = spot.start + self.at(spot).startswith("v")
            new = spot.rule.spell(version, str(self.path))
            if spot.rule is Rule.FIELDS:
                new = _FIELDS.sub(r"{}\g<2>{}\g<4>{}".format(*version.numbers), text[start : spot.end])
            text = text[:start] + new + text[spot.end :]
        return self._encode(text)

    def _encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding, _errors(self.encoding))


def read(path: Path) -> Document:
    try:
        if not path.exists():
            raise UserError(f"{path} is missing.", hint="Restore it, or commit its removal.")
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is not a text file under 50 MB.", hint="Restore it, or move it out of the way.")
        return Document.of(path, path.read_bytes())
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.", hint="Check its permissions.") from error


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "surrogatepass"
