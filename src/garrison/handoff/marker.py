"""The marker: the last line of an agent's last message, which names the report that it stored.

Pure, and light enough for a hook to import: the caller looks the report up.
"""

import json
import re
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

KEYWORD = "ROLE_DONE"
MAX_MESSAGE_BYTES = 10_000_000

_FIELDS = ("phase", "artifact_id", "status")
_STATUSES = ("complete", "partial", "failed")
_MAX_LINE_CHARS = 2_000
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
# What stands before a line in a log or a terminal: a time, a level, a tag, a prompt, a line number, or `echo`.
_LOG_PREFIX = re.compile(
    r"\d\d:\d\d|\b(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|echo|printf|std(?:out|err))\b"
    r"|^\s*(?:\[.*\]|[$+] |\d+[:\t])|\|\s*$"
)


class Fault(StrEnum):
    """Why a message does not end its assignment."""

    MISSING = "missing"
    NOT_LAST = "not_last"
    QUOTED = "quoted"
    ECHOED = "echoed"
    CUT_OFF = "cut_off"
    MALFORMED = "malformed"
    INVENTED = "invented"
    FOREIGN = "foreign"
    ALTERED = "altered"


_EXPLANATIONS = {
    Fault.MISSING: "The message has no marker, so nothing shows that the work was finished",
    Fault.NOT_LAST: "The marker is not the last line: text follows it",
    Fault.QUOTED: "The marker is only quoted in prose, not alone on its line",
    Fault.ECHOED: "The marker is echoed from a log or a code block, not said by the agent",
    Fault.CUT_OFF: "The marker is cut off, so the message may be too",
    Fault.MALFORMED: "The marker does not fit its schema",
    Fault.INVENTED: "The marker is invented: no such report is stored",
    Fault.FOREIGN: "The marker is another agent's: its report belongs to a different assignment",
    Fault.ALTERED: "The marker differs from the one that its report was given",
}


class Marker(NamedTuple):
    """`phase` is the agent's name in its brief, and `artifact_id` the id of its report."""

    phase: str
    artifact_id: str
    status: str

    def __str__(self) -> str:
        return f"{KEYWORD} {json.dumps(self._asdict(), separators=(',', ':'))}"


class Issued(NamedTuple):
    """The marker line that a stored report was given."""

    assignment: str
    line: str


class MarkerCheck(NamedTuple):
    """The verdict on a message. `marker` is what it held, if that much could be read."""

    valid: bool
    reason: Fault | None
    message: str
    marker: Marker | None = None


def check(message: str, assignment: str, issued: Callable[[str], Issued | None]) -> MarkerCheck:
    """Whether `message` ends with the real marker of `assignment`. `issued` looks up a report by its id."""
    read = _read(re.split(r"\r\n|[\r\n]", message.removeprefix("\ufeff").rstrip()))
    if isinstance(read, MarkerCheck):
        return read
    real = issued(read.artifact_id)
    if real is None:
        return _failed(Fault.INVENTED, read.artifact_id, read)
    if real.assignment != assignment:
        return _failed(Fault.FOREIGN, real.assignment, read)
    if real.line != str(read):
        return _failed(Fault.ALTERED, real.line, read)
    return MarkerCheck(True, None, f"The marker is real: {read.artifact_id} is {assignment}'s report.", read)


def _read(lines: list[str]) -> Marker | MarkerCheck:
    at = next((index for index in reversed(range(len(lines))) if KEYWORD in lines[index]), None)
    is_last = at == len(lines) - 1
    if not is_last and len(lines[-1]) >= len("ROLE") and KEYWORD.startswith(lines[-1]):
        return _failed(Fault.CUT_OFF)
    if at is None:
        return _failed(Fault.MISSING)
    before, _, payload = lines[at].partition(KEYWORD)
    if _in_fence(lines[:at]) or before.startswith(("    ", "\t")) or _LOG_PREFIX.search(before[-200:]):
        return _failed(Fault.ECHOED)
    if before.strip():
        return _failed(Fault.QUOTED)
    return _parse(payload.strip()) if is_last else _failed(Fault.NOT_LAST)


def _in_fence(lines: list[str]) -> bool:
    """Whether a Markdown code block is open after these lines."""
    opened = ""
    for line in lines:
        if fence := _FENCE.match(line):
            if not opened:
                opened = fence[1]
            elif fence[1].startswith(opened) and line.strip() == fence[1]:
                opened = ""
    return bool(opened)


def _parse(payload: str) -> Marker | MarkerCheck:
    if len(payload) > _MAX_LINE_CHARS:
        return _failed(Fault.MALFORMED, f"it is over {_MAX_LINE_CHARS:,} characters")
    try:
        # As pairs, since a dict would hide a key that comes twice.
        pairs, end = json.JSONDecoder(object_pairs_hook=tuple).raw_decode(payload)
    except (ValueError, RecursionError):
        unfinished = payload[:1] in ("", "{") and not payload.endswith("}")
        return _failed(Fault.CUT_OFF) if unfinished else _failed(Fault.MALFORMED, "it is not JSON")
    if payload[end:]:
        return _failed(Fault.QUOTED)
    if not isinstance(pairs, tuple) or sorted(key for key, _ in pairs) != sorted(_FIELDS):
        return _failed(Fault.MALFORMED, f"it needs exactly {', '.join(_FIELDS)}")
    marker = Marker(**dict(pairs))
    if not all(isinstance(value, str) and value for value in marker) or marker.status not in _STATUSES:
        return _failed(Fault.MALFORMED, f"each value is text, and status is one of {', '.join(_STATUSES)}")
    return marker


def _failed(fault: Fault, detail: str | None = None, marker: Marker | None = None) -> MarkerCheck:
    return MarkerCheck(False, fault, _EXPLANATIONS[fault] + (f" ({detail})." if detail else "."), marker)
