"""DeepSeek Harness's home: a folder per session, whose lock file its process holds open."""

import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from garrison.vendors.contract import Census, Presence, Processes, Site, Store, Transcript
from garrison.vendors.deepseek.transcript import DeepSeekReader
from garrison.vendors.reading.finder import Finder
from garrison.vendors.reading.log import LogTranscript
from garrison.vendors.reading.matching import held_below
from garrison.vendors.reading.tail import Tail
from garrison.vendors.reading.zstd import ZstdTail

_LOGS = ("session*.jsonl.zstd", "session*.jsonl")


class DeepSeekStore:
    def __init__(self, site: Site) -> None:
        self._live = site.live
        self._sessions = site.path / "sessions"
        self._finder = Finder(site.path, *(f"sessions/*/*/{log}" for log in _LOGS))

    def changed_since(self, moment: datetime) -> Iterable[str]:
        folders = {Path(log).parent for log in self._finder.changed_since(moment)}
        return [log for folder in folders for log in _current_log(folder)]

    def follow(self, key: str, tail_bytes: int | None) -> Transcript:
        tail = ZstdTail(key, tail_bytes) if key.endswith(".zstd") else Tail(key, tail_bytes)
        return LogTranscript(tail, lambda: DeepSeekReader(Path(key)), live=self._live)

    def census(self, processes: Processes | None) -> Census:
        if processes is None:
            return Census((), complete=False)
        presences = []
        for process in processes.running(_is_harness):
            for lock in held_below(self._sessions, "/session.lock", processes.open_files(process)):
                folder = Path(lock).parent
                presences.append(Presence(folder.name, _current_log(folder), process))
        return Census(presences, complete=True)

    def close(self) -> None:
        pass


def _is_harness(program: str) -> bool:
    return os.path.basename(program).startswith(("dsh", "deepseek-harness")) or "@deepseek-ai/dsh" in program


def _current_log(folder: Path) -> tuple[str, ...]:
    """A session that was moved to a newer format may keep its older log beside the new one."""
    logs = [str(log) for pattern in _LOGS for log in folder.glob(pattern)]
    return (max(logs, key=lambda log: (len(log.removesuffix(".zstd")), log)),) if logs else ()


def open_store(site: Site) -> Store:
    return DeepSeekStore(site)
