"""OpenCode's database and log."""

import os
from collections.abc import Iterable
from datetime import datetime
from weakref import WeakValueDictionary

import msgspec

from garrison.vendors.contract import Census, Presence, Processes, Site, Store, Transcript, UnknownFormatError
from garrison.vendors.opencode.connectors import ToolNames
from garrison.vendors.opencode.database import Database
from garrison.vendors.opencode.homes import data_folder
from garrison.vendors.opencode.owners import SessionRow, sessions_by_process
from garrison.vendors.opencode.runs import RunLog
from garrison.vendors.opencode.transcript import OpenCodeTranscript
from garrison.vendors.opencode.windows import Windows
from garrison.vendors.reading.matching import START_SLACK
from garrison.world.observations import Process


class OpenCodeStore:
    def __init__(self, site: Site) -> None:
        self._database = Database(site.path, live=site.live)
        beside = site.path.parent / "log"
        folder = beside if beside.is_dir() else data_folder(site.user_home, site.environ) / "log"
        self._log = RunLog(folder / "opencode.log")
        self._site = site
        self._windows = Windows(site)
        self._followed: WeakValueDictionary[str, OpenCodeTranscript] = WeakValueDictionary()
        self._rows: dict[str, SessionRow] = {}
        self._rows_for: tuple[object, float] = (None, 0)

    def changed_since(self, moment: datetime) -> Iterable[str]:
        return self._sessions(moment)

    def follow(self, key: str, tail_bytes: int | None) -> Transcript:
        transcript = self._followed[key] = OpenCodeTranscript(
            self._database,
            key,
            tail_bytes,
            window_of=self._windows.of,
            asked_at=self._log.asked_at,
            # A copy has no connectors, and its sessions' folders are on another machine.
            troubles=self._log.troubles if self._site.live else lambda session: [],
            server_of=ToolNames(self._site).server_of if self._site.live else lambda folder, tool: None,
        )
        return transcript

    def census(self, processes: Processes | None) -> Census:
        if processes is None:
            return Census((), complete=False)
        running = processes.running(lambda program: os.path.basename(program).lstrip(".").startswith("opencode"))
        launchers = {processes.parent(process) for process in running}
        workers = {p: processes.cwd(p) for p in running if p.pid not in launchers and p.started_at}
        if not workers:
            return Census((), complete=True, transcripts_of=self._transcripts_of)
        rows = self._sessions(min(worker.started_at for worker in workers if worker.started_at) - START_SLACK)
        roots = {row.id: row for row in rows.values() if row.parent_id is None}
        presences = [
            Presence(session, (session, *_running_subagents(roots[session], rows.values())), process)
            for process, sessions in sessions_by_process(workers, self._log.runs(), roots)
            for session in sessions
            # The user has moved on from all but the latest, unless they are still at work.
            if session == sessions[-1] or ((transcript := self._followed.get(session)) and transcript.mid_turn)
        ]
        return Census(presences, complete=True, transcripts_of=self._transcripts_of)

    def close(self) -> None:
        pass

    def _transcripts_of(self, session: str, named: str | None, process: Process) -> tuple[str, ...]:
        rows = self._sessions(process.started_at - START_SLACK) if process.started_at else {}
        return (session, *_running_subagents(rows[session], rows.values())) if session in rows else ()

    def _sessions(self, since: datetime) -> dict[str, SessionRow]:
        since_ms, current = since.timestamp() * 1000, self._database.stamp()
        if current != self._rows_for[0] or since_ms < self._rows_for[1]:
            with self._database.connect() as connection:
                # OpenCode makes the file a moment before its tables.
                is_empty = connection.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchone() is None
                query = (
                    "SELECT id, parent_id, directory, time_created, time_updated FROM session WHERE time_updated >= ?"
                )
                rows = [] if is_empty else connection.execute(query, (since_ms,)).fetchall()
            self._rows = {row.id: row for row in map(_session_row, rows)}
            self._rows_for = current, since_ms
        return {key: row for key, row in self._rows.items() if row.updated_ms >= since_ms}


def _session_row(columns: tuple[object, ...]) -> SessionRow:
    try:
        return msgspec.convert(columns, SessionRow)
    except msgspec.ValidationError as error:
        raise UnknownFormatError("its sessions do not have the columns that Garrison knows") from error


def _running_subagents(root: SessionRow, rows: Iterable[SessionRow]) -> list[str]:
    """A parent is not updated while its subagent runs."""
    return [row.id for row in rows if row.parent_id == root.id and row.updated_ms >= root.updated_ms]


def open_store(site: Site) -> Store:
    return OpenCodeStore(site)
