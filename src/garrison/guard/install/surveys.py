"""What is installed, for `doctor`. It only reads."""

import os
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.guard.install.changes import Draft
from garrison.guard.install.receipts import portable
from garrison.guard.install.scopes import Scope, is_found, setup_of
from garrison.vendors import IDS
from garrison.vendors.setting import LAUNCHER, Entry, File, Part, Rival, program_of
from garrison.vendors.shelling import shell_of


class State(StrEnum):
    ABSENT = "absent"
    CURRENT = "current"
    # All there, but `install` would now write some of it differently.
    OUTDATED = "outdated"
    # Some of it is missing.
    BROKEN = "broken"


class Installed(NamedTuple):
    state: State
    # Each names a file, and the setting in it if there is one.
    missing: tuple[str, ...] = ()
    outdated: tuple[str, ...] = ()


class Survey(NamedTuple):
    vendor: str
    title: str
    # None for the user's own settings.
    project: Path | None
    # Whether the vendor's folder or program is on this machine.
    found: bool
    launcher: Path
    # `hooks`, `distill`, `handoff` and, if it is there, `quota`. Where a hook distills, that part is as the hooks are.
    parts: Mapping[Part, Installed]
    # Whether the user has trusted the hooks. None if the vendor does not ask, or there are none.
    trusted: bool | None = None
    # Others' hooks around tool calls, and a prefix or BASH_ENV of the user's.
    rivals: tuple[Rival, ...] = ()
    # Why `install` leaves distilling out unless it is asked for.
    opt_in: str | None = None
    # A file cannot be read or parsed, so nothing else is known.
    problem: str | None = None


def survey(
    vendor_ids: Iterable[str] = IDS, *, home: Path, environ: Mapping[str, str], project: Path | None = None
) -> list[Survey]:
    """For each vendor its user scope and then, if a project is given, that one."""
    places = (None, real(project)) if project and real(project) != real(home) else (None,)
    return [_survey(vendor, home, environ, place) for vendor in vendor_ids for place in places]


def _survey(vendor: str, home: Path, environ: Mapping[str, str], project: Path | None) -> Survey:
    setup, absent = setup_of(vendor), dict.fromkeys((Part.HOOKS, Part.DISTILL, Part.HANDOFF), Installed(State.ABSENT))
    launcher = setup.folder(home, environ) / LAUNCHER
    found = Survey(vendor, setup.title, project, is_found(vendor, home, environ), launcher, absent)
    try:
        scope = Scope(vendor, home, environ, project, Draft())
        needs = scope.needs()
        parts = absent | {part: _judge(scope, part, needs) for part in scope.parts(needs)}
        if shell_of(vendor).by_hook:
            parts[Part.DISTILL] = parts[Part.HOOKS]
        return found._replace(
            parts=parts,
            trusted=None if parts[Part.HOOKS].state is State.ABSENT else scope.setup.trusted(scope.target),
            rivals=tuple(_rivals(scope)),
            opt_in=scope.why_opt_in(needs, Part.DISTILL),
        )
    except UserError as error:
        return found._replace(problem=error.message)


def _judge(scope: Scope, part: Part, needs: list[Entry | File]) -> Installed:
    missing, outdated = [], []
    for need in (scope.launcher, *(need for need in needs if need.part is part)):
        if isinstance(need, File):
            name, data = portable(need.path, scope.target.home), scope.content(need)
            there = data is not None and (not need.executable or os.access(need.path, os.X_OK))
            current = data == os.fsencode(need.text) or scope.is_theirs(need)
        else:
            name = f"{portable(need.document.path, scope.target.home)}: {'.'.join(need.keys) or need.mark}"
            editor = scope.editor(need.document)
            there = bool(editor.find(need)) or editor.is_taken(need)
            current = editor.is_current(need) or editor.is_taken(need)
        if not there:
            missing.append(name)
        elif not current:
            outdated.append(name)
    state = State.BROKEN if missing else State.OUTDATED if outdated else State.CURRENT
    return Installed(state, tuple(missing), tuple(outdated))


def _rivals(scope: Scope) -> Iterator[Rival]:
    """Those in this scope's own files."""
    target, shim = scope.target, shell_of(scope.target.vendor).shim
    rivals = list(scope.setup.rivals(target))
    if shim:
        theirs = {document.path: scope.displaced(document, shim) for document in scope.setup.shim_settings(target)}
        rivals += [Rival(path, shim.setting[-1], program_of(value)) for path, value in theirs.items() if value]
    return (rival for rival in rivals if not (target.project and rival.path.is_relative_to(target.folder)))
