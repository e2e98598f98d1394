"""The record of a project's latest release, in the worktree's git folder."""

import hashlib
import json
import os
from pathlib import Path

import msgspec

from garrison.base.errors import UserError
from garrison.base.saving import replace_file, writing
from garrison.release.model import Release
from garrison.release.project import Project


def folder_of(project: Project) -> Path:
    return project.git_dir / "garrison/release" / hashlib.sha256(os.fsencode(project.scope)).hexdigest()[:12]


def notes_file(project: Project) -> Path:
    """Outside `dist`, which a build may empty."""
    return folder_of(project) / "notes.md"


def load(project: Project) -> Release | None:
    path = _record(project)
    try:
        return msgspec.convert(json.loads(path.read_bytes()), Release)
    except FileNotFoundError:
        return None
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UserError(
            f"{path}, the record of the last release, cannot be read.",
            hint="Upgrade Garrison if a newer one wrote it. Otherwise delete it, and look at `git status`.",
        ) from error


def save(project: Project, release: Release) -> None:
    with writing():
        # Unlike msgspec, `json` can hold a file name that is not UTF-8.
        replace_file(_record(project), json.dumps(msgspec.to_builtins(release)).encode())


def forget(project: Project) -> None:
    with writing():
        _record(project).unlink(missing_ok=True)


def _record(project: Project) -> Path:
    return folder_of(project) / "release.json"
