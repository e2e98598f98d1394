"""Gemini CLI's home: a folder per project under tmp/.

The process shows what the transcript cannot: a scheduled command that has no child process is still
waiting for its approval.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from garrison.base.files import first_line
from garrison.vendors.contract import Census, Presence, Processes, Site, Store, Transcript
from garrison.vendors.gemini.document import DocumentTranscript
from garrison.vendors.gemini.project import Project, is_transcript, with_running_subagents
from garrison.vendors.gemini.roots import hashed, root_of, slugs
from garrison.vendors.gemini.transcript import GeminiReader
from garrison.vendors.reading.finder import Finder
from garrison.vendors.reading.log import LogTranscript
from garrison.vendors.reading.matching import START_SLACK
from garrison.vendors.reading.tail import Tail
from garrison.world.observations import Process, Status
from garrison.world.terms import Activity, Need

# Several times what an allowed command takes to start.
_UNSTARTED_FOR = timedelta(seconds=3)


class GeminiStore:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._finder = Finder(site.path, "tmp/*/chats/session-*.json*", "tmp/*/chats/*/*.json*")
        self._readers: WeakValueDictionary[str, GeminiReader] = WeakValueDictionary()
        self._projects: dict[str, Project] = {}
        self._childless_since: dict[Process, datetime] = {}

    def changed_since(self, moment: datetime) -> Iterable[str]:
        return filter(is_transcript, self._finder.changed_since(moment))

    def follow(self, key: str, tail_bytes: int | None) -> Transcript:
        new_reader = partial(self._new_reader, Path(key))
        if key.endswith(".json"):
            return DocumentTranscript(Path(key), new_reader)
        return LogTranscript(Tail(key, tail_bytes), new_reader, live=self._site.live)

    def census(self, processes: Processes | None) -> Census:
        if processes is None:
            return Census((), complete=False)
        running = processes.running(_is_gemini)
        parents = {process: processes.parent(process) for process in running}
        workers: defaultdict[str, list[Process]] = defaultdict(list)
        for process in running:
            # A launcher starts a second copy of itself, which does the work.
            if process.pid not in parents.values() and (cwd := processes.cwd(process)):
                workers[cwd].append(process)
        self._projects = {cwd: project for cwd in workers if (project := self._project(cwd))}
        self._childless_since = {p: since for p, since in self._childless_since.items() if p in parents}
        presences = []
        for cwd, project in self._projects.items():
            for session, transcripts, process in project.owners(workers[cwd]):
                # Under a container sandbox there is no second copy here, and commands run out of sight.
                sees_commands = any(parents[process] == other.pid for other in running)
                status = self._approval(transcripts, process, processes) if sees_commands else None
                presences.append(Presence(session, transcripts, process, status))
        return Census(presences, complete=True, transcripts_of=self._transcripts_of)

    def close(self) -> None:
        pass

    def _transcripts_of(self, session: str, named: str | None, process: Process) -> tuple[str, ...]:
        # Through this home's own path, which may be a symlink: tmp/<project>/chats/<file>.
        path = self._site.path.joinpath(*Path(named or "").parts[-4:])
        return with_running_subagents(str(path), session) if is_transcript(str(path)) and path.is_file() else ()

    def _new_reader(self, path: Path) -> GeminiReader:
        folder = next(parent.parent for parent in path.parents if parent.name == "chats")
        reader = self._readers[str(path)] = GeminiReader(path, root_of(folder))
        return reader

    def _project(self, cwd: str) -> Project | None:
        if cwd in self._projects:
            return self._projects[cwd]
        slug = slugs(self._site.path).get(cwd) or hashed(cwd)
        folders = (self._site.path / "tmp").glob("*")
        folder = next((f for f in folders if f.name == slug or self._is_for(f, cwd)), None)
        return Project(folder) if folder else None

    def _is_for(self, folder: Path, cwd: str) -> bool:
        root = first_line(folder / ".project_root")
        return bool(root) and b"\0" not in root and os.path.realpath(os.fsdecode(root)) == cwd

    def _approval(self, transcripts: tuple[str, ...], process: Process, processes: Processes) -> Status | None:
        readers = filter(None, map(self._readers.get, transcripts))
        scheduled_at = max(filter(None, (reader.shell_scheduled_at() for reader in readers)), default=None)
        if scheduled_at is None or (process.started_at and scheduled_at < process.started_at - START_SLACK):
            self._childless_since.pop(process, None)
            return None
        now = datetime.now(UTC)
        # Older children are MCP servers and commands sent to the background.
        if any(c.started_at and c.started_at >= scheduled_at - START_SLACK for c in processes.children(process)):
            self._childless_since[process] = now
        since = max(scheduled_at, self._childless_since.get(process, scheduled_at))
        if now - since < _UNSTARTED_FOR:
            return None
        return Status(Activity.AWAITING_INPUT, since, Need.APPROVAL, covers_subagents=True, source="process")


def _is_gemini(program: str) -> bool:
    return os.path.basename(program) in ("gemini", "gemini.js") or "/gemini-cli/dist/" in program


def open_store(site: Site) -> Store:
    return GeminiStore(site)
