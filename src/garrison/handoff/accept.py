"""Gather the facts about a report, and have them judged."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from msgspec import json, structs

from garrison.handoff import alarms, artifacts, claims, digest
from garrison.handoff.digest import Digest, Facts
from garrison.handoff.model import NEW, Assignment, Brief, Report, Reported, State, Status, Submission, WaveSignal
from garrison.handoff.places import share_ground
from garrison.handoff.records import Records, Site
from garrison.handoff.survey import Survey, follow
from garrison.handoff.wording import some

_REREAD = "Changed since this was last asked, so read again: "
_MAX_REREAD = 20


def accept(site: Site, id: str) -> Digest:
    with site.records() as records:
        assignment = records.assignments.get(id)
    survey = surveyed([assignment], site)
    with site.records(write=True) as records:
        assignment = records.assignments.get(id)
        return verdict(records, survey, assignment, alarms.open_signals(records, records.waves.get(assignment.wave)))


def surveyed(assignments: Sequence[Assignment], site: Site | None = None) -> Survey:
    """Snapshots are the slow part, so they are taken before the write lock is."""
    survey = Survey(site)
    for assignment in assignments:
        if assignment.state is State.REPORTED:
            survey.tree(survey.worktree_of(assignment))
    return survey


def verdict(records: Records, survey: Survey, assignment: Assignment, signals: Sequence[WaveSignal]) -> Digest:
    """Judge one assignment, given its wave's open signals, and note the result for `wave status`."""
    history = records.reports.oldest(assignment.id)
    submission = records.report_of(assignment)
    if submission is None or not assignment.standing:
        return digest.unjudged(assignment, history)
    root, tree = Path(worktree := survey.worktree_of(assignment)), survey.tree(worktree)
    runs = records.receipts.newest(tree) if tree else []
    facts = Facts(
        tree=tree,
        freshness=survey.freshness(assignment, submission),
        lines=follow(root, [finding.location for finding in submission.report.findings]) if tree else (),
        runs=runs,
        unproven=tuple(claims.unproven_tests(_whole(records, submission), runs)),
        conflicts=claims.conflicts((assignment, submission), _rivals(records, survey, assignment, submission)),
        signals=tuple(s for s in signals if s.kind in digest.STOPPING or assignment.id in s.assignments),
    )
    judged = digest.judge(assignment, submission, facts, [other for other in history if other.id != submission.id])
    records.assignments.change(assignment, verdict=judged.status)
    if judged.status is Status.STALE:
        return structs.replace(judged, corrected_brief=corrected(assignment, facts.freshness.changed, worktree))
    return judged


def corrected(assignment: Assignment, changed: Sequence[str], worktree: str | None = None) -> Brief:
    """Its brief for the worktree as it is now: what changed is named, and a deleted path gives way to its folder."""
    root, brief = Path(worktree or assignment.worktree), assignment.brief

    def surviving(entry: str) -> str:
        if entry.endswith(NEW) or not os.path.isdir(root):
            return entry
        return next(
            str(path) for path in (PurePosixPath(entry), *PurePosixPath(entry).parents) if os.path.exists(root / path)
        )

    inputs = [text for text in brief.inputs if not text.startswith(_REREAD)]
    inputs += [f"{_REREAD}{some(changed, _MAX_REREAD)}."] if changed else []
    return structs.replace(brief, scope=tuple(dict.fromkeys(map(surviving, brief.scope))), inputs=tuple(inputs))


def _whole(records: Records, submission: Submission) -> Report:
    """What the limits cut off was stated too."""
    if not submission.overflow:
        return submission.report
    return json.decode(artifacts.text_of(records, submission.id), type=Report)


def _rivals(records: Records, survey: Survey, assignment: Assignment, submission: Submission) -> list[Reported]:
    """The reports that contradict this one, and could be right: about the same work, standing, and fresh."""
    if not submission.report.claims:
        return []
    ground = (*assignment.brief.paths, *submission.report.cited)
    nearby = [
        other
        for other in records.recent_assignments()
        if other.wave != assignment.wave and other.is_in(assignment.clone, assignment.worktree)
    ]
    return [
        (other, theirs)
        for other in (*nearby, *records.assignments.oldest(assignment.wave))
        if other.standing
        and (theirs := records.report_of(other))
        and claims.disagree(submission.report, theirs.report)
        and (other.wave == assignment.wave or share_ground((*other.brief.paths, *theirs.report.cited), ground))
        and survey.freshness(other, theirs).fresh
    ]
