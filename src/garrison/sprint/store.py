"""Where a sprint is kept: its record in the work store, and a folder for what only its own machine needs.

The folder holds the workers' output, requests to cancel, and a lock that the supervisor holds. The kernel drops that
lock with its owner, so it is the one test of whether a sprint still runs. Of another clone's sprint, only the record
is known: it is shown as it was saved, and never touched.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from garrison.base.errors import UserError
from garrison.base.paths import private_file, state_dir
from garrison.base.saving import try_lock, writing
from garrison.handoff.records import Site
from garrison.sprint.model import Sprint, SprintState

_TABLE = "sprint"
# Whoever only looks at the lock holds it for a moment.
_LOCK_PATIENCE_S = 1


def folder_of(id: str) -> Path:
    return state_dir() / "sprints" / id


def save(site: Site, sprint: Sprint) -> None:
    body = msgspec.json.encode(sprint).decode()

    def keep() -> None:
        with site.records(write=True) as records:
            if records.rows.get(_TABLE, sprint.id) is None:
                records.rows.add(_TABLE, sprint.id, body)
            else:
                records.rows.replace(_TABLE, sprint.id, body)

    site.patience.retrying(keep)


def load(site: Site, id: str) -> Sprint:
    """As it was last saved."""
    with site.records() as records:
        if (body := records.rows.get(_TABLE, id)) is None:
            raise UserError(
                f"This repository has no sprint {id[:100]!r}.", hint="`garrison sprint status` lists those that it has."
            )
        return msgspec.json.decode(body, type=Sprint)


def is_ours(site: Site, sprint: Sprint) -> bool:
    return not site.is_elsewhere(sprint.clone, folder_of(sprint.id))


def refuse_if_elsewhere(site: Site, sprint: Sprint) -> None:
    if not is_ours(site, sprint):
        raise UserError(
            f"{sprint.id} belongs to another clone ({sprint.clone or sprint.checkout}), with its processes and files.",
            hint=f"Run this there. `garrison sprint report {sprint.id}` works anywhere.",
        )


def current(site: Site, id: str) -> Sprint:
    """As it is: one that was saved as running and has no supervisor is interrupted."""
    sprint = load(site, id)
    if sprint.state is SprintState.RUNNING and is_ours(site, sprint) and not is_supervised(id):
        # It may have ended well since the first look.
        sprint = load(site, id)
        if sprint.state is SprintState.RUNNING:
            sprint.state, sprint.reason = SprintState.INTERRUPTED, "Its supervisor is gone."
    return sprint


def named(site: Site, id: str | None) -> Sprint:
    """With no id, the latest of this clone, or else of any."""
    if id:
        return current(site, id)
    if not (latest := newest(site, None if site.is_shared else 1)):
        raise UserError("This repository has had no sprint.", hint="`garrison sprint run` starts one.")
    return next((each for each in latest if is_ours(site, each)), latest[0])


def newest(site: Site, limit: int | None = None) -> list[Sprint]:
    with site.records() as records:
        sprints = [msgspec.json.decode(body, type=Sprint) for body in records.rows.newest(_TABLE, limit=limit)]
    return [current(site, each.id) if each.state is SprintState.RUNNING else each for each in sprints]


@contextmanager
def supervising(id: str) -> Iterator[None]:
    """Be the sprint's only supervisor."""
    with writing():
        folder_of(id).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = private_file(folder_of(id) / "lock").open("rb")
    with lock:
        deadline = time.monotonic() + _LOCK_PATIENCE_S
        while not try_lock(lock.fileno(), fcntl.LOCK_EX):
            if time.monotonic() > deadline:
                raise UserError(f"{id} is running.", hint=f"Wait for it, or run `garrison sprint cancel {id}`.")
            time.sleep(0.02)
        try:
            yield
        finally:
            for request in folder_of(id).glob("cancel-*"):
                request.unlink(missing_ok=True)


def is_supervised(id: str) -> bool:
    try:
        with (folder_of(id) / "lock").open("rb") as lock:
            return not try_lock(lock.fileno(), fcntl.LOCK_SH)
    except OSError:
        return False


def cancel_request(id: str, target: str) -> Path:
    """While this file exists, the supervisor is asked to stop the assignment, or the sprint, that `target` names."""
    return folder_of(id) / f"cancel-{os.path.basename(target)}"
