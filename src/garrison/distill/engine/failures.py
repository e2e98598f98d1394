"""Cuts an output into failures: each a head line, and the lines that belong to it."""

import re
from enum import IntEnum
from itertools import takewhile

from garrison.distill.engine.output import Output
from garrison.distill.engine.roles import Role, is_rule, opened_test

_MAX_BODY_LINES = 500
# Unindented lines that a failure with no title may go on for.
_MAX_FLUSH_LINES = 6
_MAX_QUOTED_LINES = 4
_POINTERS = ("--> ", "┌─ ", "╭─[")
_ANNOUNCEMENT = re.compile(r'(?:In |File ")?(?:, characters [\d-]+)?:')
_TEST_NAME = re.compile(r"[^\s,():]+")


class Certainty(IntEnum):
    WARNING = 0
    # A rare line with a word for trouble or a file and line, or whatever stands above a stack.
    SUSPECT = 1
    # A remark on a file and line, with no level.
    FINDING = 2
    CERTAIN = 3


class Failure:
    def __init__(self, head: int, certainty: Certainty, *, titled: bool = False) -> None:
        self.head = head
        self.certainty = certainty
        # A test's report runs on until the next begins. Anything else ends where its indentation does.
        self.titled = titled
        self.body: list[int] = []
        self.has_message = False
        self.has_deeper_lines = False
        self.flush_lines = 0


def find_failures(output: Output) -> list[Failure]:
    failed_tests = _failed_tests(output)
    failures: list[Failure] = []
    current: Failure | None = None
    in_passing_test = False
    for place, (role, body, *_) in enumerate(output.readings):
        if current and not output.follows(place):
            current = None
        if current and place <= current.head:
            current.body += [place] * (place < current.head)
            continue
        if (announced := _announced(output, place)) is not None:
            certain = output.roles[announced] in (Role.ERROR, Role.MESSAGE)
            current = Failure(announced, Certainty.CERTAIN if certain else Certainty.WARNING)
            current.body.append(place)
        elif role is Role.OPENER:
            in_passing_test = opened_test(body) not in failed_tests
            current = None if in_passing_test else Failure(place, Certainty.CERTAIN, titled=True)
        elif current and _is_result_of(output, current, place):
            current.head = place
            continue
        elif current and _continues(output, current, place):
            current.body.append(place)
            current.has_message |= role in (Role.MESSAGE, Role.ERROR)
            continue
        else:
            in_passing_test &= role not in (Role.PASS, Role.TITLE, Role.TALLY)
            current = _begin(output, place, in_passing_test)
        if current:
            failures.append(current)
    return [failure for failure in failures if failure.body or output.roles[failure.head] is not Role.OPENER]


def _failed_tests(output: Output) -> set[str]:
    """The tests that were opened and then failed, or never came to a result."""
    words: dict[Role, set[str]] = {Role.TITLE: set(), Role.PASS: set()}
    for role, body, *_ in output.readings:
        if role in words:
            words[role].update(_TEST_NAME.findall(body))
    opened = {opened_test(body) for role, body, *_ in output.readings if role is Role.OPENER}
    # A result that the sieve held back is no missing result.
    whole = len(output) == output.excerpt.total_lines
    unfinished = set(filter(_TEST_NAME.fullmatch, opened - words[Role.PASS])) if whole else set()
    return (opened & words[Role.TITLE]) | unfinished


def _announced(output: Output, place: int) -> int | None:
    """The diagnostic that this line gives the file of, for tools that print the file first and the message last."""
    _, body, indent, location, _ = output.readings[place]
    if indent or not location or not _ANNOUNCEMENT.fullmatch(body.replace(location, "", 1)):
        return None
    for below in range(place + 1, min(len(output), place + _MAX_QUOTED_LINES + 2)):
        role, text, _, other, _ = output.readings[below]
        if other or not output.follows(below):
            break
        if role in (Role.ERROR, Role.WARNING, Role.NOTE) or text.startswith("Error:"):
            return below
    return None


def _is_result_of(output: Output, failure: Failure, place: int) -> bool:
    return (
        output.roles[failure.head] is Role.OPENER
        and output.roles[place] is Role.TITLE
        and opened_test(output.readings[failure.head].body) in _TEST_NAME.findall(output.readings[place].body)
    )


def _begin(output: Output, place: int, in_passing_test: bool) -> Failure | None:
    role = output.roles[place]
    if role in (Role.TITLE, Role.ERROR, Role.MESSAGE):
        return Failure(place, Certainty.CERTAIN, titled=role is Role.TITLE)
    if role is Role.WARNING:
        return Failure(place, Certainty.WARNING)
    if role not in (Role.PLAIN, Role.COMPLAINT, Role.FRAME) or output.readings[place].foreign:
        return None
    if _is_finding(output, place) and not in_passing_test:
        return Failure(place, Certainty.FINDING)
    if in_passing_test and not output.is_rare(place):
        return None
    under = takewhile(lambda at: output.parent(at) == place, range(place + 1, place + 2 + _MAX_QUOTED_LINES))
    telling = role is Role.COMPLAINT or any(map(output.own_location, (place, *under)))
    if (telling and output.is_rare(place)) or (role is not Role.FRAME and _is_above_frame(output, place)):
        return Failure(place, Certainty.SUSPECT)
    return None


def _continues(output: Output, failure: Failure, place: int) -> bool:
    role, body, indent, location, _ = output.readings[place]
    deeper = indent > output.readings[failure.head].indent
    if role in (Role.PASS, Role.TITLE) or len(failure.body) >= _MAX_BODY_LINES:
        return False
    if role is Role.TALLY:
        return deeper and failure.certainty is Certainty.CERTAIN
    if failure.titled:
        # An indented report ends with its indentation, like anything else.
        if not deeper and failure.has_deeper_lines and role is not Role.BLANK:
            return False
        failure.has_deeper_lines |= deeper and output.readings[failure.head].indent > 0
        if role is Role.WARNING and not deeper and output.is_background(place):
            return False
        return role not in (Role.ERROR, Role.WARNING) or deeper or not failure.has_message
    if role in (Role.BLANK, Role.SOURCE, Role.FRAME):
        return deeper or not is_rule(body) or not failure.body
    if role in (Role.ERROR, Role.MESSAGE):
        repeats_head = output.alike(place) is output.alike(failure.head)
        weaker = failure.certainty is not Certainty.CERTAIN
        return not weaker and not repeats_head and (deeper or role is Role.MESSAGE)
    if role is Role.WARNING or _is_finding(output, place):
        return deeper and not location
    if deeper or _is_above_frame(output, place) or (role is Role.NOTE and location):
        return True
    failure.flush_lines += 1
    in_step = len(output.alike(place)) <= len(output.alike(failure.head))
    limit = _MAX_FLUSH_LINES if failure.certainty > Certainty.SUSPECT else 0
    return failure.flush_lines <= limit and (in_step or output.is_rare(place))


def _is_finding(output: Output, place: int) -> bool:
    role, body, _, location, foreign = output.readings[place]
    if role not in (Role.PLAIN, Role.COMPLAINT) or foreign:
        return False
    pointed_at = place + 1 < len(output) and output.readings[place + 1].body.startswith(_POINTERS)
    return pointed_at or bool(location and body.removeprefix("In ").startswith(location))


def _is_above_frame(output: Output, place: int) -> bool:
    below = place + 1
    return (
        below < len(output)
        and output.roles[below] is Role.FRAME
        and output.readings[below].indent > output.readings[place].indent
    )
