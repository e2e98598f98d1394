"""Read a ticket's text as people type it, and change its status without touching the rest."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from garrison.base.markdown import Document, Section
from garrison.base.text import encodable
from garrison.tickets.layout import is_archived
from garrison.tickets.model import Status, Ticket

# `**Name**: value`, `**Name:** value`, `**Name: value**` or `Name: value`, perhaps as a list item or in a quote.
_FIELD = re.compile(
    r"[\s>]*+(?:[-*+•]\s++)?(?P<bold>[*_]{0,3})(?P<name>[a-z][a-z -]{0,40}?) ?"
    r"(?:(?P=bold) ?:|:(?P=bold)|(?P<still_bold>:))\s*+(?P<value>.*)",
    re.IGNORECASE,
)
# Several fields on one line. A plain one needs a bar or a dot before it.
_NEXT_FIELD = re.compile(
    r"(?<=\S)(?:[\s|·•,;]{1,8}(?=\*\*[a-z][a-z -]{0,40}(?:\*\*)?:)|\s{1,4}[|·•]\s{1,4}(?=[a-z][a-z -]{0,40}:\s))",
    re.IGNORECASE,
)
_TITLE_NUMBER = re.compile(r"(?i)(?:issue|ticket)?[\s#]*+([0-9]{1,18})(?!\w|\.\d)\s*[—–:._-]*\s*")  # noqa: RUF001
_BULLET = re.compile(r"\s*+(?:[-*+]|\d+[.)])\s")
_STATUS_WORDS = {
    Status.DRAFT: "draft|proposal|proposed",
    Status.OPEN: "open|reopened|to.?do",
    Status.IN_PROGRESS: "in.?progress|investigating",
    Status.BLOCKED: "blocked|on.hold",
    Status.CLOSED: "closed|done|resolved|fixed|completed?|implemented|invalid|won.?t.?fix",
}
_DEPENDS = ("depends", "depends on", "dependencies", "blocked by")
# A number that is a word of its own or starts a file name, so not the 1 of `P1`, `v1.2`, `1a2b3c` or `2025-01-31`.
_REFERENCE = re.compile(r"(?<![\w.])20\d\d-[01]\d-[0-3]\d|(?<![\w.])([0-9]{1,18})(?:-[^\W\d][\w-]*|(?!\w|\.\d))")
_RANGE = re.compile(r"(?<![\w.-])([0-9]{3,18})(?:-|\u2013|\.\.)([0-9]{3,18})(?![\w-])")
_MAX_RANGE = 100
# A link's target, or a remark after a ticket.
_ASIDE = re.compile(r"(?<=[\w\]]) ?\([^()]*+\)")
_NO = re.compile(r"(?i)[\s*_`(—-]*+(?:(?:no|none|nothing|false|n/a|not (?:needed|required|live))\b|$)")


class _Field(NamedTuple):
    name: str
    value: str
    line: int
    column: int


def draft(number: int, title: str) -> str:
    return (
        f"# {number:03} — {title}\n\n**Status**: Draft\n**Priority**: P2 (Medium)\n**Depends**: none\n\n"
        "## Acceptance\n\n## Non-goals\n"
    )


def parse(number: int, path: Path, document: Document) -> Ticket:
    fields = list(_fields(document))
    status, note = _status(next((field.value for field in fields if field.name == "status"), ""))
    heading = _heading(document)
    return Ticket(
        number=number,
        path=encodable(str(path)),
        title=_title(number, heading.title if heading else "") or _title(number, encodable(path.stem)),
        status=status,
        note=note,
        priority=next((field.value for field in fields if field.name == "priority"), None) or None,
        depends=tuple(sorted({n for field in fields if field.name in _DEPENDS for n in _numbers(document, field)})),
        needs_live=any(map(_asks_for_live, fields)),
        acceptance=_items(document, r"acceptance|done when"),
        non_goals=_items(document, r"non.?goals?|out.of.scope"),
        archived=is_archived(path),
        text=document.text(),
    )


def with_status(document: Document, status: Status, note: str | None) -> Document:
    value = f"{status} — {note}" if note else str(status)
    if field := next((field for field in _fields(document) if field.name == "status"), None):
        line = document.lines[field.line]
        before, after = line[: field.column], line[field.column + len(field.value) :]
        gap = "" if field.value or before[-1].isspace() else " "
        return document.spliced(field.line, field.line + 1, [before + gap + value + after])
    if heading := _heading(document):
        return document.spliced(heading.start + 1, heading.start + 1, ["", f"**Status**: {value}"])
    return document.spliced(0, 0, [f"**Status**: {value}", ""])


def _heading(document: Document) -> Section | None:
    """The first heading, unless that is already a section of the body."""
    return next((s for s in document.sections[:1] if s.level == 1 or re.match(r"\d{3}", s.title)), None)


def _body(document: Document) -> list[Section]:
    return document.sections[1:] if _heading(document) else document.sections


def _title(number: int, heading: str) -> str:
    prefix = _TITLE_NUMBER.match(heading)
    return heading[prefix.end() :] if prefix and int(prefix[1]) == number else heading


def _fields(document: Document) -> Iterator[_Field]:
    """Bold fields count anywhere. Plain ones count only above the first section, since prose has colons too."""
    body = next((section.start for section in _body(document)), len(document.lines))
    for number in document.prose():
        line = document.text(number, number + 1).replace("\xa0", " ").partition("<!--")[0]
        if not (first := _FIELD.match(line)) or not (first["bold"] or number < body):
            continue
        gaps = [gap.span() for gap in _NEXT_FIELD.finditer(line, first.start("value"))]
        for start, end in zip([0, *(gap[1] for gap in gaps)], [*(gap[0] for gap in gaps), len(line)], strict=True):
            if match := _FIELD.match(line, start, end):
                name = " ".join(match["name"].lower().replace("-", " ").split())
                value = match["value"].partition(match["bold"])[0] if match["still_bold"] else match["value"]
                yield _Field(name, value.rstrip().removesuffix("\\"), number, match.start("value"))


def _status(value: str) -> tuple[Status | None, str | None]:
    for status, words in _STATUS_WORDS.items():
        # Emphasis and emoji may come before the word. Struck out, it no longer counts.
        if match := re.match(rf"(?i)(?>(?:~~[^~]*~~|:\w+:|[^\w~]|_)*)(?:{words})(?![^\W_])[*_`\]]*+", value):
            return status, value[match.end() :].lstrip(" \t—–-:,;.") or None  # noqa: RUF001
    return None, value or None


def _numbers(document: Document, field: _Field) -> Iterator[int]:
    parts = [field.value]
    if not field.value:
        # A list under the field, up to the next field.
        for line in document.lines[field.line + 1 :]:
            if _BULLET.match(line) and not _FIELD.match(line):
                parts.append(_BULLET.sub("", line, count=1))
            elif line.strip() or len(parts) > 1:
                break
    for part in parts:
        if not _NO.match(part):
            named = _ASIDE.sub(" ", part)
            yield from (int(number) for number in _REFERENCE.findall(named) if number)
            for first, last in _RANGE.findall(named):
                yield from range(int(first), int(last))[:_MAX_RANGE]


def _asks_for_live(field: _Field) -> bool:
    if _NO.match(field.value):
        return False
    if field.name in ("verify", "verification"):
        return re.search(r"(?i)\blive\b", field.value) is not None
    return re.fullmatch(r"(?:needs |requires )?live(?: verification| verify| check)?", field.name) is not None


def _items(document: Document, names: str) -> tuple[str, ...]:
    section = next((s for s in _body(document) if re.search(rf"(?i)\b(?:{names})\b", s.title)), None)
    return tuple(re.sub(r"^\[[ xX]\] ", "", item) for item in document.items(section)) if section else ()
