"""The Python API for handoffs. `garrison.handoff` offers the same names.

    handoffs = Handoffs("path/to/repository")
    assignment = handoffs.brief(Brief(agent="scout", task="...", scope=("src",), output_format="..."))
    marker = handoffs.submit(assignment.id, Report(status="complete", summary="...")).marker
    digest = handoffs.accept(assignment.id)

Values are frozen msgspec structs. Bad input raises `UserError` and changes nothing; a check that fails is a result,
not an exception. Each call that writes is one transaction, so any number of threads and processes may call at once.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import IO, Any

from garrison.base.errors import UserError
from garrison.handoff import accept, artifacts, assignments, receipts, reports, waves
from garrison.handoff.artifacts import PAGE_CHARS, Page
from garrison.handoff.claims import Conflict, Side
from garrison.handoff.digest import Digest, Discarded
from garrison.handoff.marker import Fault, Marker, MarkerCheck
from garrison.handoff.model import (
    Artifact,
    Assignment,
    Brief,
    Finding,
    Location,
    Receipt,
    Report,
    Sketch,
    State,
    StatedTest,
    Status,
    Submission,
    Wave,
    WaveSignal,
)
from garrison.handoff.reading import checked, parse_brief, parse_report
from garrison.handoff.receipts import Gate
from garrison.handoff.records import Site
from garrison.handoff.render import digest_text
from garrison.handoff.waves import Member, Merge, WaveStatus

__all__ = [
    "Artifact",
    "Assignment",
    "Brief",
    "Conflict",
    "Digest",
    "Discarded",
    "Fault",
    "Finding",
    "Gate",
    "Handoffs",
    "Location",
    "Marker",
    "MarkerCheck",
    "Member",
    "Merge",
    "Page",
    "Receipt",
    "Report",
    "Side",
    "Sketch",
    "State",
    "StatedTest",
    "Status",
    "Submission",
    "UserError",
    "Wave",
    "WaveSignal",
    "WaveStatus",
    "digest_text",
    "parse_brief",
    "parse_report",
]


class Handoffs:
    """The handoffs of the git repository that holds `directory`. It keeps nothing open, and needs no closing."""

    def __init__(self, directory: str | PathLike[str] = ".") -> None:
        self._site = Site(Path(directory))

    def brief(
        self, brief: Brief | Mapping[str, Any], *, wave: str | None = None, supersedes: str | None = None
    ) -> Assignment:
        """Open an assignment, whose `text` is for the agent. A wave is made when it is first named."""
        return assignments.dispatch(self._site, checked(brief, Brief, "The brief"), wave, supersedes)

    def correct(self, assignment: str, correction: str | None = None, *, wave: str | None = None) -> Assignment:
        """Supersede an assignment by its own brief, with a new snapshot, what has changed, and `correction`."""
        return assignments.correct(self._site, assignment, correction, wave)

    def cancel(self, assignment: str, reason: str | None = None) -> Assignment:
        """Withdraw an assignment. Its report, early or late, is kept as history. No process is stopped."""
        return assignments.cancel(self._site, assignment, reason)

    def assignment(self, assignment: str) -> Assignment:
        """An assignment as it stands."""
        with self._site.records() as records:
            return records.assignments.get(assignment)

    def reports(self, assignment: str) -> list[Submission]:
        """Every report that was sent for an assignment, oldest first, unchecked."""
        with self._site.records() as records:
            return records.reports.oldest(records.assignments.get(assignment).id)

    def submit(self, assignment: str, report: Report | Mapping[str, Any]) -> Submission:
        """Store an assignment's one report. A different second one is kept as history, and raises `UserError`."""
        return reports.submit(self._site, assignment, checked(report, Report, "The report"))

    def check_marker(self, assignment: str, message: str) -> MarkerCheck:
        """Whether an agent's last message ends with the real marker of this assignment."""
        return reports.check_marker(self._site, assignment, message)

    def accept(self, assignment: str) -> Digest:
        """Check an assignment's report against its worktree as it is now. Act on it if `status` is COMPLETE."""
        return accept.accept(self._site, assignment)

    def open_wave(self, name: str | None = None, *, goal: str | None = None, supersedes: str | None = None) -> Wave:
        """Start a wave. With `supersedes`, all assignments of that earlier wave are superseded."""
        return waves.open_wave(self._site, name, goal, supersedes)

    def wave_status(self, wave: str | None = None, *, closed: bool = False) -> list[WaveStatus]:
        """The wave named, or every open one, newest first; with `closed`, merged and superseded ones too."""
        return waves.statuses(self._site, wave, closed)

    def wave_signals(self, wave: str | None = None) -> tuple[WaveSignal, ...]:
        """The signals that are open in a wave; by default, in the only open wave."""
        return waves.signals(self._site, wave)

    def merge_wave(self, wave: str | None = None) -> Merge:
        """Accept every report of a wave, and close it if all are in and can be trusted. Look at `merged`."""
        return waves.merge(self._site, wave)

    def reopen_wave(self, wave: str, *, constraint: str | None = None, person: str | None = None) -> Wave:
        """Lift a stop by a new `constraint`, which later briefs carry. Pass `person` only on a person's own word."""
        return waves.reopen(self._site, wave, constraint, person)

    def put_artifact(
        self, text: str, *, title: str, summary: str | None = None, assignment: str | None = None
    ) -> Artifact:
        """Store a text, so that only its id has to travel."""
        return artifacts.put(self._site, text, title, summary, assignment)

    def artifact(self, artifact: str) -> Artifact:
        """An artifact's summary view."""
        with self._site.records() as records:
            return records.artifacts.get(artifact)

    def read_artifact(self, artifact: str, *, offset: int = 0, limit: int = PAGE_CHARS) -> Page:
        """Up to `limit` characters of an artifact."""
        return artifacts.read(self._site, artifact, offset, limit)

    def artifacts(self, *, assignment: str | None = None, limit: int | None = None, offset: int = 0) -> list[Artifact]:
        """Summary views, newest first."""
        return artifacts.listed(self._site, assignment, limit, offset)

    def export_artifacts(self, *, assignment: str | None = None) -> Iterator[dict[str, Any]]:
        """Each artifact's summary view and `text`, oldest first, ready for `json.dumps`."""
        return artifacts.export(self._site, assignment)

    def run_gate(
        self,
        command: Sequence[str],
        *,
        live_log: Path | None = None,
        stdout: IO[Any] | None = None,
        on_note: Callable[[str], None] = lambda note: None,
    ) -> Receipt:
        """Run a command and record its receipt, which is live if `live_log` was written to during the run.

        If a shared ledger has gone away by then, it tells `on_note` and waits a minute for it.
        """
        return receipts.run(self._site, command, live_log, stdout, on_note)

    def check_gate(self, command: Sequence[str] = (), *, live: bool = False) -> Gate:
        """Whether a passing receipt, of `command` if one is given, matches the tree as it is now."""
        return receipts.check(self._site, command, live=live)
