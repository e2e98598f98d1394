"""Waves, guards' denials and batches, in the words of their commands. They share a section, to leave alerts room."""

from rich.text import Text

from garrison.base.text import counted
from garrison.terminal import marks, words
from garrison.terminal.printing import plain
from garrison.terminal.top.columns import Column
from garrison.terminal.top.machines import with_host_column
from garrison.terminal.top.rows import Entry, Row, Section, tabled
from garrison.world.hosts import advice_for, off_host
from garrison.world.model import Batch, Session, World
from garrison.world.observations import Denials
from garrison.world.terms import DENIAL_SHOWS_S, BatchState, WaveState
from garrison.world.waves import Wave

_STYLES: dict[str, str] = {WaveState.STOPPED: "yellow", WaveState.READY: "green", BatchState.RUNNING: "green"}


def work_section(world: World, width: int) -> Section:
    """Stopped waves first, then fresh denials, since the section may get only one line."""
    denied = [(s, d) for s in world.sessions for d in s.denials if _is_fresh(d, world)]
    denied.sort(key=lambda found: found[1].last_at, reverse=True)
    entries = [
        *(_wave(wave, world) for wave in world.waves if wave.state is WaveState.STOPPED),
        *(_denials(session, denials, world) for session, denials in denied),
        *(_wave(wave, world) for wave in world.waves if wave.state is not WaveState.STOPPED),
        *(_batch(batch, world) for batch in world.batches),
    ]
    columns = [Column("", 16, 36), Column("State", 8, 10), Column("", 20, 70), Column("Worktree", 14, 30, spare=1)]
    return tabled("Work", *with_host_column(columns, entries, world, width), width)


def _is_fresh(denials: Denials, world: World) -> bool:
    return (world.now - denials.last_at).total_seconds() < DENIAL_SHOWS_S


def _denials(session: Session, denials: Denials, world: World) -> Entry:
    facts = f"{counted(denials.count, 'time')}, last {words.age(denials.last_at, world.now)} ago"
    said = f"The {denials.guard} guard has denied {session.name}{words.on(session.host)} {facts}"
    detail = said, "The agent was told why, and what to do."
    row = Row(f"denials {session.id} {denials.guard}", detail, (session.id,), host=session.host)
    return row, _cells("guard", denials.guard, "denied", plain(f"{session.name} {facts}"), session.worktree)


def _wave(wave: Wave, world: World) -> Entry:
    reported, signals = f"{wave.reported} of {wave.assignments} reported", ", ".join(wave.signals)
    facts = Text.assemble(plain(f"{signals}, " if signals else "", "yellow"), reported)
    said = f"Wave {wave.name}{words.on(wave.host)}: {wave.state}, {facts}, {words.age(wave.updated_at, world.now)} ago"
    advice = advice_for(f"`garrison wave status {wave.name}` says what to do next.", wave.host)
    row = Row(f"wave {wave.id}", (f"{said} ({words.short_path(wave.worktree, wave.host)})", advice), host=wave.host)
    return row, _cells("wave", wave.name, wave.state, facts, wave.worktree)


def _batch(batch: Batch, world: World) -> Entry:
    total = "?" if batch.total is None else f"{batch.total:,}"
    facts = f"{batch.done:,} of {total}, {batch.needs_review:,} to review"
    said = f"Batch {batch.name}{words.on(batch.host)}: {batch.state}, {facts}"
    advice = advice_for(f"`garrison classify status {off_host(batch.id, batch.host)}` says more.", batch.host)
    row = Row(f"batch {batch.id}", (f"{said}, {words.age(batch.updated_at, world.now)} ago", advice), host=batch.host)
    return row, _cells("batch", batch.name, batch.state, Text(facts), batch.worktree)


def _cells(kind: str, name: str, state: str, facts: Text, worktree: str | None) -> list[Text]:
    title = Text.assemble((f"{kind} ", "dim"), plain(name, "bold"))
    return [title, plain(state, _STYLES.get(state, "")), facts, marks.place(worktree)]
