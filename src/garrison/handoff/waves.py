"""Waves: assignments that are launched together, and merged only once all are in."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import count

import msgspec
from msgspec import Struct

from garrison.base.errors import UserError
from garrison.base.text import counted
from garrison.handoff import accept, alarms, artifacts, stops
from garrison.handoff.announcing import changing_waves
from garrison.handoff.digest import TRUSTED, Digest
from garrison.handoff.model import Assignment, State, Status, Wave, WaveSignal
from garrison.handoff.records import Records, Site, now
from garrison.handoff.wording import remark, some

# An automatic wave that has had no brief for this long takes no more.
QUIET = timedelta(hours=24)
_NAME = re.compile(r"\w[\w.-]{0,63}")


class Member(Struct, frozen=True, kw_only=True):
    """An assignment, as a line of its wave's status. `verdict` is what `accept` said last."""

    assignment: str
    agent: str
    task: str
    state: State
    report: str | None
    verdict: Status | None


class WaveStatus(Struct, frozen=True, kw_only=True):
    """Enough to go on with after a cleared context. `state` is waiting, ready, stopped, merged or superseded."""

    wave: str
    state: str
    goal: str | None
    constraints: tuple[str, ...]
    assignments: tuple[Member, ...]
    signals: tuple[WaveSignal, ...]
    # Ids of artifacts.
    escape_note: str | None
    merge: str | None
    next_step: str | None


class Merge(Struct, frozen=True, kw_only=True):
    """The digests of a wave, side by side. Unless `merged`, `reasons` says why the wave stays open."""

    wave: str
    merged: bool
    reasons: tuple[str, ...] = ()
    waiting: tuple[str, ...] = ()
    digests: tuple[Digest, ...] = ()
    # The id of the artifact that keeps the digests.
    artifact: str | None = None


def open_wave(site: Site, name: str | None, goal: str | None, supersedes: str | None) -> Wave:
    goal = remark(goal, "The goal")
    with changing_waves(site) as records:
        if name and records.waves.find(name):
            raise UserError(f"There is a wave {name} already.", hint="Choose another name, or none.")
        old = records.waves.get(supersedes) if supersedes else None
        wave = _add(records, name, goal or (old.goal if old else None))
        if old:
            _supersede(records, old, wave)
        return wave


def joined(records: Records, id: str | None, replaced: Assignment | None) -> Wave:
    """The wave that a new brief goes to: the one named, that of the brief which it replaces, or the automatic one."""
    if id is not None:
        wave = records.waves.find(id) or _add(records, id)
        if wave.closed:
            raise UserError(f"Wave {id} is {wave.state(())}, and takes no more briefs.", hint="Name a new wave.")
        return wave
    if replaced and not (wave := records.waves.get(replaced.wave)).closed:
        return wave
    current = next((wave for wave in records.waves.newest() if wave.automatic), None)
    # A stopped one is passed over, so that one stuck job does not hold up all others.
    if current and not (current.closed or current.stop):
        last = records.assignments.newest(current.id, limit=1)
        if last and now() - last[0].at < QUIET:
            return current
    return _add(records, None, automatic=True)


def statuses(site: Site, id: str | None, closed: bool) -> list[WaveStatus]:
    with site.records() as records:
        chosen = [records.waves.get(id)] if id else [w for w in records.waves.newest() if closed or not w.closed]
        return [_status(records, wave) for wave in chosen]


def signals(site: Site, id: str | None) -> tuple[WaveSignal, ...]:
    with site.records() as records:
        return alarms.open_signals(records, _chosen(records, id))


def reopen(site: Site, id: str, constraint: str | None, person: str | None) -> Wave:
    with changing_waves(site) as records:
        return stops.reopen(records, id, remark(constraint, "The constraint"), remark(person, "The name"))


def merge(site: Site, id: str | None) -> Merge:
    with site.records() as records:
        id = _chosen(records, id).id
        members = records.assignments.oldest(id)
    survey = accept.surveyed(members, site)
    with changing_waves(site) as records:
        wave, members = records.waves.get(id), records.assignments.oldest(id)
        waiting = tuple(assignment.id for assignment in members if assignment.state is State.OPEN)
        if reasons := tuple(_obstacles(wave, members, waiting)):
            return Merge(wave=id, merged=False, reasons=reasons, waiting=waiting)
        open_signals = alarms.open_signals(records, wave)
        digests = tuple(accept.verdict(records, survey, a, open_signals) for a in members if a.standing)
        if reasons := tuple(f"{d.assignment} is {d.status}." for d in digests if d.status not in TRUSTED):
            return Merge(wave=id, merged=False, reasons=reasons, digests=digests, artifact=wave.merge)
        if wave.merge is None:
            text = msgspec.json.format(msgspec.json.encode(digests)).decode() + "\n"
            summary = f"{counted(len(digests), 'digest')}: {some([f'{d.agent} {d.status}' for d in digests])}"
            kept = artifacts.describe(text, title=f"Merge of wave {id}", summary=summary, kind="merge")
            wave = records.waves.change(wave, merged_at=now(), merge=artifacts.keep(records, kept, text).id)
        return Merge(wave=id, merged=True, digests=digests, artifact=wave.merge)


def _add(records: Records, name: str | None, goal: str | None = None, *, automatic: bool = False) -> Wave:
    if name is None:
        taken = {wave.id for wave in records.waves.newest()}
        name = next(name for number in count(len(taken) + 1) if (name := f"wave-{number}") not in taken)
    if not _NAME.fullmatch(name):
        raise UserError(f"{name[:100]!r} cannot name a wave.", hint="Use up to 64 letters, digits, `_`, `-` and `.`.")
    return records.waves.add(Wave(id=name, goal=goal, automatic=automatic, at=now()))


def _supersede(records: Records, old: Wave, new: Wave) -> None:
    if old.stop:
        raise stops.stopped(old, old.stop)
    records.waves.change(old, replaced_by=new.id)
    for assignment in records.assignments.oldest(old.id):
        if assignment.standing:
            records.assignments.change(assignment, state=State.SUPERSEDED, reason=f"Wave {new.id} has superseded it.")


def _chosen(records: Records, id: str | None) -> Wave:
    """The wave named; else the only open one; else, with none open, the latest."""
    if id:
        return records.waves.get(id)
    every = records.waves.newest()
    still_open = [wave for wave in every if not wave.closed]
    if not every:
        raise UserError("This repository has no wave yet.", hint="`garrison handoff brief` starts one.")
    if len(still_open) > 1:
        raise UserError(f"Several waves are open: {some([wave.id for wave in still_open])}.", hint="Name one.")
    return (still_open or every)[0]


def _obstacles(wave: Wave, members: Sequence[Assignment], waiting: Sequence[str]) -> Iterator[str]:
    if wave.replaced_by:
        yield f"Wave {wave.replaced_by} has superseded it."
    elif not members:
        yield "It has no assignments."
    if waiting:
        yield f"No report yet from {some(waiting)}. Wait, or use `garrison handoff cancel`."
    if wave.stop:
        yield str(stops.stopped(wave, wave.stop))


def _status(records: Records, wave: Wave) -> WaveStatus:
    members = records.assignments.oldest(wave.id)
    return WaveStatus(
        wave=wave.id,
        state=wave.state(members).value,
        goal=wave.goal,
        constraints=tuple(stops.constraints(wave)),
        assignments=tuple(
            Member(
                assignment=a.id,
                agent=a.brief.agent,
                task=a.brief.task,
                state=a.state,
                report=a.report,
                verdict=a.verdict if a.standing else None,
            )
            for a in members
        ),
        signals=alarms.open_signals(records, wave),
        escape_note=wave.stop.note if wave.stop else None,
        merge=wave.merge,
        next_step=_next_step(wave, members),
    )


def _next_step(wave: Wave, members: Sequence[Assignment]) -> str | None:
    if wave.closed:
        return None
    if wave.stop:
        return stops.stopped(wave, wave.stop).hint
    if not members:
        return f"Dispatch with `garrison handoff brief FILE --wave {wave.id}`."
    if waiting := [a.id for a in members if a.state is State.OPEN]:
        return f"Wait for {some(waiting)}. For an agent that is gone, `garrison handoff show`, `correct` or `cancel`."
    if doubted := [a.id for a in members if a.standing and a.verdict not in (None, *TRUSTED)]:
        return f"`garrison handoff accept` says what to do about {some(doubted)}. Then `garrison wave merge {wave.id}`."
    return f"Merge with `garrison wave merge {wave.id}`."
