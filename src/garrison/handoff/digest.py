"""The verdict on a report, and what its parent reads in its place. Pure: `accept` gathers the facts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct, structs

from garrison.base.text import counted
from garrison.handoff.claims import Conflict
from garrison.handoff.model import Assignment, Brief, Finding, Receipt, State, Status, Submission, WaveSignal
from garrison.handoff.places import overlaps
from garrison.handoff.receipts import latest
from garrison.handoff.signals import Kind
from garrison.handoff.survey import Freshness
from garrison.handoff.wording import clipped, one_line, some

KEY_FINDINGS = 5
STOPPING = (Kind.AGENT_TENNIS, Kind.LOGIC_LOCK)
# The agent's own word, borne out: the digest can be acted on, even where it says that the work fell short.
TRUSTED = (Status.COMPLETE, Status.PARTIAL, Status.FAILED)

_MAX_CHARS = 300
_MAX_LISTED = 10
_MAX_PATHS = 100


class Facts(NamedTuple):
    """What was found out about a report that counts."""

    tree: str | None
    freshness: Freshness
    # For each finding, the line of its quote, or why there is none.
    lines: Sequence[int | str]
    # This tree's receipts, newest first.
    runs: Sequence[Receipt]
    # The stated test results that those do not bear out.
    unproven: Sequence[str]
    conflicts: tuple[Conflict, ...]
    signals: tuple[WaveSignal, ...]


class Discarded(Struct, frozen=True):
    """Something of the report that the digest leaves out."""

    what: str
    why: str


class Digest(Struct, frozen=True, kw_only=True):
    """What a parent reads in place of the raw report. `report` is the id of the artifact that holds that."""

    status: Status
    assignment: str
    agent: str
    task: str
    # Everything that keeps it from COMPLETE.
    reasons: tuple[str, ...] = ()
    # None where there is no report to judge.
    fresh: bool | None = None
    tree: str | None = None
    # What makes it stale.
    changed: tuple[str, ...] = ()
    report: str | None = None
    summary: str | None = None
    notes: tuple[str, ...] = ()
    confidence: str | None = None
    claims: dict[str, str] = {}
    # With their lines as they are now.
    findings: tuple[Finding, ...] = ()
    # What a writing assignment changed in its scope.
    edited: tuple[str, ...] = ()
    receipts: tuple[Receipt, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    signals: tuple[WaveSignal, ...] = ()
    decisions: tuple[str, ...] = ()
    discarded: tuple[Discarded, ...] = ()
    corrected_brief: Brief | None = None


def unjudged(assignment: Assignment, history: Sequence[Submission]) -> Digest:
    """For an assignment that has no report yet, or is withdrawn."""
    id, successor = assignment.id, assignment.replaced_by
    if assignment.standing:
        status, reason = Status.PENDING, "No report is stored yet."
        decisions = [f"Wait for it, or give it up with `garrison handoff cancel {id}`."]
    else:
        status = Status.CANCELLED if assignment.state is State.CANCELLED else Status.SUPERSEDED
        reason = assignment.reason or f"It was {assignment.state}."
        decisions = [f"Accept {successor} instead."] if successor else []
    return Digest(
        status=status,
        assignment=id,
        agent=assignment.brief.agent,
        task=assignment.brief.task,
        reasons=(reason,),
        decisions=tuple(decisions),
        discarded=_history(history, f"the assignment was {assignment.state}"),
    )


def judge(assignment: Assignment, submission: Submission, facts: Facts, history: Sequence[Submission] = ()) -> Digest:
    """`history` holds the assignment's other reports."""
    report, fresh = submission.report, facts.freshness.fresh
    objections = list(_objections(assignment, submission, facts))
    sound, unsound = _sift(report.findings, facts)
    discarded = [*_capped(unsound, submission.id), *_history(history, "an assignment has one report")]
    if len(sound) > KEY_FINDINGS:
        rest = counted(len(sound) - KEY_FINDINGS, "more finding")
        discarded.append(Discarded(rest, f"a digest holds the first {KEY_FINDINGS}; all are in {submission.id}"))
    if not fresh:
        discarded.insert(0, Discarded("the summary, notes and claims", "they may rest on what has changed"))
    elif submission.overflow:
        discarded.append(Discarded(submission.overflow, f"over the limits; all is in {submission.id}"))
    if len(report.claims) > _MAX_LISTED and fresh:
        rest = counted(len(report.claims) - _MAX_LISTED, "more claim")
        discarded.append(Discarded(rest, f"a digest holds the first {_MAX_LISTED}; all are in {submission.id}"))
    claims = list(report.claims.items())[:_MAX_LISTED] if fresh else []
    writable = assignment.brief.writable
    edited = tuple(path for path in submission.changed if overlaps(path, writable))
    decisions = [
        *(objection.decision for objection in objections),
        *(
            [f"It was to write {some(writable)}, and its snapshot shows no edit there."]
            if writable and not edited
            else []
        ),
        *(f"Unresolved at {f.location.label}: {_short(f.unresolved)}" for f in sound if _is_open(f.unresolved)),
    ]
    return Digest(
        status=objections[0].status if objections else Status.COMPLETE,
        assignment=assignment.id,
        agent=assignment.brief.agent,
        task=assignment.brief.task,
        reasons=_first(objection.reason for objection in objections),
        fresh=fresh,
        tree=facts.tree,
        changed=facts.freshness.changed[:_MAX_PATHS],
        report=submission.id,
        summary=report.summary if fresh else None,
        notes=report.chain_notes if fresh else (),
        confidence=report.confidence,
        claims={_short(question): _short(str(answer)) for question, answer in claims},
        findings=tuple(map(_shortened, sound[:KEY_FINDINGS])),
        edited=edited[:_MAX_PATHS],
        receipts=latest(facts.runs)[:_MAX_LISTED],
        conflicts=facts.conflicts[:_MAX_LISTED],
        signals=facts.signals,
        decisions=_first(iter(decisions)),
        discarded=tuple(discarded),
    )


class _Objection(NamedTuple):
    status: Status
    reason: str
    decision: str


def _objections(assignment: Assignment, submission: Submission, facts: Facts) -> Iterator[_Objection]:
    """In the order of `Status`."""
    id, report, (changed, lost) = assignment.id, submission.report, facts.freshness
    again = f"`garrison handoff correct {id} TEXT`"
    if changed or lost:
        reason = lost or f"{some(changed)} changed since {'the report' if assignment.brief.writes else 'dispatch'}."
        yield _Objection(Status.STALE, reason, f"Dispatch the corrected brief with `garrison handoff correct {id}`.")
    for conflict in facts.conflicts:
        yield _Objection(
            Status.CONFLICT,
            f"{some([side.assignment for side in conflict.sides[1:]])} answered {conflict.question!r} differently.",
            "Settle the conflict from the sources, then `garrison handoff cancel` or `correct` the side that is wrong.",
        )
    for signal in facts.signals:
        if signal.kind in STOPPING:
            reopen = f"{signal.response} Then `garrison wave reopen {assignment.wave}`."
            yield _Objection(Status.BLOCKED, f"Its wave is stopped by {signal.kind}.", reopen)
        elif signal.kind == Kind.CONFIDENCE_MASKING:
            demand = f"Demand the evidence with {again}."
            yield _Objection(Status.BLOCKED, f"It has high confidence and no evidence ({signal.kind}).", demand)
    for finding, line in zip(report.findings, facts.lines, strict=False):
        if isinstance(line, str) and not overlaps(finding.location.path, changed):
            reason = f"The finding at {finding.location.label} does not hold: {line}."
            yield _Objection(Status.UNVERIFIED, reason, f"Ask for real citations with {again}.")
    for reason in facts.unproven:
        yield _Objection(
            Status.UNVERIFIED, reason, "Run the tests with `garrison gate run -- COMMAND`, and accept again."
        )
    if report.status != "complete":
        status = Status.FAILED if report.status == "failed" else Status.PARTIAL
        yield _Objection(
            status, f"The agent reports it as {report.status}.", f"Go on without the rest, or use {again}."
        )


def _sift(findings: Sequence[Finding], facts: Facts) -> tuple[list[Finding], list[Discarded]]:
    """The findings that hold, at their lines of now, and the others."""
    if facts.freshness.lost:
        return [], [Discarded(counted(len(findings), "finding"), "their freshness is unknown")] if findings else []
    sound, unsound = [], []
    for finding, line in zip(findings, facts.lines, strict=True):
        place = finding.location
        what = f"the finding at {place.label}"
        if isinstance(line, str):
            unsound.append(Discarded(what, line))
        elif overlaps(place.path, facts.freshness.changed):
            unsound.append(Discarded(what, f"its file has changed; the quote is now on line {line}"))
        else:
            sound.append(structs.replace(finding, location=structs.replace(place, line=line)))
    return sound, unsound


def _capped(discarded: list[Discarded], report: str) -> list[Discarded]:
    if len(discarded) <= _MAX_LISTED:
        return discarded
    rest = Discarded(counted(len(discarded) - _MAX_LISTED, "more finding"), f"they do not hold either; see {report}")
    return [*discarded[:_MAX_LISTED], rest]


def _history(reports: Sequence[Submission], why: str) -> tuple[Discarded, ...]:
    ids = some([submission.id for submission in reports])
    return (Discarded(f"the report {ids}", f"{why}; kept as history"),) if reports else ()


def _first(lines: Iterator[str]) -> tuple[str, ...]:
    distinct = list(dict.fromkeys(lines))
    more = [f"And {len(distinct) - _MAX_LISTED:,} more."] if len(distinct) > _MAX_LISTED else []
    return (*distinct[:_MAX_LISTED], *more)


def _is_open(unresolved: str | None) -> bool:
    return (unresolved or "").strip(" .-").lower() not in ("", "none", "nothing", "no", "n/a")


def _shortened(finding: Finding) -> Finding:
    return Finding(
        observation=_short(finding.observation),
        location=structs.replace(finding.location, quote=_short(finding.location.quote)),
        consequence=_short(finding.consequence) or None,
        unresolved=_short(finding.unresolved) or None,
    )


def _short(text: str | None) -> str:
    return clipped(one_line(text or ""), _MAX_CHARS)
