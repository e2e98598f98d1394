"""Versions: their order, how they are raised, and how each ecosystem spells them."""

import re
from dataclasses import dataclass
from enum import Enum

from packaging import version as pep440

from garrison.base.errors import UserError

PARTS = ("major", "minor", "patch")
_VERSION = re.compile(
    r"v?([0-9]{1,18}(?:\.[0-9]{1,18}){0,3})((?:[-+]|[._]?(?:a|b|c|rc|pre|post|dev))[0-9A-Za-z.+-]{0,100})?"
)
_NUMBER = "(?:0|[1-9][0-9]*)"
_PRERELEASE = f"(?:{_NUMBER}|[0-9]*[A-Za-z-][0-9A-Za-z-]*)"
_SEMVER = re.compile(
    rf"{_NUMBER}(\.{_NUMBER}){{2}}(-{_PRERELEASE}(\.{_PRERELEASE})*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?"
)
_EXTENSION = re.compile(rf"{_NUMBER}(\.{_NUMBER}){{0,3}}")
# PEP 440 takes `-1` for a post-release, where SemVer means a prerelease.
_NUMBERED = re.compile("-[0-9]")
# Chrome's limit. Firefox allows more.
_MAX_EXTENSION_NUMBER = 65_535


@dataclass(frozen=True)
class Version:
    # Without any leading `v`.
    text: str
    numbers: tuple[int, ...]
    suffix: str

    @property
    def is_prerelease(self) -> bool:
        return self._stage() < 0

    def rank(self) -> tuple[object, ...]:
        """Sorts as SemVer and PEP 440 do, and is equal for two spellings such as 1.2.0-rc.1 and 1.2rc1."""
        # The end of a suffix comes after `dev`, and before any further word.
        words = [(0,) if word == "dev" else (2, int(word)) if word.isdigit() else (3, word) for word in self._words()]
        return (*self.numbers, 0, 0, 0)[:4], self._stage(), [*words, (1,)]

    def _words(self) -> list[str]:
        suffix = self.suffix.partition("+")[0]
        if not _NUMBERED.match(suffix):
            suffix = (_python(f"0{suffix}") or f"0{suffix}")[1:]
        return re.findall("[0-9]+|[A-Za-z]+", suffix)

    def _stage(self) -> int:
        words = self._words()
        return 0 if not words else 1 if words[0] == "post" else -1


def parse(text: str) -> Version | None:
    if not (match := _VERSION.fullmatch(text)):
        return None
    return Version(text.removeprefix("v"), tuple(map(int, match[1].split("."))), match[2] or "")


def bumped(current: Version, request: str) -> Version:
    """`request` is a part or a version. A prerelease becomes the release that it leads to, if that is high enough."""
    if request not in PARTS:
        if (wanted := parse(request)) is None or len(wanted.numbers) < 2:
            raise UserError(
                f"{request[:60]!r} is neither a part nor a version.",
                hint="Give --bump patch, minor, major, or a version such as 1.4.0.",
            )
        return wanted
    place = PARTS.index(request)
    old = (*current.numbers, 0, 0)
    step = 0 if current.is_prerelease and not any(old[place + 1 :]) else 1
    numbers = (*old[:place], old[place] + step, 0, 0)[:3]
    return Version(".".join(map(str, numbers)), numbers, "")


class Rule(Enum):
    """What a file allows. The value is for an error's next step."""

    ANY = "any version"
    SEMVER = "three numbers without leading zeros, as in 1.4.0 or 1.4.0-rc.1"
    # Each in a field of its own, as in Zig's SemanticVersion.
    FIELDS = "three numbers and no more, as in 1.4.0"
    PYTHON = "a PEP 440 version, such as 1.4.0 or 1.4.0rc1"
    EXTENSION = "digits and dots only: up to four numbers from 0 to 65535, not all zero, without leading zeros"

    def spell(self, version: Version, where: str) -> str:
        if (spelling := self._spelling(version)) is None:
            raise UserError(f"{where} cannot have the version {version.text}.", hint=f"It takes {self.value}.")
        return spelling

    def _spelling(self, version: Version) -> str | None:
        match self:
            case Rule.PYTHON:
                return None if _NUMBERED.match(version.suffix) else _python(version.text)
            case Rule.SEMVER if not _SEMVER.fullmatch(version.text):
                return None
            case Rule.FIELDS if version.suffix or not _SEMVER.fullmatch(version.text):
                return None
            case Rule.EXTENSION if not (
                _EXTENSION.fullmatch(version.text) and 0 < max(version.numbers) <= _MAX_EXTENSION_NUMBER
            ):
                return None
        return version.text


def _python(text: str) -> str | None:
    try:
        return str(pep440.Version(text))
    except pep440.InvalidVersion:
        return None
