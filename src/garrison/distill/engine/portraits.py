"""Which lines of one failure matter, and how much."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from garrison.distill.engine.failures import Failure
from garrison.distill.engine.output import Output
from garrison.distill.engine.roles import Role, is_rule

_DIFFERENCE = re.compile(r"[#\s]*[-+] *[^-+\s]")
_FUNCTION = re.compile(r"\d+: |created by |\S*[.(]")
_WORDY = (Role.PLAIN, Role.COMPLAINT)
_MAX_NAME_LINES = 3
_MAX_LOOK_BACK = 30
_MAX_LEAD_IN = 8
_CONTEXT_DISTANCE = 3
_MAX_ALIKE = 3
_MAX_CONTEXT_LINES = 20


class Portrait(NamedTuple):
    failure: Failure
    # The lines that say which test or file it is.
    name: list[int]
    # The suite that a test stands under.
    heading: list[int]
    messages: list[int]
    # The lines that name a place in the project.
    sites: list[int]
    # The rest that is worth showing, best first.
    context: list[int]

    @property
    def outline(self) -> list[int]:
        """The least that tells what failed, how and where."""
        ends = (*self.messages[:2], *self.messages[-1:], *self.sites[:1], *self.sites[-1:])
        return [*self.name, self.failure.head, *ends]

    @property
    def essentials(self) -> list[int]:
        return [*self.heading, *self.name, self.failure.head, *self.messages, *self.sites]


def portray(output: Output, failure: Failure) -> Portrait:
    head = failure.head
    name = _name(output, failure)
    lines = [place for place in failure.body if output.roles[place] is not Role.BLANK and place not in name]
    lines = _without_runtime(output, _distinct(output, lines if failure.titled else sorted([head, *lines])))
    messages = _ends(_messages(output, failure, lines), 12, 4)
    sites = _ends(_few_alike(output, (place for place in lines if _is_site(output, head, place)), 8), 4, 4)
    if not sites and output.readings[head].foreign:
        # A compiler names the project's line before the library's line that it led to.
        earlier = range(head - 1, max(-1, head - _MAX_LOOK_BACK), -1)
        sites = [place for place in earlier if output.own_location(place)][:1]
    context = _context(output, lines, {head, *messages, *sites})
    if not sites:
        # The project may itself lie where libraries usually do.
        frames = [place for place in failure.body if output.roles[place] is Role.FRAME]
        context = frames[-1:] + frames[:1] + context
    if failure.titled:
        return Portrait(failure, name, _heading(output, head), messages, sites, context)
    return Portrait(failure, name, [], messages, sites, _lead_in(output, min([head, *lines])) + context)


def _lead_in(output: Output, start: int) -> list[int]:
    """What was going on: the command, the function or the test that is named just above."""
    for above in range(start - 1, max(-1, start - _MAX_LEAD_IN), -1):
        role, _, indent, location, foreign = output.readings[above]
        if role not in (Role.BLANK, Role.FRAME):
            is_heading = role in _WORDY and not (indent or location or foreign) and output.follows(above + 1)
            return [above] * is_heading
    return []


def _heading(output: Output, title: int) -> list[int]:
    parent = output.parent(title)
    if parent is not None:
        return [parent] if output.roles[parent] is Role.PLAIN else []
    # With no indentation to go by, it is the comment above a run of results.
    for above in range(title - 1, max(-1, title - _MAX_LOOK_BACK), -1):
        role, body, indent, *_ = output.readings[above]
        if not indent and role not in (Role.PASS, Role.TITLE):
            return [above] if body.startswith("# ") and role is not Role.OPENER else []
    return []


def _banner(output: Output, head: int) -> list[int]:
    """A test's name that is set under a rule, with nothing but its file between it and the error."""
    for name in _lead_in(output, head):
        above = (output.readings[at] for at in range(name - 1, max(-1, name - 3), -1))
        if is_rule(next((reading.body for reading in above if reading.role is not Role.FRAME), "")):
            return [name]
    return []


def _name(output: Output, failure: Failure) -> list[int]:
    if not failure.titled:
        parent = output.parent(failure.head)
        return _banner(output, failure.head) if parent is None else [parent]
    # A name can run on over the next lines, to a colon.
    for count in range(1, _MAX_NAME_LINES + 1):
        role, body, *_ = output.readings[failure.head + count] if failure.head + count in failure.body else (None, "")
        if role not in _WORDY:
            break
        if body.endswith(":"):
            return list(range(failure.head, failure.head + count + 1))
    return [failure.head]


def _messages(output: Output, failure: Failure, lines: list[int]) -> list[int]:
    stated = {place for place in lines if output.roles[place] in (Role.MESSAGE, Role.ERROR)}
    if not failure.titled:
        stated.add(failure.head)
    chosen = set(stated)
    own = [place for place in lines if not output.is_background(place)]
    # Above a stated message, a word for trouble is only the test's source or its arguments.
    complaints = (place for place in own if output.roles[place] is Role.COMPLAINT and place > min(stated, default=-1))
    chosen.update(_few_alike(output, complaints, _MAX_ALIKE))
    if failure.titled or output.roles[failure.head] is Role.MESSAGE:
        chosen.update([place for place in lines if _DIFFERENCE.match(output.readings[place].body)][:10])
    wordy = [place for place in lines if output.roles[place] in _WORDY]
    if failure.titled and not stated:
        # No word gave the message away, so it is among the first lines that are not routine.
        chosen.update([place for place in own if output.roles[place] is Role.PLAIN][:4])
    # A message that ends in a colon goes on below.
    for place in wordy:
        above = output.readings[place - 1]
        announced = above.body.endswith((":", "|-")) and not above.body.startswith("Traceback")
        labelled = not failure.titled and above.role is Role.PLAIN and above.indent < output.readings[place].indent
        if announced and (place - 1 in chosen or labelled):
            chosen.update((place - 1, place))
    return sorted(chosen)


def _is_site(output: Output, head: int, place: int) -> bool:
    return bool(output.own_location(place)) and (place == head or output.roles[place] not in (Role.NOTE, Role.WARNING))


def _context(output: Output, lines: list[int], essential: set[int]) -> list[int]:
    def distance(place: int) -> int:
        role, body, *_ = output.readings[place]
        if role is Role.SOURCE and body.startswith(">"):
            return 0
        # What follows a line explains it more often than what comes before.
        return min(place - near if place > near else 2 * (near - place) for near in essential)

    def reach(place: int) -> int:
        if output.roles[place] is Role.SOURCE or not output.is_background(place):
            return _CONTEXT_DISTANCE
        return int(output.roles[place] is not Role.NOTE)

    rest = _few_alike(output, (place for place in lines if place not in essential), _MAX_ALIKE)
    near = [place for place in rest if distance(place) <= reach(place) or output.is_rare(place)]
    return sorted(near, key=distance)[:_MAX_CONTEXT_LINES]


def _without_runtime(output: Output, lines: list[int]) -> list[int]:
    """Without the frames of runtimes and libraries, and the source that is quoted below them."""
    kept: list[int] = []
    foreign_indent = None
    for place in lines:
        role, _, indent, _, foreign = output.readings[place]
        quoted = foreign_indent is not None and (
            role is Role.SOURCE or (role is Role.PLAIN and indent > foreign_indent)
        )
        if foreign and role not in (Role.MESSAGE, Role.ERROR):
            foreign_indent = indent
            # Go and Rust name the function on a line above its file.
            if kept and kept[-1] == place - 1 and _names_function(output, place - 1, indent):
                kept.pop()
        elif not quoted:
            foreign_indent = None
            kept.append(place)
    return kept


def _names_function(output: Output, place: int, frame_indent: int) -> bool:
    role, body, indent, location, _ = output.readings[place]
    return role is Role.PLAIN and indent < frame_indent and not location and bool(_FUNCTION.match(body))


def _distinct(output: Output, lines: list[int]) -> list[int]:
    return sorted({output.readings[place].body: place for place in reversed(lines)}.values())


def _few_alike(output: Output, lines: Iterable[int], most: int) -> list[int]:
    counts: Counter[int] = Counter()
    kept = []
    for place in lines:
        counts[id(output.alike(place))] += 1
        if counts[id(output.alike(place))] <= most:
            kept.append(place)
    return kept


def _ends(lines: Sequence[int], first: int, last: int) -> list[int]:
    return list(lines) if len(lines) <= first + last else [*lines[:first], *lines[-last:]]
