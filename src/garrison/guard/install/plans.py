"""What installing or uninstalling would change. Planning only reads."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from garrison.base.errors import UserError
from garrison.base.git import real
from garrison.guard.install.changes import Change, Draft, apply
from garrison.guard.install.scopes import Scope
from garrison.vendors.setting import Part


class Note(NamedTuple):
    vendor: str
    text: str


class Plan(NamedTuple):
    changes: list[Change]
    notes: list[Note]
    # What the user must do once the changes are made.
    steps: list[Note]
    # To be removed if they are left empty.
    folders: list[Path]

    def apply(self, backups: Path | None = None) -> Path | None:
        """All or nothing. The user's files are first copied to a new folder in `backups`, which is returned."""
        return apply(self.changes, self.folders, backups)


def plan_install(
    vendor_ids: Iterable[str],
    *,
    home: Path,
    environ: Mapping[str, str],
    project: Path | None = None,
    extras: Iterable[str] = (),
) -> Plan:
    """`extras` are `handoff`, `distill` and `quota`. Those installed already are kept, and brought up to date."""
    draft, plan, parts = Draft(), Plan([], [], [], []), [Part(extra) for extra in extras]
    for vendor in vendor_ids:
        scope, before = Scope(vendor, home, environ, _checked(project, home), draft), draft.changes()
        scope.install(parts)
        plan.notes.extend(Note(vendor, note) for note in scope.notes)
        if draft.changes() != before or scope.setup.trusted(scope.target) is False:
            plan.steps.extend(Note(vendor, step) for step in scope.setup.advice(scope.target))
    return plan._replace(changes=draft.changes())


def plan_uninstall(
    vendor_ids: Iterable[str], *, home: Path, environ: Mapping[str, str], project: Path | None = None
) -> Plan:
    """From one project, or else from the user's settings and from every project."""
    draft, plan = Draft(), Plan([], [], [], [])
    for vendor in vendor_ids:
        everywhere = [] if project else Scope(vendor, home, environ, None, draft).projects()
        for place in (*everywhere, _checked(project, home)):
            scope = Scope(vendor, home, environ, place, draft)
            plan.folders.extend(scope.uninstall())
            plan.notes.extend(Note(vendor, note) for note in scope.notes)
    return plan._replace(changes=draft.changes())


def install(
    vendor_ids: Iterable[str],
    *,
    home: Path,
    environ: Mapping[str, str],
    project: Path | None = None,
    extras: Iterable[str] = (),
) -> Plan:
    """Plan and apply, with no question and no backup: for a scratch home."""
    plan = plan_install(vendor_ids, home=home, environ=environ, project=project, extras=extras)
    plan.apply()
    return plan


def uninstall(
    vendor_ids: Iterable[str], *, home: Path, environ: Mapping[str, str], project: Path | None = None
) -> Plan:
    plan = plan_uninstall(vendor_ids, home=home, environ=environ, project=project)
    plan.apply()
    return plan


def _checked(project: Path | None, home: Path) -> Path | None:
    if project and real(project) == real(home):
        raise UserError(f"{project} is your home.", hint="Leave out --project and -d.")
    return project and real(project)
