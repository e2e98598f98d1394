"""Codex's home: a rollout per thread, held open by the process that runs it, often a shared daemon."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from weakref import WeakValueDictionary

from msgspec import Struct

from garrison.base.files import changed_at
from garrison.vendors.codex.attendance import Thread, attended
from garrison.vendors.codex.daemon import Daemon
from garrison.vendors.codex.transcript import CodexReader, terminal_folder, thread_id
from garrison.vendors.contract import Census, Presence, Processes, Site, Store, Transcript
from garrison.vendors.reading.decoding import Pid, read_document
from garrison.vendors.reading.finder import Finder
from garrison.vendors.reading.log import LogTranscript
from garrison.vendors.reading.matching import held_below
from garrison.vendors.reading.tail import Tail
from garrison.world.observations import Process, Status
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
        self._readers: WeakValueDictionary[str, CodexReader] = WeakValueDictionary()
        self._folders: dict[str, str | None] = {}

    def changed_since(self, moment: datetime) -> Iterable[str]:
        return self._finder.changed_since(moment)

    def follow(self, key: str, tail_bytes: int | None) -> Transcript:
        return LogTranscript(Tail(key, tail_bytes), lambda: self._new_reader(key), live=self._site.live)

    def census(self, processes: Processes | None) -> Census:
        if processes is None:
            return Census((), complete=False)
        running = processes.running(_is_cli)
        daemon = read_document(self._site.path / "app-server-daemon" / "daemon.pid", _DaemonFile) if running else None
        threads: list[Thread] = []
        terminals: Counter[str | None] = Counter()
        for process in running:
            shared = daemon is not None and daemon.pid == process.pid
            rollouts = held_below(self._sessions, ".jsonl", processes.open_files(process))
            statuses = self._daemon.statuses() if shared and rollouts else {}
            threads += [self._thread(key, process, statuses.get(thread_id(key)), shared=shared) for key in rollouts]
            # A launcher and the binary that it starts are one terminal.
            if not (shared or rollouts or processes.parent(process) in {other.pid for other in running}):
                terminals[processes.cwd(process)] += 1
        self._folders = {thread.presence.transcripts[0]: thread.terminal_folder for thread in threads}
        in_use = any(os.path.isdir(self._site.path / name) for name in _SIGNS_OF_USE)
        return Census(list(attended(threads, terminals)), complete=in_use)

    def close(self) -> None:
        self._daemon.close()

    def _new_reader(self, key: str) -> CodexReader:
        reader = self._readers[key] = CodexReader(key)
        return reader

    def _thread(self, key: str, process: Process, status: Status | None, *, shared: bool) -> Thread:
        written_at, reader = changed_at(key), self._readers.get(key)
        if status and status.activity is Activity.AWAITING_INPUT:
            # The daemon does not say since when a thread waits, but a waiting thread writes nothing.
            status = replace(status, since=min(status.since, written_at))
        busy = status.activity is not Activity.IDLE if status else reader is not None and reader.observer.mid_turn
        # Only a folder is kept as the answer: a new rollout is open for a moment before it has its header.
        folder = self._folders.get(key) or terminal_folder(key)
        return Thread(Presence(thread_id(key), (key,), process, status, shared=shared), folder, busy, written_at)


def _is_cli(program: str) -> bool:
    """Its own name, or that of a release download, but not those of its helpers."""
    name = os.path.basename(program)
    return name == "codex" or name.startswith(("codex-x86_64", "codex-aarch64"))


def open_store(site: Site) -> Store:
    return CodexStore(site)
