"""Tools for artifacts. They take text, never a path, so the server reads no file on an agent's behalf."""

from pathlib import Path

from garrison.handoff.api import Handoffs
from garrison.handoff.render import artifact_text
from garrison.mcp.tool import PagedTool, Tool, needed


class Put(Tool, frozen=True):
    """Store a long text, so that only its id has to travel."""

    name = "artifact_put"

    title: str
    text: str
    summary: str | None = None
    assignment: str | None = None

    def run(self, directory: Path) -> str:
        kept = Handoffs(directory).put_artifact(
            self.text, title=self.title, summary=self.summary, assignment=self.assignment
        )
        return artifact_text(kept)


class Show(PagedTool, frozen=True):
    """An artifact's summary, or with `full` its text. Without `id`, the summaries of all, or of an assignment's."""

    name = "artifact_show"
    read_only = True

    id: str | None = None
    full: bool = False
    assignment: str | None = None

    def run(self, directory: Path) -> str:
        handoffs = Handoffs(directory)
        if self.full:
            artifact = handoffs.artifact(needed(self.id, "id", "full"))
            return self.page(handoffs.read_artifact(artifact.id, limit=artifact.chars).text)
        found = [handoffs.artifact(self.id)] if self.id else handoffs.artifacts(assignment=self.assignment)
        return self.page("\n".join(map(artifact_text, found)) or "No artifacts.")


TOOLS: tuple[type[Tool], ...] = (Put, Show)
