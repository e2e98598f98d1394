"""Store a report, and check the marker that stands for it."""

import json
from collections import Counter
from pathlib import Path

import msgspec
from msgspec import structs

from garrison.base.config import Settings, handoff_settings
from garrison.base.errors import UserError
from garrison.base.text import counted
from garrison.handoff import artifacts, marker, places, stops
from garrison.handoff.announcing import changing_waves
from garrison.handoff.marker import Issued, Marker, MarkerCheck
from garrison.handoff.model import Assignment, Finding, Report, State, Submission
from garrison.handoff.reading import too_large
from garrison.handoff.records import Site, now
from garrison.handoff.sketches import changed_since, sketch_of
from garrison.handoff.survey import Survey
from garrison.handoff.wording import clipped, gist
from garrison.ledger.outages import OutageError

_MAX_ELSEWHERE = 100


def submit(site: Site, id: str, report: Report) -> Submission:
    try:
        return _submit(site, id, report)
    except OutageError as error:
        hint = f"Keep the report, and submit it to {id} again once the server is back. Sending it twice does no harm."
        raise OutageError(error.message, hint=hint) from error


def _submit(site: Site, id: str, report: Report) -> Submission:
    with site.records() as records:
        assignment = records.assignments.get(id)
    root = Path(Survey(site).worktree_of(assignment))
    report = _tidied(report, root)
    text = json.dumps(msgspec.to_builtins(report), indent=2, ensure_ascii=False) + "\n"
    title = f"Report of {assignment.brief.agent}"
    artifact = artifacts.describe(text, title=title, summary=report.summary, kind="report", assignment=id)
    submission = _submission(site, root, assignment, artifact.id, report)
    with changing_waves(site) as records:
        assignment = records.assignments.get(id)
        # An agent that never saw the answer may send the same again.
        stored = next((s for s in records.reports.oldest(id) if artifacts.text_of(records, s.id) == text), None)
        if stored is None:
            artifacts.keep(records, artifact, text)
            stored = records.reports.add(structs.replace(submission, late=_why_late(assignment)), id)
        if assignment.state is State.OPEN:
            assignment = records.assignments.change(assignment, state=State.REPORTED, report=stored.id)
            stops.stop_if_stuck(records, records.waves.get(assignment.wave))
    # Raised after the commit, so that even this report is kept.
    if assignment.standing and assignment.report != stored.id:
        raise UserError(
            f"{id} has its report, {assignment.report}, and reports are immutable. "
            f"This one is kept as history, in {stored.id}.",
            hint=f"For another attempt, the parent runs `garrison handoff correct {id}`.",
        )
    return stored


def check_marker(site: Site, id: str, message: str) -> MarkerCheck:
    if len(message.encode(errors="replace")) > marker.MAX_MESSAGE_BYTES:
        raise too_large("The message", marker.MAX_MESSAGE_BYTES)
    with site.records() as records:
        records.assignments.get(id)

        def issued(artifact_id: str) -> Issued | None:
            submission = records.reports.find(artifact_id)
            if submission is None:
                return None
            owner = records.assignments.get(submission.assignment)
            # A second report was given no marker of its own.
            counting = records.report_of(owner) if owner.standing else None
            return Issued(owner.id, (counting or submission).marker)

        return marker.check(message, id, issued)


def within_limits(report: Report, settings: Settings) -> tuple[Report, str | None]:
    """The report cut to the limits, and what was cut, in words."""
    notes = report.chain_notes[: settings.max_notes]
    over = (
        (len(report.summary) - settings.max_summary_chars, "character", "{} of the summary"),
        (len(report.chain_notes) - len(notes), "note", "{}"),
        (sum(len(note) > settings.max_note_chars for note in notes), "note", "the end of {}"),
    )
    cut = structs.replace(
        report,
        summary=clipped(report.summary, settings.max_summary_chars),
        chain_notes=tuple(clipped(note, settings.max_note_chars) for note in notes),
    )
    return cut, ", ".join(words.format(counted(excess, noun)) for excess, noun, words in over if excess > 0) or None


def _tidied(report: Report, root: Path) -> Report:
    def located(number: int, finding: Finding) -> Finding:
        if not (finding.observation.strip() and finding.location.quote.strip()):
            raise UserError(
                f"Finding {number} lacks its observation or its quote.",
                hint="Say what you saw, and copy the words that show it from the file.",
            )
        path = places.inside(root, finding.location.path, "The cited file")
        return structs.replace(finding, location=structs.replace(finding.location, path=path))

    if not report.summary.strip():
        raise UserError("The report's summary is empty.", hint="Say what you found, or what stopped you.")
    # Questions are compared in their plain form, where one of two would hide the other from every check.
    for question, times in Counter(map(gist, report.claims)).items():
        if times > 1:
            raise UserError(f"The claims answer {question[:100]!r} more than once.", hint="Keep one answer.")
    return structs.replace(report, findings=tuple(located(*each) for each in enumerate(report.findings, 1)))


def _submission(site: Site, root: Path, assignment: Assignment, id: str, report: Report) -> Submission:
    at, tree = now(), Survey().tree(str(root))
    differences = changed_since(root, assignment.tree, assignment.sketch, tree) if tree else None
    changed = differences or ()
    scope = places.with_targets(root, assignment.brief.paths)
    watched = (*scope, *places.with_targets(root, report.cited))
    elsewhere = [path for path in changed if not places.overlaps(path, scope)] if assignment.brief.writable else []
    cut, overflow = within_limits(report, handoff_settings(root))
    return Submission(
        id=id,
        assignment=assignment.id,
        report=cut,
        marker=str(Marker(assignment.brief.agent, id, report.status)),
        at=at,
        overflow=overflow,
        tree=tree,
        changed=tuple(path for path in changed if places.overlaps(path, watched)),
        changed_elsewhere=tuple(elsewhere[:_MAX_ELSEWHERE]),
        sketch=sketch_of(root, tree) if tree and site.is_shared else None,
        compared=differences is not None or not site.is_elsewhere(assignment.clone, assignment.worktree),
    )


def _why_late(assignment: Assignment) -> str | None:
    if assignment.standing:
        return f"{assignment.id} already had its report." if assignment.report else None
    return f"{assignment.id} was {assignment.state}{f' by {assignment.replaced_by}' if assignment.replaced_by else ''}."
