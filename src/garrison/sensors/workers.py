"""The workers of sprints: which session each of them is, and whether it still runs.

A worker's own files cannot say the second: a confined one writes the pids of another process table, and one that is
torn down leaves them in mid-turn. Nor can its supervisor, which may have been killed. So its keeper is looked at.

A worker with no transcript gets a session that stands in for one, until a transcript turns up.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from sqlite3 import Connection

from garrison.ledger.machine import MachineStore
from garrison.ledger.workers import Worker, workers_since
from garrison.sensors.stored import Reader
from garrison.sensors.worktrees import WorktreeSensor
from garrison.vendors import IDS
from garrison.vendors.contract import Processes
from garrison.world import observations as o
from garrison.world.state import SessionState, State
from garrison.world.view import RECENT

# A supervisor that is suspended says nothing for as long, while its workers stay.
_REMEMBERED = timedelta(days=1)
# A CLI has this long to name its session, so that no stand-in comes and goes under another name.
STARTING = timedelta(seconds=10)
# Where the keeper is out of sight, a worker runs until three of its heartbeats are missing.
_SILENCE = timedelta(seconds=35)
# A process's start is worked out from the boot time, and some transcripts keep whole seconds.
_SLACK_S = 2


class WorkerSensor(Reader):
    def __init__(self, store: MachineStore, processes: Processes, worktrees: WorktreeSensor) -> None:
        super().__init__(store)
        self._processes, self._worktrees = processes, worktrees
        self._workers: list[Worker] = []
        self._running: set[Worker] = set()
        self._exited: set[Worker] = set()
        self._stand_ins: set[str] = set()

    def catch_up(self, now: datetime) -> None:
        """Comes before the transcripts are read, for the sake of `opening`."""

        def read(connection: Connection) -> None:
            self._workers = workers_since(connection, (now - _REMEMBERED).timestamp())
            self._exited.intersection_update(self._workers)

        if self.has_news(now):
            self.use(read, now)
        self._running = {worker for worker in self._workers if self._is_running(worker, now)}

    def opening(self, opened: o.SessionOpened) -> Iterator[o.WorkerSeen]:
        """Before a transcript's records, or a worker's full context would break the streak of handoffs."""
        self._stand_ins.discard(opened.session)
        for worker in self._workers:
            if worker.session == opened.session:
                yield o.WorkerSeen(opened.session, opened.at, self._duty(worker))

    def poll(self, state: State, now: datetime) -> Iterator[o.Observation]:
        found = self._sessions(state, now)
        for gone in sorted(self._stand_ins - found.keys()):
            self._stand_ins.remove(gone)
            yield from self._worktrees.enrich(o.Forgotten(gone, now))
        for key, worker in found.items():
            session, duty = state.sessions.get(key), self._duty(worker)
            if session is None:
                self._stand_ins.add(key)
                yield from self._worktrees.enrich(
                    o.SessionOpened(key, _moment(worker.started_at), worker.vendor, worker.cwd)
                )
            if key in self._stand_ins and (session is None or session.last_record_at < _moment(worker.heard_at)):
                yield o.Record(key, _moment(worker.heard_at))
            if session is None or session.worker != duty:
                yield o.WorkerSeen(key, now, duty)
        for session in state.sessions.values():
            if session.worker and session.id not in found:
                yield o.WorkerSeen(session.id, now, None)

    def _sessions(self, state: State, now: datetime) -> dict[str, Worker]:
        """Each worker that belongs in the World, by the id of its session."""
        found: dict[str, Worker] = {}
        named = {worker.session for worker in self._workers} | self._stand_ins
        for worker in self._workers:
            free = (session for key, session in state.sessions.items() if key not in named and key not in found)
            key = worker.session or self._likeliest(worker, free) or f"{worker.assignment}.{worker.keeper_pid}"
            if key in state.sessions and key not in self._stand_ins:
                belongs = not self._was_resumed(worker, state.sessions[key])
            elif worker in self._running:
                belongs = (
                    bool(worker.session) or worker.vendor not in IDS or now - _moment(worker.started_at) >= STARTING
                )
            else:
                belongs = now - _moment(worker.heard_at) <= RECENT
            if belongs:
                found[key] = worker
        return found

    def _likeliest(self, worker: Worker, sessions: Iterator[SessionState]) -> str | None:
        """Some CLIs name their session only at their end. Nothing but a sprint runs in its worktrees."""
        until = float("inf") if worker in self._running else worker.heard_at + _SLACK_S
        if not worker.ended:
            until += STARTING.total_seconds()
        alike = [
            (session.started_at, session.id)
            for session in sessions
            if (session.vendor, session.cwd, session.parent_id) == (worker.vendor, worker.cwd, None)
            and worker.started_at - _SLACK_S <= session.started_at.timestamp() <= until
        ]
        return min(alike)[1] if alike else None

    def _was_resumed(self, worker: Worker, session: SessionState) -> bool:
        """By a person, whose session it is from then on."""
        process = session.owner.process if session.owner else None
        return worker not in self._running and process is not None and _is_younger(process, worker)

    def _is_running(self, worker: Worker, now: datetime) -> bool:
        if worker.ended or worker in self._exited:
            return False
        if worker.namespace != self._processes.namespace():
            return now - _moment(worker.heard_at) <= _SILENCE
        keeper = self._processes.get(worker.keeper_pid)
        # One that began after the last word of the worker has only come by the same pid.
        if keeper is None or _is_younger(keeper, worker):
            self._exited.add(worker)
        return worker not in self._exited

    def _duty(self, worker: Worker) -> o.Duty:
        failed_at = _moment(worker.heard_at) if worker.failed else None
        return o.Duty(worker.sprint, worker.role, worker.repository, worker not in self._running, failed_at)


def _is_younger(process: o.Process, worker: Worker) -> bool:
    return process.started_at is not None and process.started_at.timestamp() > worker.heard_at + _SLACK_S


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
