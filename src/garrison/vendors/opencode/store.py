"""OpenCode's database and log. A process is paired with a run of the log, and so with that run's sessions."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple
from weakref import WeakValueDictionary

from garrison.vendors.contract import Census, Presence, Processes, Site, Store, Transcript
from garrison.vendors.opencode import data_folder
from garrison.vendors.opencode.database import Database
from garrison.vendors.opencode.runs import RunLog
from garrison.vendors.opencode.transcript import OpenCodeTranscript
from garrison.vendors.opencode.windows import Windows
from garrison.vendors.reading.decoding import from_epoch_ms
from garrison.vendors.reading.matching import START_SLACK, Stint, pair
from garrison.world.observations import Process


class _Row(NamedTuple):
    id: str
    parent_id: str | None
    directory: str
    created_ms: int
    updated_ms: int


class OpenCodeStore:
    def __init__(self, site: Site) -> None:
        self._database = Database(site.path, live=site.live)
        beside = site.path.parent / "log"
        folder = beside if beside.is_dir() else data_folder(site.user_home, site.environ) / "log"
        self._log = RunLog(folder / "opencode.log")
        self._windows = Windows(site)
        self._followed: WeakValueDictionary[str, OpenCodeTranscript] = WeakValueDictionary()
        self._rows: dict[str, _Row] = {}
        self._rows_for: tuple[object, float] = (None, 0)

    def changed_since(self, moment: datetime) -> Iterable[str]:
        return self._sessions(moment)

    def follow(self, key: str, tail_bytes: int | None) -> Transcript:
        transcript = self._followed[key] = OpenCodeTranscript(
            self._database, key, tail_bytes, window_of=self._windows.of, asked_at=self._log.asked_at
        )
        return transcript

    def census(self, processes: Processes | None) -> Census:
        if processes is None:
            return Census((), complete=False)
        running = processes.running(lambda program: os.path.basename(program).lstrip(".").startswith("opencode"))
        launchers = {processes.parent(process) for process in running}
        workers = {p: processes.cwd(p) for p in running if p.pid not in launchers and p.started_at}
        if not workers:
            return Census((), complete=True)
        rows = self._sessions(min(worker.started_at for worker in workers if worker.started_at) - START_SLACK)
        presences = []
        for session, process in self._owners(workers, rows):
            # A parent is not updated while its subagent runs.
            busy = [r.id for r in rows.values() if r.parent_id == session and r.updated_ms >= rows[session].updated_ms]
            presences.append(Presence(session, (session, *busy), process))
        return Census(presences, complete=True)

    def close(self) -> None:
        pass

    def _owners(self, workers: dict[Process, str | None], rows: dict[str, _Row]) -> Iterator[tuple[str, Process]]:
        roots = {row.id: row for row in rows.values() if row.parent_id is None}
        runs = self._log.runs()
        sessions = {key: [session for session in run.sessions if session in roots] for key, run in runs.items()}
        stints = [Stint(key, run.began_at, run.last_at) for key, run in runs.items()]
        # With logging turned down, each session has to stand for a run of its own.
        for row in (roots[key] for key in roots.keys() - {s for logged in sessions.values() for s in logged}):
            sessions[row.id] = [row.id]
            stints.append(Stint(row.id, from_epoch_ms(row.created_ms), from_epoch_ms(row.updated_ms)))

        folders: defaultdict[str | None, list[Process]] = defaultdict(list)
        for worker, cwd in workers.items():
            folders[cwd].append(worker)
        owners: dict[str, Process] = {}
        for cwd, here in folders.items():
            is_here = {
                s.key for s in stints if any(os.path.realpath(roots[i].directory) == cwd for i in sessions[s.key])
            }
            owners |= pair(here, (stint for stint in stints if stint.key in is_here))
        # A server, or a run with --dir, works elsewhere; a run with no session yet still has its process.
        owners |= pair(
            (w for w in workers if w not in owners.values()),
            (s for s in stints if s.key not in owners and s.key in runs),
        )

        for key, process in owners.items():
            # The user has moved on from all but the latest, unless they are still at work.
            for session in sessions[key]:
                transcript = self._followed.get(session)
                if session == sessions[key][-1] or (transcript and transcript.mid_turn):
                    yield session, process

    def _sessions(self, since: datetime) -> dict[str, _Row]:
        since_ms, current = since.timestamp() * 1000, self._database.stamp()
        if current != self._rows_for[0] or since_ms < self._rows_for[1]:
            with self._database.connect() as connection:
                # OpenCode makes the file a moment before its tables.
                is_empty = connection.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchone() is None
                query = (
                    "SELECT id, parent_id, directory, time_created, time_updated FROM session WHERE time_updated >= ?"
                )
                self._rows = {} if is_empty else {row[0]: _Row(*row) for row in connection.execute(query, (since_ms,))}
            self._rows_for = current, since_ms
        return {key: row for key, row in self._rows.items() if row.updated_ms >= since_ms}


def open_store(site: Site) -> Store:
    return OpenCodeStore(site)
