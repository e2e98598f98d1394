"""Place sessions and their edits: in which worktree, on which branch, with which handoff goal."""

import time
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from garrison.base.config import REPOSITORY_FILE, Settings, with_repository
from garrison.base.errors import UserError
from garrison.base.files import stamp
from garrison.base.git import Checkout, find_checkout, real
from garrison.base.text import encodable
from garrison.sensors.health import reading
from garrison.world import observations as o

REFRESH_S = 3.0
_NAME = "settings"


class _Place:
    """What a session's folder belongs to, until one of the files that say so changes."""

    def __init__(self, folder: Path, settings: Settings, *, live: bool) -> None:
        checkout = find_checkout(folder)
        root = checkout.root if checkout else folder
        head = (checkout.git_dir if checkout else root / ".git") / "HEAD"
        self._stamps = {path: stamp(path) for path in (str(head), str(root / REPOSITORY_FILE))}
        self.worktree = encodable(str(root))
        self.repository = encodable(str(checkout.repository())) if checkout else None
        # Today's HEAD says nothing about a moment that is being replayed.
        branch = checkout.branch() if checkout and live else None
        self.branch = branch and encodable(branch)
        self.problem: str | None = None
        try:
            settings = with_repository(settings, root)
        except UserError as error:
            self.problem = str(error)
        self.goal_tokens = settings.handoff_goal_tokens

    def is_current(self) -> bool:
        return all(stamp(path) == seen for path, seen in self._stamps.items())


class WorktreeSensor:
    """Sits behind the transcript sensors, and adds what only the file system knows to their facts."""

    def __init__(self, settings: Settings, vendor_homes: Collection[Path], *, live: bool) -> None:
        self._settings, self._live = settings, live
        self._vendor_homes = [real(home) for home in vendor_homes]
        self._folders: dict[str, Path] = {}
        self._places: dict[Path, _Place] = {}
        self._reported: dict[str, _Place] = {}
        self._checkouts: dict[Path, Checkout | None] = {}
        self._repositories: dict[Checkout, str] = {}
        self._problems: set[str] = set()
        self._next_refresh = time.monotonic() + REFRESH_S

    def enrich(self, observation: o.Observation) -> Iterator[o.Observation]:
        match observation:
            case o.FileEdited():
                yield self._placed(observation)
            case o.HandoffRead():
                yield replace(observation, path=encodable(str(real(observation.path))))
            case o.ModelUsed() if window := self._settings.windows.get(observation.model):
                yield replace(observation, assumed_window=window)
            case o.SessionOpened(cwd=str(cwd)) | o.DirectoryChanged(cwd=cwd):
                yield observation
                self._folders[observation.session] = real(cwd)
                yield self._locate(observation.session, observation.at)
            case o.FolderVisited():
                yield observation
                if checkout := self._checkout(real(observation.folder)):
                    self._folders[observation.session] = checkout.root
                    yield self._locate(observation.session, observation.at)
            case o.Forgotten():
                self._folders.pop(observation.session, None)
                self._reported.pop(observation.session, None)
                yield observation
            case _:
                yield observation

    def poll(self, now: datetime) -> Iterator[o.Observation]:
        """Branches are switched and settings edited while sessions run."""
        if self._live and time.monotonic() >= self._next_refresh:
            self._next_refresh = time.monotonic() + REFRESH_S
            self._checkouts, self._repositories = {}, {}
            self._places = {f: p for f, p in self._places.items() if f in self._folders.values() and p.is_current()}
            for session, folder in self._folders.items():
                if self._places.get(folder) is not self._reported[session]:
                    yield self._locate(session, now)
        problems = {place.problem for place in self._places.values() if place.problem}
        if problems != self._problems:
            self._problems = problems
            yield reading(_NAME, REPOSITORY_FILE, now, problems)

    def _checkout(self, folder: Path) -> Checkout | None:
        if folder not in self._checkouts:
            self._checkouts[folder] = find_checkout(folder)
        return self._checkouts[folder]

    def _locate(self, session: str, at: datetime) -> o.Located:
        folder = self._folders[session]
        if folder not in self._places:
            self._places[folder] = _Place(folder, self._settings, live=self._live)
        place = self._reported[session] = self._places[folder]
        return o.Located(session, at, place.worktree, place.repository, place.branch, place.goal_tokens)

    def _placed(self, edit: o.FileEdited) -> o.FileEdited:
        file = real(edit.path)
        worktree = self._worktree_of(file, self._folders.get(edit.session))
        return replace(
            edit,
            real_path=encodable(str(file)),
            worktree=encodable(str(worktree)) if worktree else None,
            repository=self.repository(file.parent) if worktree else None,
        )

    def repository(self, folder: Path) -> str | None:
        checkout = self._checkout(folder)
        if checkout is None:
            return None
        if checkout not in self._repositories:
            self._repositories[checkout] = encodable(str(checkout.repository()))
        return self._repositories[checkout]

    def _worktree_of(self, file: Path, cwd: Path | None) -> Path | None:
        """Outside git, a session's own folder serves as its worktree; a scratch file elsewhere has none."""
        checkout = self._checkout(file.parent)
        root = checkout.root if checkout else cwd if cwd and _is_in(file, cwd) else None
        # Plans and memories in an agent's home are nobody's project, even if the user's home is a repository.
        if root and any(_is_in(file, home) and not _is_in(root, home) for home in self._vendor_homes):
            return None
        return root


def _is_in(path: Path, folder: Path) -> bool:
    """As `is_relative_to`, which takes a tenth of a first poll by raising for every path that is not."""
    return path.parts[: len(folder.parts)] == folder.parts
