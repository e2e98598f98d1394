"""Tools for briefs and reports."""

import os
from pathlib import Path
from typing import Literal

from garrison.base.errors import UserError
from garrison.base.plumbing import find_repository
from garrison.handoff import render
from garrison.handoff.api import Assignment, Brief, Handoffs, Report
from garrison.mcp.tool import PagedTool, Tool


class Dispatch(Tool, frozen=True):
    """Open an assignment; give the worker the text returned. The task is one sentence. `supersedes` is an
    assignment id; `worktree` is another checkout of this repository to work in."""

    name = "handoff_brief"

    brief: Brief
    wave: str | None = None
    supersedes: str | None = None
    worktree: str | None = None

    def run(self, directory: Path) -> str:
        handoffs = Handoffs(_sibling(directory, self.worktree) if self.worktree else directory)
        return _dispatched(handoffs.brief(self.brief, wave=self.wave, supersedes=self.supersedes))


class Submit(Tool, frozen=True):
    """Store your one report. Returns the marker to end your last message with."""

    name = "handoff_submit"

    assignment: str
    report: Report

    def run(self, directory: Path) -> str:
        return render.submission_text(Handoffs(directory).submit(self.assignment, self.report))


class CheckMarker(Tool, frozen=True):
    """Check that a worker's last message ends with the real marker of its assignment: VALID or INVALID, and why."""

    name = "handoff_marker"
    read_only = True

    assignment: str
    message: str

    def run(self, directory: Path) -> str:
        check = Handoffs(directory).check_marker(self.assignment, self.message)
        return f"{'VALID' if check.valid else 'INVALID'}: {check.message}"


class Accept(PagedTool, frozen=True):
    """Check a report against the files as they are now. Returns its digest. Rely on it only if COMPLETE."""

    name = "handoff_accept"

    assignment: str

    def run(self, directory: Path) -> str:
        return self.page(render.digest_text(Handoffs(directory).accept(self.assignment)))


class Manage(Tool, frozen=True):
    """Show an assignment, correct it (dispatches it anew; text: the correction) or cancel it (text: why)."""

    name = "handoff_assignment"

    action: Literal["show", "correct", "cancel"]
    assignment: str
    text: str | None = None

    def run(self, directory: Path) -> str:
        handoffs = Handoffs(directory)
        match self.action:
            case "show":
                found = handoffs.assignment(self.assignment)
                return render.assignment_text(found, handoffs.reports(found.id))
            case "correct":
                return _dispatched(handoffs.correct(self.assignment, self.text))
            case "cancel":
                return f"{handoffs.cancel(self.assignment, self.text).id} is cancelled."


def _dispatched(assignment: Assignment) -> str:
    """Not paged: a brief has its own limit, and half of one is of no use."""
    remarks = " ".join([f"in wave {assignment.wave}, about {assignment.tokens:,} tokens.", *assignment.warnings])
    return f"{assignment.text}\n\n[For you, not the worker: {remarks}]"


def _sibling(directory: Path, worktree: str) -> Path:
    folder = directory / worktree
    ours = find_repository(directory)
    theirs = find_repository(folder) if os.path.isdir(folder) else None
    if not ours or not theirs or ours.common_dir != theirs.common_dir:
        raise UserError(f"{worktree} is not a worktree of this repository.", hint="`git worktree list` names them.")
    return folder


TOOLS: tuple[type[Tool], ...] = (Dispatch, Submit, CheckMarker, Accept, Manage)
