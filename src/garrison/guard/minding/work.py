"""The work store as a hook uses it: by an assignment's id, with no git and no long wait."""

from pathlib import Path

from garrison.handoff import artifacts, reports
from garrison.handoff.marker import MAX_MESSAGE_BYTES, MarkerCheck
from garrison.handoff.records import Site
from garrison.ledger.work import WorkStore

_TIMEOUT_S = 0.3
# For all that one job asks of a server, whether that refuses or hangs.
_BUDGET_S = 1.5
# A character takes up to four bytes.
_MAX_CHARS = MAX_MESSAGE_BYTES // 4


class Job(Site):
    """A stored assignment, in whichever repository it is: its agent may have been sent to another."""

    def __init__(self, store: WorkStore, common_dir: Path | str, id: str) -> None:
        self._store, self._key = store, common_dir
        with self.records() as records:
            self.assignment = records.assignments.get(id)
            self.report = records.report_of(self.assignment)

    def check(self, message: str) -> MarkerCheck:
        return reports.check_marker(self, self.assignment.id, message[-_MAX_CHARS:])

    def keep(self, message: str) -> str:
        """The id of a new artifact that holds the message."""
        id, text = self.assignment.id, message[:_MAX_CHARS].replace("\0", "\ufffd")
        return artifacts.put(self, text, f"Last message of {id}, with an invalid marker", None, id).id


def standing_job(id: str) -> Job | None:
    """None for an id that names nothing, and for an assignment that was cancelled or superseded."""
    store = WorkStore(timeout_s=_TIMEOUT_S, budget_s=_BUDGET_S)
    key = store.key_of("assignment", id)
    job = Job(store, key, id) if key else None
    return job if job and job.assignment.standing else None
