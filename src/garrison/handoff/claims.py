"""What a report asserts: answers that another report may contradict, and test results that need a receipt. Pure."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from garrison.handoff.model import Assignment, Receipt, Report, Reported, Submission
from garrison.handoff.receipts import holding, is_run_of, latest, outcome
from garrison.handoff.wording import clipped, gist, one_line

_SAME = {"true": "yes", "false": "no"}
# "300 s" is "300s", but "1 2" is not "12", nor "now here" "nowhere".
_IDLE_SPACE = re.compile(r"(?<=\W) | (?=\W)|(?<=\d) (?=\D)|(?<=\D) (?=\d)")
_MAX_SOURCES = 3
_MAX_CHARS = 300

_TESTS = r"(?:tests?|suite|specs?|pytest|unittest|jest|vitest|ci)"
_PASSES = r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|exit(?:s|ed)(?: with)? 0)"
# "Passes" is a result only where nothing is being passed: "the test passes a locale to render" states none.
_ENDS = (
    r"(?=\s*(?:$|[^\w\s`'\"]|\d+ (?:fail|skip)|(?:now|again|on|in|with|without|after|and|but|as|for|under"
    r"|since|because|so|too|fine|locally|cleanly|here|successfully)\b))"
)
_PASSING = re.compile(
    rf"(?:\b{_TESTS}\b[`:,;]?(?: [\w/.`-]+){{0,3}}? {_PASSES}"
    rf"|\b{_TESTS}\b[`:,;]?(?: (?:is|are|all))* ok|\b\d+ passed|\bno (?:test failures|failing tests)){_ENDS}"
    rf"|\bpass(?:es|ed) (?:all |the )+(?:\w+ )?{_TESTS}\b",
    re.IGNORECASE,
)
# A condition governs the rest of its clause. A denial or a wish ends with its phrase: "no changes, all tests pass".
_NOT_ASSERTED = re.compile(
    r"\b(?:if|unless|until|once|when|whether|why|ensure|make sure)\b"
    r"|\b(?:not|no(?! test failures| failing tests)|none|never|should|would|could|might|may|must|will|make"
    r"|cannot|\w+n't)\b(?:(?![,:;] | (?:and|but) ).){0,200}$",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"(?<=[.!?])\s+|\n|, (?=and |but |so )")
_QUOTED = re.compile(r'"[^"\n]*"|“[^”\n]*”')


class Side(Struct, frozen=True, kw_only=True):
    """One answer to a disputed question, with the places that its report cites."""

    answer: str
    agent: str
    assignment: str
    report: str
    sources: tuple[str, ...]


class Conflict(Struct, frozen=True, kw_only=True):
    """A question that reports answer differently. The first side is the report under judgement."""

    question: str
    sides: tuple[Side, ...]


def answers(report: Report) -> dict[str, str]:
    """A report's claims, in the form in which they are compared."""
    plain = {gist(question): _IDLE_SPACE.sub("", gist(str(answer))) for question, answer in report.claims.items()}
    return {question: _SAME.get(answer, answer) for question, answer in plain.items()}


def disagree(one: Report, other: Report) -> set[str]:
    """The questions, in their plain form, that both answer, and differently."""
    ours, theirs = answers(one), answers(other)
    return {question for question in ours if theirs.get(question, ours[question]) != ours[question]}


def conflicts(own: Reported, others: Sequence[Reported]) -> tuple[Conflict, ...]:
    """One dissenter is enough, however many agree: numbers are no evidence."""
    disputes = [(other, disagree(own[1].report, other[1].report)) for other in others]
    found = []
    for question in own[1].report.claims:
        if against := [other for other, disputed in disputes if gist(question) in disputed]:
            sides = tuple(_side(*reporter, gist(question)) for reporter in (own, *against))
            found.append(Conflict(question=clipped(one_line(question), _MAX_CHARS), sides=sides))
    return tuple(found)


def says_tests_pass(report: Report) -> str | None:
    """The words, outside its `tests`, in which a report says that tests pass. A heuristic, for English."""
    said = [report.summary, *report.chain_notes, *(finding.observation for finding in report.findings)]
    for question, answer in report.claims.items():
        # "Do the tests pass? Yes", and "tests: passed".
        subject = gist(question).replace("_", " ")
        if not _PASSING.search(subject):
            said.append(f"{subject}: {answer}")
        elif re.match(r"(?:yes|true)\b", gist(str(answer))):
            said.append(subject)
    for text in said:
        for clause in _CLAUSE_END.split(_QUOTED.sub("x", text)):
            found = _PASSING.search(clause)
            if found and not clause.endswith("?") and not _NOT_ASSERTED.search(clause[: found.end()]):
                return clipped(one_line(clause), _MAX_CHARS)
    return None


def unproven_tests(report: Report, runs: Sequence[Receipt]) -> Iterator[str]:
    """The stated results that this tree's receipts, newest first, do not bear out."""
    for stated in report.tests:
        own = [receipt for receipt in runs if is_run_of(receipt, stated.command)]
        if not (holding(own) if stated.passed else own and own[0].exit_code != 0):
            result = "passed" if stated.passed else "failed"
            have = "its receipt for this tree says otherwise" if own else "it has no receipt for this tree"
            yield f"It says that `{clipped(one_line(stated.command), _MAX_CHARS)}` {result}, but {have}."
    if not any(stated.passed for stated in report.tests) and (words := says_tests_pass(report)):
        # Prose names no command, so a linter's pass must not cover for the tests' failure.
        if failed := next((receipt for receipt in latest(runs) if receipt.exit_code != 0), None):
            yield f"It says {words!r}, but on this tree {clipped(outcome(failed), _MAX_CHARS)}"
        elif not holding(runs):
            yield f"It says {words!r}, but this tree has no passing receipt."


def _side(assignment: Assignment, submission: Submission, question: str) -> Side:
    report = submission.report
    answer = next(answer for asked, answer in reversed(report.claims.items()) if gist(asked) == question)
    locations = (finding.location for finding in report.findings[:_MAX_SOURCES])
    return Side(
        answer=clipped(one_line(str(answer)), _MAX_CHARS),
        agent=assignment.brief.agent,
        assignment=assignment.id,
        report=submission.id,
        sources=tuple(f"{place.label}: {clipped(one_line(place.quote), _MAX_CHARS)}" for place in locations),
    )
