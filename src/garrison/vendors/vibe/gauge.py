"""A hook's glance at a Vibe session's folder: the end of the journal, and failing that the snapshot before it."""

import os

from garrison.vendors import gauging as g
from garrison.vendors import payloads as p
from garrison.vendors.hooking import Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Vibe stores the compaction threshold, which by default is this share of the window.
THRESHOLD_SHARE = 0.8


class VibeGauge(g.Gauge):
    def fill(self, transcript: str) -> g.Fill:
        session = _Session(transcript)
        usages = (_within(envelope, "session", "contextUsage") for envelope in session.envelopes())
        if not (tokens := p.number(next(filter(None, usages), {}), "inputTokens")):
            return g.Fill()
        compaction = _within(session.part("runtime_state"), "core_settings", "context", "compaction")
        threshold = p.number(compaction, "token_threshold")
        return g.Fill(tokens, None, round(threshold / THRESHOLD_SHARE) if threshold else None, assumed=True)

    def last_message(self, event: Event) -> str:
        """A snapshot that is taken just before the hook takes the message out of the journal."""
        if event.text or not event.agent_transcript:
            return event.text or ""
        pending = _within(_Session(event.agent_transcript).part("checkpoint"), "turn", "phase", "pending")
        return g.text_of(_within(pending, "candidate", "message").get("content"))

    def task(self, transcript: str) -> str | None:
        prompts = (entry for entry in _Session(transcript).entries() if entry.get("role") == "user")
        return next((g.text_of(entry.get("content")) for entry in prompts), None)


class _Session:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        generation = p.text(_table(os.path.join(folder, "CURRENT")), "generation")
        self._generation = _inside(os.path.join(folder, "generations"), generation)
        self._manifest = _table(os.path.join(self._generation, "manifest.json"))
        self._journal = _inside(os.path.join(folder, "journal"), self._path_of("recovery_journal_segment"))

    def part(self, name: str) -> "p.Json":
        return _table(_inside(self._generation, self._path_of(name)))

    def envelopes(self) -> "Iterator[p.Json]":
        """Newest first."""
        for record in g.last_records(self._journal, b'"set_envelope"'):
            yield from (p.table(change, "state") for change in reversed(_changes(record)))
        yield p.table(self.part("projection_state"), "snapshot")

    def entries(self) -> "Iterator[p.Json]":
        """Oldest first."""
        for chunk in self._chunks():
            yield from g.tables(g.document(chunk))
        for record in g.first_records(self._journal, b'"entry"'):
            yield from (p.table(change, "entry") for change in _changes(record))

    def _chunks(self) -> list[str]:
        names = p.table(self._manifest, "projection_state").get("chunks") or []
        return [_inside(os.path.join(self._folder, "chunks"), f"{name}.json") for name in names]

    def _path_of(self, part: str) -> str | None:
        return p.text(p.table(self._manifest, part), "path")


def _changes(record: "p.Json") -> "list[p.Json]":
    return g.tables(p.table(record, "payload").get("delta"))


def _inside(folder: str, name: str | None) -> str:
    """Names come from files, and must not lead out of the session's folder."""
    return os.path.join(folder, os.path.basename(name or ""))


def _table(path: str) -> "p.Json":
    found = g.document(path)
    return found if isinstance(found, dict) else {}


def _within(table: "p.Json", *names: str) -> "p.Json":
    for name in names:
        table = p.table(table, name)
    return table


GAUGE = VibeGauge()
