"""Which OpenCode process has which session. A process is paired with a run of the log, and gets its sessions."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from garrison.vendors.opencode.runs import Run
from garrison.vendors.reading.decoding import from_epoch_ms
from garrison.vendors.reading.matching import Stint, pair
from garrison.world.observations import Process


class SessionRow(NamedTuple):
    id: str
    parent_id: str | None
    directory: str
    created_ms: int
    updated_ms: int


class _Work(NamedTuple):
    stint: Stint
    # Root sessions, the latest last.
    sessions: list[SessionRow]

    def is_in(self, folder: str | None) -> bool:
        return any(os.path.realpath(session.directory) == folder for session in self.sessions)


def sessions_by_process(
    folders: Mapping[Process, str | None], runs: Mapping[str, Run], roots: Mapping[str, SessionRow]
) -> Iterator[tuple[Process, list[str]]]:
    logged = [
        _Work(Stint(key, run.began_at, run.last_at), [roots[session] for session in run.sessions if session in roots])
        for key, run in runs.items()
    ]
    # With logging turned down, each session has to stand for a run of its own.
    unlogged = [
        _Work(Stint(row.id, from_epoch_ms(row.created_ms), from_epoch_ms(row.updated_ms)), [row])
        for row in roots.values()
        if not any(row.id in run.sessions for run in runs.values())
    ]
    owners: dict[str, Process] = {}
    for folder in set(folders.values()):
        # A run with no session yet takes part, or its process would claim the run of one that has exited.
        nearby = (
            w.stint for w in logged + unlogged if w.stint.key not in owners and (w.is_in(folder) or not w.sessions)
        )
        owners |= pair((process for process, cwd in folders.items() if cwd == folder), nearby)
    # A server, or a run with --dir, works in another folder than its own.
    unpaired = (process for process in folders if process not in owners.values())
    owners |= pair(unpaired, (work.stint for work in logged if work.stint.key not in owners))
    for work in logged + unlogged:
        if process := owners.get(work.stint.key):
            yield process, [session.id for session in work.sessions]
