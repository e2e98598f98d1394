"""Place sessions and their edits: in which worktree, on which branch, with which handoff goal."""

import time
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from garrison.base.config import REPOSITORY_FILE, Settings, with_repository
from garrison.base.errors import UserError
from garrison.base.git import Checkout, find_checkout, real
from garrison.base.text import encodable
from garrison.sensors.health import reading
from garrison.world import observations as o

REFRESH_S = 3.0
_NAME = "settings"


class WorktreeSensor:
    """Sits behind the transcript sensors, and adds what only the file system knows to their facts."""

    def __init__(self, settings: Settings, vendor_homes: Collection[Path], *, live: bool) -> None:
        self._settings, self._live = settings, live
        self._vendor_homes = [real(home) for home in vendor_homes]
        self._folders: dict[str, Path] = {}
        self._located: dict[str, o.Located] = {}
        self._checkouts: dict[Path, Checkout | None] = {}
        self._problems: dict[Path, str] = {}
        self._had_problems = False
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
                self._located.pop(observation.session, None)
                yield from self._locate(observation.session, observation.at)
            case o.Forgotten():
                self._folders.pop(observation.session, None)
                self._located.pop(observation.session, None)
                yield observation
            case _:
                yield observation

    def poll(self, now: datetime) -> Iterator[o.Observation]:
        """Branches are switched and settings edited while sessions run."""
        if self._live and time.monotonic() >= self._next_refresh:
            self._next_refresh = time.monotonic() + REFRESH_S
            self._checkouts, self._problems = {}, {}
            for session in self._folders:
                yield from self._locate(session, now)
        if self._problems or self._had_problems:
            self._had_problems = bool(self._problems)
            yield reading(_NAME, REPOSITORY_FILE, now, self._problems.values())

    def _checkout(self, folder: Path) -> Checkout | None:
        if folder not in self._checkouts:
            self._checkouts[folder] = find_checkout(folder)
        return self._checkouts[folder]

    def _locate(self, session: str, at: datetime) -> Iterator[o.Located]:
        checkout = self._checkout(self._folders[session])
        root = checkout.root if checkout else self._folders[session]
        # Today's HEAD says nothing about the moment that is being replayed.
        branch = checkout.branch() if checkout and self._live else None
        repository = encodable(str(checkout.repository())) if checkout else None
        located = o.Located(
            session, at, encodable(str(root)), repository, branch and encodable(branch), self._goal(root)
        )
        if (before := self._located.get(session)) is None or replace(before, at=at) != located:
            self._located[session] = located
            yield located

    def _goal(self, worktree: Path) -> int:
        try:
            return with_repository(self._settings, worktree).handoff_goal_tokens
        except UserError as error:
            self._problems[worktree] = str(error)
            return self._settings.handoff_goal_tokens

    def _placed(self, edit: o.FileEdited) -> o.FileEdited:
        file = real(edit.path)
        worktree = self._worktree_of(file, self._folders.get(edit.session))
        return replace(edit, real_path=encodable(str(file)), worktree=encodable(str(worktree)) if worktree else None)

    def _worktree_of(self, file: Path, cwd: Path | None) -> Path | None:
        """Outside git, a session's own folder serves as its worktree; a scratch file elsewhere has none."""
        checkout = self._checkout(file.parent)
        root = checkout.root if checkout else cwd if cwd and file.is_relative_to(cwd) else None
        # Plans and memories in an agent's home are nobody's project, even if the user's home is a repository.
        if root and any(file.is_relative_to(home) and not root.is_relative_to(home) for home in self._vendor_homes):
            return None
        return root
