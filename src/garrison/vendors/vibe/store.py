"""Vibe's home: a folder per session under unified/, and a lock for each running one under active/."""

import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from msgspec import Struct, field

from garrison.vendors.contract import Census, Presence, Processes, Site, Store, Transcript, UnknownFormatError
from garrison.vendors.reading.configs import Configs, toml
from garrison.vendors.reading.decoding import Name, Pid, read_document
from garrison.vendors.reading.finder import Finder
from garrison.vendors.vibe.failures import FailureLog
from garrison.vendors.vibe.transcript import VibeTranscript
from garrison.world.observations import Process


class _Lock(Struct):
    process_id: Pid
    session_id: Name


class _Logging(Struct):
    save_dir: str = ""


class _Config(Struct):
    session_logging: _Logging = field(default_factory=_Logging)


class VibeStore:
    def __init__(self, site: Site) -> None:
        self._root = session_root(site)
        self._finder = Finder(self._root, "unified/*/CURRENT", "unified/*/journal/*.jsonl", "*/messages.jsonl")
        self._log = FailureLog(site.path / "logs" / "vibe.log")
        self._pids: dict[str, int] = {}

    def changed_since(self, moment: datetime) -> Iterable[str]:
        files = map(Path, self._finder.changed_since(moment) if self._root.is_dir() else ())
        return {str(file.parent.parent if file.parent.name == "journal" else file.parent) for file in files}

    def follow(self, key: str, tail_bytes: int | None) -> Transcript:
        if Path(key).parent == self._root:
            raise UnknownFormatError("it was written by Vibe 2, and Garrison reads the format of Vibe 3")
        return VibeTranscript(Path(key), tail_bytes, lambda: self._log.of(pid) if (pid := self._pids.get(key)) else [])

    def census(self, processes: Processes | None) -> Census:
        active, presences = self._root / "active", []
        for file in active.glob("*.lock.json"):
            if (lock := read_document(file, _Lock)) and (process := _holder(lock, file, processes)):
                folder = self._root / "unified" / Path(lock.session_id).name
                presences.append(Presence(lock.session_id, (str(folder),), process))
        self._pids = {p.transcripts[0]: p.process.pid for p in presences if p.process and processes}
        return Census(presences, complete=active.is_dir())

    def close(self) -> None:
        pass


def _holder(lock: _Lock, file: Path, processes: Processes | None) -> Process | None:
    """A crash leaves the lock files behind, but only a live owner has the lock itself open."""
    if processes is None:
        return Process(lock.process_id)
    process = processes.get(lock.process_id)
    return process if process and os.path.realpath(file.with_suffix("")) in processes.open_files(process) else None


def session_root(site: Site) -> Path:
    default = site.path / "logs" / "session"
    if not (named := Configs().read(site.path / "config.toml", _Config, toml).session_logging.save_dir):
        return default
    folder = site.user_home / named.removeprefix("~/")
    if site.live:
        return folder
    # In a copy, the setting still names the original home.
    copies = (site.user_home.joinpath(*folder.parts[index:]) for index in range(1, len(folder.parts)))
    return next((copy for copy in copies if copy.is_dir()), default)


def open_store(site: Site) -> Store:
    return VibeStore(site)
