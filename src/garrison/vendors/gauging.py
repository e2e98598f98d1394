"""What a hook needs to know of a conversation, and its payload leaves out. Each vendor's `gauge.py` has a `GAUGE`.

The transcript readers cost ten times what a hook may take, so a gauge looks only at the last or the first few records.
Tests hold its figures equal to theirs.
"""

import os

from garrison.base import quick_json as json
from garrison.base.lazy import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import BinaryIO

    from garrison.vendors.hooking import Event
    from garrison.vendors.payloads import Json

MAX_SEARCH_BYTES = 16 << 20
_STEP_BYTES = 64 << 10


class Fill:
    """How full a context is. The tokens are unknown before the first reply, and from a compaction to the next."""

    def __init__(
        self, tokens: int | None = None, model: str | None = None, window: int | None = None, *, assumed: bool = False
    ) -> None:
        self.tokens, self.model, self.window = tokens, model, window
        # The window is inferred, so a request that is larger proves it wrong.
        self.assumed = assumed


class Gauge:
    """By itself, the gauge of a vendor whose payloads say everything."""

    def fill(self, transcript: str) -> Fill:
        return Fill()

    def actor(self, event: "Event") -> tuple[str | None, str | None]:
        """The subagent that makes this call, and its transcript. None for the root session."""
        return event.agent, event.agent_transcript

    def task(self, transcript: str) -> str | None:
        """What a subagent was asked to do, or as much as can be read of it. None until that is written."""
        return None

    def task_given(self, event: "Event") -> str | None:
        """The same, from the call that delegates it."""
        return event.text

    def hides_task(self, event: "Event") -> bool:
        return False

    def last_message(self, event: "Event") -> str:
        """Of a subagent that is about to end."""
        return event.text or ""

    def ends_wait(self, event: "Event") -> bool:
        """Whether this tool's result is how the vendor says that a subagent is done."""
        return False

    def new_replies(self, event: "Event", transcript: str | None, cursor: str) -> tuple[int, str]:
        """How often the model has replied since `cursor`, which starts empty, and the next cursor.

        The tools of one reply see the same size of context, and each reply makes it larger.
        """
        tokens = event.context_tokens or (self.fill(transcript).tokens if transcript else None)
        mark = str(tokens or event.call)
        return int(mark != cursor), mark


def gauge_of(vendor: str) -> Gauge:
    gauge: Gauge = load(f"garrison.vendors.{vendor}.gauge").GAUGE
    return gauge


def last_records(path: str, *words: bytes) -> "Iterator[Json]":
    """The records of a log that hold one of the words, newest first."""
    with _opened(path) as file:
        end = position = file.seek(0, os.SEEK_END)
        partial, step = b"", _STEP_BYTES
        while position and end - position < MAX_SEARCH_BYTES:
            size = min(step, position)
            position = file.seek(position - size)
            lines = (file.read(size) + partial).split(b"\n")
            partial, step = lines.pop(0) if position else b"", step * 2
            for line in reversed(lines):
                if record := _record(line, words):
                    yield record


def first_records(path: str, *words: bytes) -> "Iterator[Json]":
    with _opened(path) as file:
        while file.tell() < MAX_SEARCH_BYTES and (line := file.readline(MAX_SEARCH_BYTES)):
            if record := _record(line, words):
                yield record


def count_replies(path: str, cursor: str, word: bytes, reply_id: "Callable[[Json], str | None]") -> tuple[int, str]:
    """`Gauge.new_replies` for a log in which a reply's id stands on one record, or on several in a row."""
    offset, _, last = (cursor or "0").partition(" ")
    with _opened(path) as file:
        file.seek(int(offset))
        whole, newline, _ = file.read(MAX_SEARCH_BYTES).rpartition(b"\n")
    count = 0
    for line in whole.split(b"\n"):
        if (record := _record(line, (word,))) and (reply := reply_id(record)) and reply != last:
            count, last = count + 1, reply
    return count, f"{int(offset) + len(whole + newline)} {last}"


def document(path: str) -> object:
    with _opened(path) as file:
        return _decoded(file.read(MAX_SEARCH_BYTES))


def tables(value: object) -> "list[Json]":
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_of(content: object) -> str:
    """Of a message's content, which is a text or a list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in tables(content) if isinstance(part.get("text"), str))


def _opened(path: str) -> "BinaryIO":
    """What is missing reads as empty, and so does a pipe, which would wait for ever."""
    try:
        return open(path if os.path.isfile(path) else os.devnull, "rb")
    except OSError:
        return open(os.devnull, "rb")


def _record(line: bytes, words: tuple[bytes, ...]) -> "Json | None":
    record = _decoded(line) if any(word in line for word in words) else None
    return record if isinstance(record, dict) else None


def _decoded(data: bytes) -> object:
    try:
        return json.loads(data.decode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return None
