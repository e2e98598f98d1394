"""The stop that a lock or tennis brings to a wave, its escape note, and what lifts it.

A stop is stored with the wave, so that withdrawing the assignments does not lift it. The detectors see only what was
said, and a stop is costly, so it also takes briefs which show that the reports are about one job.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from garrison.base.errors import UserError
from garrison.base.text import counted
from garrison.handoff import alarms, artifacts, claims
from garrison.handoff.model import Assignment, Brief, Reopening, Reported, State, Status, Stop, Wave, WaveSignal
from garrison.handoff.places import share_ground
from garrison.handoff.records import Records, now
from garrison.handoff.signals import Kind
from garrison.handoff.signals.words import share, terms
from garrison.handoff.wording import clipped, gist, one_line

# A loop shows in the latest reports, and the search for one runs under the write lock.
_LOOKED_BACK = 50
_TURNS = 3
# A constraint is a rewording when one earlier statement holds this much of it.
_REWORDED = 0.7


def stop_if_stuck(records: Records, wave: Wave) -> None:
    """Called when a report has come in."""
    if wave.stop:
        return
    members = records.assignments.oldest(wave.id)
    settled = {report for reopening in wave.reopenings for report in reopening.settled}
    reported = [each for each in records.reported(members) if each[1].id not in settled][-_LOOKED_BACK:]
    if signals := tuple(_stopping(wave, reported, members)):
        text = escape_note(wave, signals, reported)
        note = artifacts.describe(text, title=f"Escape note of wave {wave.id}", kind="escape_note")
        records.waves.change(wave, stop=Stop(signals=signals, note=artifacts.keep(records, note, text).id, at=now()))


def refuse_if_stopped(records: Records, wave: Wave, brief: Brief, replaced: Assignment | None) -> None:
    """The same job under another wave's name is still a reworded brief."""
    for other in (wave, *records.waves.newest()):
        if other.stop is None:
            continue
        stuck = [records.assignments.get(id).brief for signal in other.stop.signals for id in signal.assignments]
        # A brief that names no wave belongs to a stopped automatic one by its files alone.
        unnamed = wave.automatic and other.automatic and any(share_ground(brief.paths, each.paths) for each in stuck)
        if other.id in (wave.id, replaced and replaced.wave) or unnamed or any(_same_job(brief, b) for b in stuck):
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
    earlier = [*(text for assignment in assignments for text in assignment.brief.statements), *constraints(wave)]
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


def escape_note(wave: Wave, signals: Sequence[WaveSignal], reported: Sequence[Reported]) -> str:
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


def _stopping(wave: Wave, reported: Sequence[Reported], members: Sequence[Assignment]) -> Iterator[WaveSignal]:
    # Cancelling a side settles a dispute. Cancelling an attempt, only to make it again, does not break a loop.
    sides = [each for each in reported if each[0].state is not State.CANCELLED]
    # Nothing ties the briefs of an automatic wave together, so there an answer that was taken has ended its job.
    attempts = [(a, s) for a, s in reported if not (wave.automatic and a.standing and a.verdict is Status.COMPLETE)]
    for kind, turns, confirms in ((Kind.AGENT_TENNIS, sides, _is_rally), (Kind.LOGIC_LOCK, attempts, _is_loop)):
        for signal in alarms.in_reports(wave, turns, members):
            if signal.kind == kind and confirms([each for each in turns if each[0].id in signal.assignments]):
                yield signal


def _is_rally(turns: Sequence[Reported]) -> bool:
    """Somebody came back, or the answer about the same files went to and fro. Else it is only a conflict."""
    came_back = len({assignment.brief.agent for assignment, _ in turns}) < len(turns)
    reversals = sum(
        share_ground(one.brief.paths, other.brief.paths) and bool(claims.disagree(said.report, answer.report))
        for (one, said), (other, answer) in pairwise(turns)
    )
    return came_back or reversals >= _TURNS - 1


def _is_loop(repeats: Sequence[Reported]) -> bool:
    """Second opinions that agree, and different questions that all end well, are results and not a loop."""
    last, submission = repeats[-1]
    fell_short = submission.report.status != "complete"
    rounds = {
        each.round
        for each, _ in repeats
        if each.brief.question == last.brief.question
        or ((fell_short or not each.standing) and _same_job(each.brief, last.brief))
    }
    return len(rounds) >= _TURNS


def _same_job(one: Brief, other: Brief) -> bool:
    return share_ground(one.paths, other.paths) and (one.agent == other.agent or gist(one.task) == gist(other.task))


def _kinds(signals: Sequence[WaveSignal]) -> str:
    return " and ".join(dict.fromkeys(signal.kind for signal in signals))
