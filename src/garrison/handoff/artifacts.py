"""Texts that stay in the store and travel as an id. None is ever changed."""

from collections.abc import Iterator
from typing import Any, Literal

import msgspec

from garrison.base.errors import UserError
from garrison.base.text import encodable
from garrison.base.tokens import estimate_tokens
from garrison.handoff.model import Artifact
from garrison.handoff.records import Records, Site, new_id, now
from garrison.handoff.wording import clipped, one_line

MAX_BYTES = 10_000_000
PAGE_CHARS = 4_000
_TITLE_CHARS = 100
_SUMMARY_CHARS = 300


class Page(msgspec.Struct, frozen=True, kw_only=True):
    """A part of an artifact. Offsets count characters; `next_offset` is None on the last page."""

    id: str
    text: str
    offset: int
    next_offset: int | None
    chars: int


def describe(
    text: str,
    *,
    title: str,
    summary: str | None = None,
    kind: Literal["text", "report", "debug_log", "escape_note", "merge"] = "text",
    assignment: str | None = None,
) -> Artifact:
    """The summary view of a new artifact. Without a `summary`, the start of the text serves."""
    return Artifact(
        id=new_id("art"),
        kind=kind,
        title=clipped(one_line(encodable(title)), _TITLE_CHARS),
        summary=clipped(one_line(encodable(summary or text.lstrip()[: 10 * _SUMMARY_CHARS])), _SUMMARY_CHARS),
        chars=len(text),
        lines=text.count("\n") + (not text.endswith("\n")),
        tokens=estimate_tokens(text),
        assignment=assignment,
        at=now(),
    )


def keep(records: Records, artifact: Artifact, text: str) -> Artifact:
    # PostgreSQL's text cannot hold a NUL.
    records.rows.add("artifact_text", artifact.id, encodable(text).replace("\0", "\ufffd"))
    return records.artifacts.add(artifact, artifact.assignment)


def put(site: Site, text: str, title: str, summary: str | None, assignment: str | None) -> Artifact:
    if len(text.encode(errors="replace")) > MAX_BYTES:
        raise UserError(f"{title} is over the limit of {MAX_BYTES:,} bytes for an artifact.", hint="Split it.")
    if not text.strip() or "\0" in text:
        raise UserError(f"{title} is {'binary' if text.strip() else 'empty'}.", hint="An artifact holds text.")
    artifact = describe(text, title=title, summary=summary, assignment=assignment)
    with site.records(write=True) as records:
        if assignment is not None:
            records.assignments.get(assignment)
        return keep(records, artifact, text)


def text_of(records: Records, id: str) -> str:
    return records.rows.get("artifact_text", records.artifacts.get(id).id) or ""


def read(site: Site, id: str, offset: int, limit: int) -> Page:
    with site.records() as records:
        text = text_of(records, id)
    if limit < 1 or not 0 <= offset <= len(text):
        raise UserError(
            f"{id} has no page of {limit:,} characters at offset {offset:,}.",
            hint=f"Give an offset from 0 to {len(text):,}, and a limit of 1 or more.",
        )
    end = offset + limit
    return Page(
        id=id, text=text[offset:end], offset=offset, next_offset=end if end < len(text) else None, chars=len(text)
    )


def listed(site: Site, assignment: str | None, limit: int | None, offset: int) -> list[Artifact]:
    if min(limit or 0, offset) < 0:
        raise UserError("A limit or an offset cannot be negative.", hint="Count from 0.")
    with site.records() as records:
        if assignment is not None:
            records.assignments.get(assignment)
        return records.artifacts.newest(assignment, limit, offset)


def export(site: Site, assignment: str | None) -> Iterator[dict[str, Any]]:
    # Artifacts never change, so each can be read by itself, and a slow consumer holds no transaction open.
    for artifact in reversed(listed(site, assignment, None, 0)):
        with site.records() as records:
            text = text_of(records, artifact.id)
        yield {**msgspec.to_builtins(artifact), "text": text}
