"""Signals over a wave: its briefs and reports as turns for the detectors.

They are worked out afresh each time, and are open while an assignment that shows them stands. Only a stop is stored.
"""

from collections.abc import Sequence

from garrison.handoff import claims
from garrison.handoff.digest import STOPPING
from garrison.handoff.model import Assignment, Reported, Submission, Wave, WaveSignal
from garrison.handoff.places import overlaps
from garrison.handoff.records import Records
from garrison.handoff.signals import Signal, Turn, detect

_EARLIER_WAVES = 4


def open_signals(records: Records, wave: Wave) -> tuple[WaveSignal, ...]:
    assignments = records.assignments.oldest(wave.id)
    standing = {assignment.id for assignment in assignments if assignment.standing}
    found = [
        *in_reports(wave, records.reported(assignments), assignments, only=standing),
        *_detect(wave, _briefs(records, wave, assignments), only=standing),
    ]
    return (*(wave.stop.signals if wave.stop else ()), *(signal for signal in found if signal.kind not in STOPPING))


def in_reports(
    wave: Wave, reported: Sequence[Reported], members: Sequence[Assignment], only: set[str] | None = None
) -> list[WaveSignal]:
    return _detect(wave, [(a, _turn(a, submission, members)) for a, submission in reported], only)


def _turn(assignment: Assignment, submission: Submission, wave: Sequence[Assignment]) -> Turn:
    brief, report = assignment.brief, submission.report
    # In a shared worktree, an edit is put down to whoever was told to make it.
    others = [path for other in wave if other.id != assignment.id for path in other.brief.writable]
    return Turn(
        agent=brief.agent,
        text="\n".join((report.summary, *report.chain_notes)),
        wave=assignment.round,
        task=brief.task,
        tree=submission.tree,
        confidence=report.confidence,
        # What is merely stated here is checked by `accept`.
        evidence=len(report.findings) + len(report.tests) + bool(claims.says_tests_pass(report)),
        claims=claims.answers(report),
        scope=brief.paths,
        touched=tuple(path for path in submission.changed_elsewhere if not overlaps(path, others)),
        cited=report.cited,
        quotes=tuple(finding.location.quote for finding in report.findings),
        context_fraction=report.context_fraction,
        superseded=assignment.dropped_decisions,
        decisions=brief.decisions,
    )


def _briefs(records: Records, wave: Wave, assignments: Sequence[Assignment]) -> list[tuple[Assignment, Turn]]:
    """The briefs of this wave's rounds, after those of the waves just before it."""
    ids = [each.id for each in records.waves.newest()]
    earlier = ids[ids.index(wave.id) + 1 :][:_EARLIER_WAVES]
    rounds = [(-back, a) for back, id in enumerate(earlier, 1) for a in records.assignments.oldest(id)]
    rounds += [(assignment.round, assignment) for assignment in assignments]
    return [
        (assignment, Turn("parent", "\n".join(assignment.brief.statements), is_brief=True, wave=round))
        for round, assignment in sorted(rounds, key=lambda each: each[0])
    ]


def _detect(wave: Wave, turns: Sequence[tuple[Assignment, Turn]], only: set[str] | None) -> list[WaveSignal]:
    """With `only`, the signals that one of those assignments shows."""
    if not turns:
        return []

    def shown_by(signal: Signal) -> tuple[str, ...]:
        ids = (turns[index][0].id for index in signal.turns)
        return tuple(id for id in ids if only is None or id in only)

    return [
        WaveSignal(kind=s.kind.value, agents=s.agents, assignments=ids, evidence=s.evidence, response=s.response)
        for s in detect(wave.goal or turns[0][0].brief.task, [turn for _, turn in turns])
        if (ids := shown_by(s))
    ]
