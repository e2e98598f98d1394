"""Signals over a wave: its reports as turns, and the stop that a lock or tennis brings.

Most signals are worked out afresh from the stored reports, and are open while an assignment that shows them stands.
A stop is stored with the wave, so that withdrawing those assignments does not lift it.
"""

from collections.abc import Sequence

from garrison.base.errors import UserError
from garrison.handoff import artifacts, claims
from garrison.handoff.digest import STOPPING
from garrison.handoff.model import Assignment, Brief, Reopening, State, Stop, Submission, Wave, WaveSignal
from garrison.handoff.places import overlaps, share_ground
from garrison.handoff.records import Records, now
from garrison.handoff.signals import Kind, Signal, Turn, detect
from garrison.handoff.signals.words import share, terms
from garrison.handoff.wording import clipped, counted, gist, one_line

# A loop shows in the latest reports, and the search for one runs under the write lock.
_LOOKED_BACK = 50
_EARLIER_WAVES = 4
_LOCK_ROUNDS = 3
# A constraint is a rewording when one earlier statement holds this much of it.
_REWORDED = 0.7

_Reported = tuple[Assignment, Submission]


def open_signals(records: Records, wave: Wave) -> tuple[WaveSignal, ...]:
    assignments = records.assignments.oldest(wave.id)
    reported = _reported(records, assignments)
    standing = {assignment.id for assignment in assignments if assignment.standing}
    found = [
        *_detect(wave, [(a, _turn(a, submission, assignments)) for a, submission in reported], only=standing),
        *_detect(wave, _briefs(records, wave, assignments), only=standing),
    ]
    return (*(wave.stop.signals if wave.stop else ()), *(signal for signal in found if signal.kind not in STOPPING))


def stop_if_stuck(records: Records, wave: Wave) -> None:
    """Called when a report has come in."""
    if wave.stop:
        return
    assignments = records.assignments.oldest(wave.id)
    settled = {report for reopening in wave.reopenings for report in reopening.settled}
    reported = [each for each in _reported(records, assignments) if each[1].id not in settled][-_LOOKED_BACK:]
    turns = [(assignment, _turn(assignment, submission, assignments)) for assignment, submission in reported]
    # Cancelling a side settles a dispute. Cancelling an attempt, only to make it again, does not break a loop.
    sides = [each for each in turns if each[0].state is not State.CANCELLED]
    signals = (
        *(signal for signal in _detect(wave, sides) if signal.kind == Kind.AGENT_TENNIS),
        *(
            signal
            for signal in _detect(wave, turns)
            if signal.kind == Kind.LOGIC_LOCK and _is_one_job(signal, assignments)
        ),
    )
    if signals:
        text = escape_note(wave, signals, reported)
        note = artifacts.describe(text, title=f"Escape note of wave {wave.id}", kind="escape_note")
        records.waves.change(wave, stop=Stop(signals=signals, note=artifacts.keep(records, note, text).id, at=now()))


def refuse_if_stopped(records: Records, wave: Wave, brief: Brief, replaced: Assignment | None) -> None:
    """The same job under another wave's name is still a reworded brief."""
    for other in (wave, *records.waves.newest()):
        if other.stop is None:
            continue
        stuck = [records.assignments.get(id) for signal in other.stop.signals for id in signal.assignments]
        if other.id in (wave.id, replaced and replaced.wave) or any(_same_job(brief, a.brief) for a in stuck):
            raise stopped(other, other.stop)


def stopped(wave: Wave, stop: Stop) -> UserError:
    return UserError(
        f"Wave {wave.id} is stopped by {_kinds(stop.signals)}, and a reworded brief does not reopen it.",
        hint=f"Read `garrison artifact read {stop.note}`, then give a new constraint with "
        f"`garrison wave reopen {wave.id} --constraint TEXT`, or ask a person.",
    )


def reopen(records: Records, id: str, constraint: str | None, person: str | None) -> Wave:
    wave, assignments = records.waves.get(id), records.assignments.oldest(id)
    if wave.stop is None:
        raise UserError(f"Wave {id} is not stopped.", hint="Dispatch to it as it is.")
    earlier = [*(text for assignment in assignments for text in _statements(assignment.brief)), *constraints(wave)]
    if not (person or is_new(constraint or "", earlier)):
        raise UserError(
            f"Wave {id} stays stopped: that gives it no constraint that it did not have.",
            hint="Give a fact, limit or decision that no brief of the wave had, or ask a person to reopen it.",
        )
    settled = tuple(assignment.report for assignment in assignments if assignment.report)
    reopening = Reopening(constraint=constraint, person=person, settled=settled, at=now())
    return records.waves.change(wave, stop=None, reopenings=(*wave.reopenings, reopening))


def constraints(wave: Wave) -> list[str]:
    return [reopening.constraint for reopening in wave.reopenings if reopening.constraint]


def is_new(constraint: str, earlier: Sequence[str]) -> bool:
    """It says something, and not in the words of the earlier statements. Synonyms get past this."""
    said = terms(constraint) - terms("try again retry harder please continue once more carefully keep going")
    known = [terms(text) for text in earlier]
    return len(said) >= 2 and bool(said.difference(*known)) and all(share(said, old) < _REWORDED for old in known)


def escape_note(wave: Wave, signals: Sequence[WaveSignal], reported: Sequence[_Reported]) -> str:
    """Who claimed what, for how long, and what blocks it."""
    involved = [each for each in reported if any(each[0].id in signal.assignments for signal in signals)]
    began, ended = min(a.at for a, _ in involved), max(submission.at for _, submission in involved)
    lines = [f"Wave {wave.id} is stopped by {_kinds(signals)}.", "", "Who claimed what:"]
    for assignment, submission in involved:
        report = submission.report
        said = [report.summary, *(f"{question} = {answer}" for question, answer in report.claims.items())]
        lines.append(f"- {assignment.brief.agent} ({assignment.id}, {submission.id}):")
        lines += [f"    {clipped(one_line(text), 300)}" for text in said[:6]]
    minutes = counted(round((ended - began).total_seconds() / 60), "minute")
    since = began.isoformat(timespec="seconds")
    lines += [
        "",
        f"For how long: {counted(len(involved), 'report')} in {minutes}, from {since}.",
        "",
        "What blocks it:",
    ]
    unresolved = (f.unresolved for _, submission in involved for f in submission.report.findings if f.unresolved)
    blocks = [*(f"{signal.evidence[0]} {signal.response}" for signal in signals), *unresolved]
    lines += [f"- {clipped(one_line(text), 500)}" for text in dict.fromkeys(blocks)]
    lines += ["", f"To go on: `garrison wave reopen {wave.id} --constraint TEXT`, or, as a person, `--person NAME`."]
    return "\n".join(lines) + "\n"


def _reported(records: Records, assignments: Sequence[Assignment]) -> list[_Reported]:
    reported = [(assignment, submission) for assignment in assignments if (submission := records.report_of(assignment))]
    return sorted(reported, key=lambda each: each[0].round)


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
        (assignment, Turn("parent", "\n".join(_statements(assignment.brief)), is_brief=True, wave=round))
        for round, assignment in sorted(rounds, key=lambda each: each[0])
    ]


def _detect(wave: Wave, turns: Sequence[tuple[Assignment, Turn]], only: set[str] | None = None) -> list[WaveSignal]:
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


def _is_one_job(lock: WaveSignal, wave: Sequence[Assignment]) -> bool:
    """The same answer about three different files is three results, not a loop."""
    repeats = [assignment for assignment in wave if assignment.id in lock.assignments]
    return len({each.round for each in repeats if _same_job(each.brief, repeats[-1].brief)}) >= _LOCK_ROUNDS


def _same_job(one: Brief, other: Brief) -> bool:
    return share_ground(one.paths, other.paths) and (one.agent == other.agent or gist(one.task) == gist(other.task))


def _statements(brief: Brief) -> tuple[str, ...]:
    return brief.task, *brief.inputs, *brief.decisions, *brief.must_not, brief.output_format


def _kinds(signals: Sequence[WaveSignal]) -> str:
    return " and ".join(dict.fromkeys(signal.kind for signal in signals))
