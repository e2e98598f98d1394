"""Codex's home: a rollout per thread, held open by the process that runs it, often a shared daemon."""

import os
from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from garrison.base.files import changed_at
from garrison.vendors.codex.daemon import Daemon
from garrison.vendors.codex.transcript import CodexReader, terminal_folder, thread_id
from garrison.vendors.contract import Census, Presence, Processes, Site, Store, Transcript
from garrison.vendors.reading.decoding import Pid, read_document
from garrison.vendors.reading.finder import Finder
from garrison.vendors.reading.log import LogTranscript
from garrison.vendors.reading.matching import held_below
from garrison.vendors.reading.tail import Tail
from garrison.world.observations import Status
from garrison.world.terms import Activity

# Codex makes these when it runs. A home with neither was copied here, and its processes are elsewhere.
_SIGNS_OF_USE = ("thread-writer-locks", "tmp")


class _DaemonFile(Struct):
    pid: Pid


class CodexStore:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._finder = Finder(site.path, "sessions/*/*/*/rollout-*.jsonl", "archived_sessions/rollout-*.jsonl")
        self._daemon = Daemon(site.path)
        self._sessions = site.path / "sessions"
        self._folders: dict[str, str | None] = {}

    def changed_since(self, moment: datetime) -> Iterable[str]:
        return self._finder.changed_since(moment)

    def follow(self, key: str, tail_bytes: int | None) -> Transcript:
        return LogTranscript(Tail(key, tail_bytes), lambda: CodexReader(key), live=self._site.live)

    def census(self, processes: Processes | None) -> Census:
        if processes is None:
            return Census((), complete=False)
        presences, terminals = [], []
        if running := processes.running(_is_cli):
            daemon = read_document(self._site.path / "app-server-daemon" / "daemon.pid", _DaemonFile)
            for process in running:
                shared = daemon is not None and daemon.pid == process.pid
                rollouts = held_below(self._sessions, ".jsonl", processes.open_files(process))
                statuses = self._daemon.statuses() if shared and rollouts else {}
                for key in rollouts:
                    status = _dated(statuses.get(thread_id(key)), key)
                    presences.append(Presence(thread_id(key), (key,), process, status, shared=shared))
                # A launcher and the binary that it starts are one terminal.
                if not (shared or rollouts or processes.parent(process) in {other.pid for other in running}):
                    terminals.append(processes.cwd(process))
        in_use = any((self._site.path / name).is_dir() for name in _SIGNS_OF_USE)
        return Census(self._attended(presences, Counter(terminals)), complete=in_use)

    def close(self) -> None:
        self._daemon.close()

    def _attended(self, presences: list[Presence], terminals: Counter[str | None]) -> list[Presence]:
        """Leave out the threads that were cleared or quit, which the daemon keeps for another minute.

        It does not say which terminal shows which thread. But where a folder has more threads than
        terminals, those that have been idle longest are the likeliest to have none.
        """
        keys = [presence.transcripts[0] for presence in presences if presence.shared]
        self._folders = {key: self._folders[key] if key in self._folders else terminal_folder(key) for key in keys}
        attended, left = [], terminals.copy()
        for presence in sorted(presences, key=lambda p: (_is_busy(p), changed_at(p.transcripts[0])), reverse=True):
            named = self._folders.get(presence.transcripts[0])
            folder = os.path.realpath(named) if named else None
            # A terminal that was started with --cd is in another folder than its thread.
            countable = folder is not None and (terminals[folder] > 0 or not terminals)
            if not countable or _is_busy(presence) or left[folder] > 0:
                attended.append(presence)
            left[folder] -= 1
        return attended


def _is_cli(program: str) -> bool:
    """Its own name, or that of a release download, but not those of its helpers."""
    name = os.path.basename(program)
    return name == "codex" or name.startswith(("codex-x86_64", "codex-aarch64"))


def _is_busy(presence: Presence) -> bool:
    return presence.status is not None and presence.status.activity is not Activity.IDLE


def _dated(status: Status | None, rollout: str) -> Status | None:
    """The daemon does not say since when a thread waits, but a waiting thread writes nothing."""
    if status is None or status.activity is not Activity.AWAITING_INPUT:
        return status
    return Status(status.activity, min(status.since, changed_at(rollout)), status.need)


def open_store(site: Site) -> Store:
    return CodexStore(site)
