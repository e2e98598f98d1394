"""A conversation as JSON lines: `{"agent", "text"}`, with any of the other fields of a Turn."""

import json
from dataclasses import replace

import msgspec

from garrison.base.errors import UserError
from garrison.base.text import decode_saved, folded
from garrison.handoff.signals.model import Turn

MAX_BYTES = 8 << 20
_SHAPE = 'Each line is one object, such as {"agent": "scout", "text": "..."}, and the first is the task.'


def parse(data: bytes, name: str) -> dict[int, Turn]:
    """The turns by line number. Keys that a Turn does not have are ignored, since logs carry ids and times."""
    if len(data) > MAX_BYTES:
        raise UserError(f"{name} is over {MAX_BYTES >> 20} MiB.", hint="Keep its first line and its latest turns.")
    try:
        # JSON strings may hold the other characters at which `splitlines` would break.
        lines = decode_saved(data).split("\n")
    except UnicodeDecodeError as error:
        raise UserError(f"{name} is not UTF-8 or UTF-16 text.", hint="Save it as UTF-8.") from error
    turns = {number: _turn(line, f"{name}, line {number}") for number, line in enumerate(lines, 1) if line.strip()}
    if not turns:
        raise UserError(f"{name} is empty.", hint=_SHAPE)
    # "Scout" and "scout " are one agent, named as it first was.
    names: dict[str, str] = {}
    return {
        number: replace(turn, agent=names.setdefault(folded(turn.agent).strip(" ."), turn.agent))
        for number, turn in turns.items()
    }


def _turn(line: str, where: str) -> Turn:
    try:
        # A logger that cuts a message in the middle of an emoji leaves half a surrogate pair, which msgspec refuses.
        whole = json.dumps(json.loads(line), ensure_ascii=False).encode(errors="replace")
        turn = msgspec.json.decode(whole, type=Turn)
    except msgspec.DecodeError as error:
        raise UserError(f"{where}: {error}.", hint=_SHAPE) from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"{where} is not valid JSON.", hint=_SHAPE) from error
    if turn.confidence not in (None, "low", "medium", "high"):
        raise UserError(f"{where}: that is not a confidence.", hint='Give "low", "medium" or "high".')
    if turn.context_fraction is not None and not 0 <= turn.context_fraction <= 1:
        raise UserError(f"{where}: context_fraction is not between 0 and 1.", hint="Write 85% as 0.85.")
    return turn
