"""The version in Go, Zig or Python source, and in build.zig.zon.

Comments and the insides of strings are blanked first, so that a pattern meets only code and brackets can be counted.
"""

import re
from collections.abc import Iterable, Iterator

from garrison.release.documents import Document, Spot
from garrison.release.versions import Rule, parse

_QUOTED = r""""(?:[^"\\\r\n]|\\.)*+"|'(?:[^'\\\r\n]|\\.)*+'"""
# What is never closed is passed over at once, or each later quote would start the same long search.
_UNCLOSED = r"""["'](?:[^\\\r\n]|\\.)*+"""
_GO = re.compile(rf"//[^\r\n]*|/\*.*?(?:\*/|\Z)|(`[^`]*`|{_QUOTED})|{_UNCLOSED}", re.DOTALL)
_ZIG = re.compile(rf"//[^\r\n]*|\\\\[^\r\n]*|({_QUOTED})|{_UNCLOSED}", re.DOTALL)
_TRIPLE_QUOTED = "|".join(rf"{quote}{{3}}(?:[^\\]|\\.?)*?(?:{quote}{{3}}|\Z)" for quote in "\"'")
_PYTHON = re.compile(rf"#[^\r\n]*|{_TRIPLE_QUOTED}|({_QUOTED})|{_UNCLOSED}", re.DOTALL)

_NAME = "(?:[Vv]ersion|VERSION|[Aa]ppVersion|app_version|APP_VERSION)"
_STRING = r"""["'`](?P<value>_+)["'`]"""
_ZIG_FIELDS = (
    r"(?:(?:std\.)?SemanticVersion\s*|\.)\{\s*\.major\s*=\s*"
    r"(?P<value>\d+,\s*\.minor\s*=\s*\d+,\s*\.patch\s*=\s*\d+),?\s*\}"
)
# As in `__version__ = version = "1.4.0"`.
_OTHER_NAMES = r"(?:\w+ *= *){0,8}"
_LINE_START = r"(?<![^\r\n])"
# Where more follows, the string is only a part of the value.
_END = r"(?=[ \t]*(?:[\r\n;)]|\Z))"


def in_go(document: Document) -> list[Spot]:
    code = _code(document.text, _GO)
    declaration = rf"(?:\b(?:const|var)[ \t(]+|{_LINE_START}[ \t]*){_NAME}(?:[ \t]+string)?[ \t]*=\s*{_STRING}{_END}"
    return _versions(document, _spots(code, declaration, Rule.SEMVER, brackets="{}"), least_numbers=3)


def in_zig(document: Document) -> list[Spot]:
    code = _code(document.text, _ZIG)
    start = rf"\bconst\s+{_NAME}\s*(?::[^=;]{{1,200}})?=\s*"
    spots = [
        *_spots(code, rf"{start}(?:(?:std\.)?SemanticVersion\.parse\()?{_STRING}\s*[;)]", Rule.SEMVER, brackets="{}"),
        *_spots(code, rf"{start}{_ZIG_FIELDS}", Rule.FIELDS, brackets="{}", depth=1),
    ]
    return _versions(document, spots, least_numbers=3)


def in_zon(document: Document) -> list[Spot]:
    code = _code(document.text, _ZIG)
    return list(_spots(code, rf"\.version\s*=\s*{_STRING}", Rule.SEMVER, brackets="{}", depth=1))


def in_python(document: Document) -> list[Spot]:
    code = _code(document.text, _PYTHON)
    # In any other module, a plain `VERSION` is as likely to be a protocol's.
    is_for_it = re.search("version|about|setup", document.path.stem)
    name = f"(?:__version__|{_NAME})" if is_for_it else "__version__"
    assignment = rf"{_LINE_START}{_OTHER_NAMES}{name}[ \t]*(?::[^=\r\n]+)?=[ \t]*{_OTHER_NAMES}{_STRING}{_END}"
    spots = [*_spots(code, assignment, Rule.PYTHON, brackets="()")]
    if document.path.name == "setup.py":
        spots += _spots(code, rf"(?<=[(,\s])version\s*=\s*{_STRING}\s*[,)]", Rule.PYTHON, brackets="()", depth=1)
    return _versions(document, spots, least_numbers=2)


def is_go_program(document: Document) -> bool:
    code = _code(document.text, _GO)
    is_helper = re.search(r"//(go:| ?\+)build\s+(ignore|tools?|mage|gen|generate|examples?)\b", document.text)
    return bool(re.match(r"\s*package\s+main\b", code)) and not is_helper


def _code(text: str, lexer: re.Pattern[str]) -> str:
    def blank(match: re.Match[str]) -> str:
        string = match[1]
        return string[0] + "_" * (len(string) - 2) + string[-1] if string else re.sub(r"[^\r\n]", " ", match[0])

    return lexer.sub(blank, text)


def _spots(code: str, pattern: str, rule: Rule, *, brackets: str, depth: int = 0) -> Iterator[Spot]:
    for match in re.finditer(pattern, code):
        start, end = match.span("value")
        if code.count(brackets[0], 0, start) - code.count(brackets[1], 0, start) == depth:
            yield Spot(start, end, rule)


def _versions(document: Document, spots: Iterable[Spot], *, least_numbers: int) -> list[Spot]:
    """Not a placeholder such as "dev" or "0.0.0-dev", which the linker replaces."""
    found = ((spot, version) for spot in spots if (version := parse(document.at(spot))))
    return [spot for spot, v in found if len(v.numbers) >= least_numbers and (any(v.numbers) or not v.suffix)]
