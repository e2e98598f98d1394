"""Take the user to a session.

A pane holds a session only if it is the terminal of that session's process now. The pane that a vendor recorded is
not used: it does not say on which server, and a process inherits it even in a window that was only started from tmux.
"""

import os
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

import psutil

from garrison.base.text import printable
from garrison.monitor import tmux
from garrison.processes.table import ProcessTable
from garrison.world.model import Session, World
from garrison.world.renaming import find_session
from garrison.world.terms import Activity

# A process's start is known only to a clock tick, and from a time of boot that is itself worked out.
_START_SLACK = timedelta(seconds=2)


class Arrival(NamedTuple):
    # What was done, or where to look.
    message: str
    # Whether a terminal now shows the session's pane.
    focused: bool = False


class _Seat(NamedTuple):
    """A process that is typed into."""

    pid: int
    terminal: str


def jump(world: World, session_id: str, root_pid: int | None = None) -> str:
    """Focus its tmux pane if it has one. Returns what was done, or where to look."""
    return go_to(world, session_id, root_pid).message


def go_to(world: World, session_id: str, root_pid: int | None = None) -> Arrival:
    """A subagent is where its root session is. With `root_pid`, only that process's descendants are sessions."""
    session = find_session(world.sessions, session_id)
    by_id = {other.id: other for other in world.sessions}
    while session.parent_id in by_id:
        session = by_id.pop(session.parent_id)
    try:
        arrival = _go_to(world, session, ProcessTable(root_pid))
    except psutil.Error:
        arrival = Arrival(f"{session.name}'s process cannot be looked at. {_look_for(session)}")
    return arrival._replace(message=printable(arrival.message))


def _go_to(world: World, session: Session, table: ProcessTable) -> Arrival:
    ended = Arrival(f"{session.name} has ended. It ran in {_folder(session)}.")
    if session.activity is Activity.ENDED:
        return ended
    if session.pid is None:
        return Arrival(f"No process of {session.name} is in sight. {_look_for(session)}")
    process = table.get(session.pid)
    # One that began after the reading has only been given the same pid.
    if process is None or (process.started_at and process.started_at > (world.read_at or world.now) + _START_SLACK):
        return ended
    if session.process_shared:
        return _go_to_shared(world, session, session.pid, table)
    if process.terminal is None:
        parent = psutil.Process(process.pid).parent()
        under = f", under {parent.name()}" if parent else ""
        return Arrival(f"{session.name} has no terminal. It runs as pid {process.pid} in {_folder(session)}{under}.")
    return _go_to_seat(session, _Seat(process.pid, process.terminal))


def _go_to_shared(world: World, session: Session, daemon: int, table: ProcessTable) -> Arrival:
    """A daemon does not say which terminal shows which session, so this goes only where there is no choice."""
    program, folder = psutil.Process(daemon).name(), os.path.realpath(session.cwd) if session.cwd else None
    taken = {other.terminal for other in world.sessions}
    seats = {
        process.terminal: _Seat(process.pid, process.terminal)
        for process in table.running(lambda path: os.path.basename(path)[: len(program)] == program)
        if process.pid != daemon and process.terminal and process.terminal not in taken
        if folder and table.cwd(process) == folder
    }
    rivals = [
        other
        for other in world.sessions
        if (other.pid, other.cwd, other.parent_id) == (daemon, session.cwd, None) and other.id != session.id
        if other.activity is not Activity.ENDED
    ]
    if len(seats) == 1 and not rivals:
        return _go_to_seat(session, *seats.values())
    said = f"{session.name} runs in {session.vendor}'s shared daemon, which does not say in which terminal."
    places = " or ".join(map(_place, seats.values()))
    return Arrival(f"{said} Look in {places}." if places else f"{said} {_look_for(session)}")


def _go_to_seat(session: Session, seat: _Seat) -> Arrival:
    where = f"on terminal {seat.terminal} (pid {seat.pid}, in {_folder(session)})"
    try:
        if (pane := _pane(seat)) is None:
            inside = f"in {host[0].name()}, " if (host := _host(seat)) else ""
            return Arrival(f"{session.name} is in no tmux pane. Look {inside}{where}.")
        if not pane.focus():
            said = f"{session.name} is in tmux pane {pane.label}, which no terminal shows."
            return Arrival(f"{said} Run: {pane.attach_command()}")
    except tmux.TmuxError:
        return Arrival(f"{session.name} is in a tmux that does not answer. Look {where}.")
    turn = " Turn to the terminal that shows tmux." if pane.is_elsewhere() else ""
    return Arrival(f"Focused {session.name} in tmux pane {pane.label}.{turn}", focused=True)


def _pane(seat: _Seat) -> tmux.Pane | None:
    host = _host(seat)
    return tmux.find_pane(*host, seat.terminal) if host and tmux.is_server(host[0]) else None


def _host(seat: _Seat) -> tuple[psutil.Process, psutil.Process] | None:
    """The program that gives this terminal (tmux, sshd, an editor), and the first process that it started on it."""
    # Not by the line of parents, which a launcher that has exited would break.
    with suppress(ProcessLookupError, psutil.NoSuchProcess):
        first = psutil.Process(os.getsid(seat.pid) or seat.pid)
        if host := first.parent():
            return host, first
    return None


def _place(seat: _Seat) -> str:
    with suppress(tmux.TmuxError):
        if pane := _pane(seat):
            return f"tmux pane {pane.label}"
    return f"terminal {seat.terminal}"


def _folder(session: Session) -> str:
    return session.cwd or session.worktree or "an unknown folder"


def _look_for(session: Session) -> str:
    return f"Look for {session.vendor} in {_folder(session)}."
