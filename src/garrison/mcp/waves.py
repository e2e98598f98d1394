"""Tools for waves. None takes a person's name: over MCP, only a new constraint reopens a stopped wave."""

from pathlib import Path
from typing import Literal

from garrison.handoff import render
from garrison.handoff.api import Handoffs
from garrison.mcp.tool import PagedTool, Tool, needed


class Show(PagedTool, frozen=True):
    """One wave or all open ones: assignments, signals and the next step. Enough to go on after a cleared context."""

    name = "wave_status"
    read_only = True

    wave: str | None = None

    def run(self, directory: Path) -> str:
        found = Handoffs(directory).wave_status(self.wave)
        return self.page("\n\n".join(map(render.wave_text, found)) or "No wave is open.")


class Merge(PagedTool, frozen=True):
    """Accept all reports of a wave, and close it. Refused until all are in."""

    name = "wave_merge"

    wave: str

    def run(self, directory: Path) -> str:
        return self.page(render.merge_text(Handoffs(directory).merge_wave(self.wave)))


class Open(Tool, frozen=True):
    """Open a wave (text: its goal), or reopen a stopped one (text: a constraint that it did not have)."""

    name = "wave_open"

    wave: str
    action: Literal["open", "reopen"] = "open"
    text: str | None = None
    supersedes: str | None = None

    def run(self, directory: Path) -> str:
        handoffs = Handoffs(directory)
        if self.action == "reopen":
            wave = handoffs.reopen_wave(self.wave, constraint=needed(self.text, "text", self.action))
        else:
            wave = handoffs.open_wave(self.wave, goal=self.text, supersedes=self.supersedes)
        return f"Wave {wave.id} takes briefs."


TOOLS: tuple[type[Tool], ...] = (Show, Merge, Open)
