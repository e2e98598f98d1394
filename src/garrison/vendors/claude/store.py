"""Claude Code's home: transcripts under projects/, and a status file per process under sessions/."""

import os
import re
import time
from collections.abc import Iterable
from datetime import datetime, timedelta
from glob import escape
from pathlib import Path

from msgspec import Struct

from garrison.base.files import stamp
from garrison.vendors.claude.transcript import ClaudeReader, SubagentMeta, meta_file
from garrison.vendors.contract import Census, Presence, Processes, Site, Store, Transcript
from garrison.vendors.reading.decoding import EpochMs, Name, Pid, from_epoch_ms, read_document
from garrison.vendors.reading.finder import Finder
from garrison.vendors.reading.log import LogTranscript
from garrison.vendors.reading.tail import Tail
from garrison.world.observations import Process, Status
from garrison.world.terms import Activity, Need

# Key files lie beside these, and must never be opened.
_STATUS_FILE = re.compile(r"\d+\.json")
_ACTIVITIES = {
    "busy": Activity.WORKING,
    "waiting": Activity.AWAITING_INPUT,
    "idle": Activity.IDLE,
    # The turn is over; only a background command goes on.
    "shell": Activity.IDLE,
}
_NEEDS = {"permission prompt": Need.APPROVAL, "input needed": Need.QUESTION}
_START_SLACK = timedelta(seconds=2)
# A new subagent is found as a recent file; this only has to happen before that stops being recent.
_LOOK_AGAIN_S = 60


class _StatusFile(Struct, rename="camel"):
    pid: Pid
    session_id: Name
    cwd: Name | None = None
    started_at: EpochMs | None = None
    proc_start: str | None = None
    pid_domain: str | None = None
    tmux: Name | None = None
    status: str | None = None
    waiting_for: str | None = None
    status_updated_at: EpochMs | None = None


class ClaudeStore:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._projects = site.path / "projects"
        self._registry = site.path / "sessions"
        self._finder = Finder(
            site.path,
            "projects/*/*.jsonl",
            "projects/*/*/subagents/agent-*.jsonl",
            "projects/*/*/subagents/workflows/*/agent-*.jsonl",
        )
        self._files: dict[Path, tuple[object, _StatusFile]] = {}
        self._transcripts: dict[str, tuple[float, tuple[str, ...]]] = {}

    def changed_since(self, moment: datetime) -> Iterable[str]:
        return self._finder.changed_since(moment)

    def follow(self, key: str, tail_bytes: int | None) -> Transcript:
        return LogTranscript(Tail(key, tail_bytes), lambda: ClaudeReader(Path(key)), live=self._site.live)

    def census(self, processes: Processes | None) -> Census:
        if not self._registry.is_dir():
            return Census((), complete=False)
        presences = {}
        # Two files can name one session; the one written last wins.
        for file in sorted(self._status_files(), key=lambda file: file.status_updated_at or 0):
            if presence := self._presence(file, processes):
                presences[presence.session] = presence
        self._transcripts = {key: value for key, value in self._transcripts.items() if key in presences}
        return Census(list(presences.values()), complete=True)

    def close(self) -> None:
        pass

    def _status_files(self) -> list[_StatusFile]:
        known, self._files = self._files, {}
        for path in self._registry.iterdir():
            if not _STATUS_FILE.fullmatch(path.name):
                continue
            current, before = stamp(path), known.get(path)
            if (before is None or before[0] != current) and (file := read_document(path, _StatusFile)):
                self._files[path] = current, file
            elif before and current:
                # Unchanged, or caught in mid-write.
                self._files[path] = before
        return [file for _, file in self._files.values()]

    def _presence(self, file: _StatusFile, processes: Processes | None) -> Presence | None:
        pane = file.tmux.rpartition(".")[2] if file.tmux else None
        if processes is None:
            return Presence(file.session_id, (), Process(file.pid), _status(file), pane)
        if file.pid_domain and (here := processes.namespace()) and not file.pid_domain.endswith(here):
            # From a container that shares this home. Its pid means nothing here, so the file may be
            # a leftover: it is believed only for as long as the transcript is recent.
            return Presence(file.session_id, (), None, _status(file))
        process = processes.get(file.pid)
        if process is None or not _is_writer(process, file):
            return None
        return Presence(file.session_id, self._transcripts_of(file), process, _status(file), pane, cwd=file.cwd)

    def _transcripts_of(self, file: _StatusFile) -> tuple[str, ...]:
        """The session's transcript, and those of the subagents that this process has not finished."""
        found_at, keys = self._transcripts.get(file.session_id, (None, ()))
        if keys and not os.path.exists(keys[0]):
            # It moves when the session enters a worktree.
            found_at, keys = None, ()
        name = f"{os.path.basename(file.session_id)}.jsonl"
        expected = os.path.join(self._projects, re.sub(r"[^A-Za-z0-9]", "-", file.cwd or ""), name)
        if found_at is None or time.monotonic() - found_at > _LOOK_AGAIN_S or (not keys and os.path.exists(expected)):
            # It is elsewhere if the session was resumed from another folder, or the folder's name is long.
            main = Path(keys[0]) if keys else next(self._projects.glob(f"*/{escape(name)}"), None)
            children = main.with_suffix("").glob("subagents/agent-*.jsonl") if main else ()
            unfinished = [str(child) for child in children if _is_unfinished(child, file)]
            keys = (str(main), *unfinished) if main else ()
            self._transcripts[file.session_id] = time.monotonic(), keys
        return keys


def _is_writer(process: Process, file: _StatusFile) -> bool:
    """SIGKILL leaves the file behind, and its pid may since have gone to another process."""
    if file.proc_start and file.proc_start.isdigit():
        return file.proc_start == process.start
    if file.started_at is None or process.started_at is None:
        return False
    return process.started_at <= from_epoch_ms(file.started_at) + _START_SLACK


def _is_unfinished(subagent: Path, file: _StatusFile) -> bool:
    written = stamp(subagent)
    if written is None or written[2] / 1e6 < (file.started_at or 0):
        return False
    meta = read_document(meta_file(subagent), SubagentMeta)
    return meta is not None and not meta.finished


def _status(file: _StatusFile) -> Status | None:
    activity = _ACTIVITIES.get(file.status or "")
    if activity is None or file.status_updated_at is None:
        return None
    need = _NEEDS.get(file.waiting_for or "", Need.DIALOG) if activity is Activity.AWAITING_INPUT else None
    return Status(activity, from_epoch_ms(file.status_updated_at), need, covers_subagents=True)


def open_store(site: Site) -> Store:
    return ClaudeStore(site)
