"""What `garrison dochistory --json` prints. A count is None where a partial clone lacks the text."""

from datetime import datetime

from msgspec import Struct


class Snapshot(Struct, frozen=True):
    """A document as one commit left it."""

    commit_sha: str
    commit_time: datetime
    path: str
    raw_bytes: int | None
    lines: int | None
    words: int | None
    est_tokens: int | None
    headings: int | None
    # It was deleted, or is no longer one of the chosen documents. Its counts are 0.
    removed: bool = False


class Document(Struct, frozen=True):
    """A file under its latest name, with its snapshots oldest first."""

    path: str
    snapshots: list[Snapshot]


class Total(Struct, frozen=True):
    """All documents as one commit left them."""

    commit_sha: str
    commit_time: datetime
    documents: int
    raw_bytes: int | None
    lines: int | None
    words: int | None
    est_tokens: int | None
    headings: int | None


class Month(Struct, frozen=True):
    """The estimated tokens in each category that held a document when the month ended."""

    month: str
    categories: dict[str, int | None]


class Stats(Struct, frozen=True):
    # Those that changed a document.
    commits: int
    blobs: int
    # Versions whose blob had been measured already.
    cache_hits: int
    latency_ms: float


class History(Struct, frozen=True):
    documents: list[Document]
    totals: list[Total]
    months: list[Month]
    stats: Stats
    # What is missing or was left out, as sentences for the user.
    notes: list[str]
