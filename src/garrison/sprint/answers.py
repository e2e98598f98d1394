"""Find a worker's report in its last message. Models wrap it in prose and fences, whatever they are told."""

import json
import re
from contextlib import suppress

from garrison.base.errors import UserError
from garrison.handoff.model import Report
from garrison.handoff.reading import parse_report

_OPENING = re.compile(r'\{\s*"')
# Each failed try may read to the end of the message.
_MAX_TRIES = 500


def report_in(answer: str | None) -> Report:
    """The last JSON object that has a status."""
    text, found, position = answer or "", None, 0
    for _ in range(_MAX_TRIES):
        if (opening := _OPENING.search(text, position)) is None:
            break
        position = opening.end()
        with suppress(ValueError, RecursionError):
            value, position = json.JSONDecoder().raw_decode(text, opening.start())
            found = text[opening.start() : position] if "status" in value else found
    if found is None:
        raise UserError("It ended without a report.", hint="Its last line must be JSON, with status and summary.")
    return parse_report(found, "Its report")
