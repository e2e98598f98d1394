"""One vendor's health, from its files and the ledger."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from pathlib import Path
from shlex import quote

from garrison.base.config import Settings
from garrison.base.errors import UserError
from garrison.guard import install
from garrison.guard.doctor import launchers
from garrison.guard.doctor.limits import limits
from garrison.guard.doctor.model import Competitor, Finding, Guard, GuardReport, QuotaReport, State, VendorReport
from garrison.guard.doctor.quota import quota_report
from garrison.guard.doctor.stores import Ledger
from garrison.guard.install.changes import Draft
from garrison.guard.install.receipts import located
from garrison.guard.install.scopes import Scope, setup_of
from garrison.handoff.wording import some
from garrison.ledger.events import Firing
from garrison.vendors.setting import Part
from garrison.vendors.shelling import shell_of
from garrison.vendors.switching import switched_off

_NAMED = 2
_DEAD, _SWITCHED_OFF = "the launcher is dead", "the hooks are switched off"
_CONFIGURED = (Guard.LEASES, Guard.DISTILL, Guard.CONTEXT)


class Examination:
    """`settings` is None if the user's are wrong."""

    def __init__(
        self,
        vendor: str,
        home: Path,
        environ: Mapping[str, str],
        project: Path | None,
        settings: Settings | None,
        ledger: Ledger,
    ) -> None:
        self.problems: list[Finding] = []
        self.warnings: list[Finding] = []
        self._vendor, self._home, self._environ, self._settings, self._ledger = vendor, home, environ, settings, ledger
        self._limits = limits(vendor, environ)
        self._surveys: list[install.Survey] = []
        self._installed: list[install.Survey] = []
        # The guards that a problem stops, each with the first reason.
        self._stopped: dict[Guard, tuple[State, str | None]] = {}
        self._quota: QuotaReport | None = None
        try:
            self._examine(project)
        except UserError as error:
            self._fail(error.message, "Fix that file.", "its settings cannot be read")

    def report(self) -> VendorReport:
        installed = bool(self._installed or self.problems)
        seen = [firing.ran_at for (vendor, _), firing in self._ledger.firings.items() if vendor == self._vendor]
        rivals = (rival for survey in self._surveys for rival in survey.rivals)
        return VendorReport(
            self._vendor,
            setup_of(self._vendor).title,
            install.is_found(self._vendor, self._home, self._environ),
            installed,
            tuple(self._guard(guard, installed=installed) for guard in Guard),
            tuple("project" if survey.project else "user" for survey in self._installed),
            self._installed[0].trusted if self._installed else None,
            _moment(max(seen, default=None)),
            tuple(dict.fromkeys(Competitor(str(rival.path), rival.event, rival.program) for rival in rivals)),
            quota=self._quota,
        )

    def _examine(self, project: Path | None) -> None:
        self._surveys = install.survey([self._vendor], home=self._home, environ=self._environ, project=project)
        self._installed = list(filter(self._is_installed, self._surveys))
        if self._installed:
            self._check_launcher(self._installed[0])
        for survey in self._surveys:
            if survey.problem:
                self._note_unreadable(survey)
            else:
                self._check_parts(survey)
        if not self._installed:
            return
        if not any(survey.problem for survey in self._surveys):
            for document, keys in switched_off(self._scope(self._surveys[-1]).target):
                cause = f"{'.'.join(keys)} in {document.path} switches the hooks off."
                self._fail(cause, "Remove that setting.", _SWITCHED_OFF)
            self._check_quota()
        # Where both scopes have hooks, the user's are those that run.
        if (first := self._installed[0]).trusted is False:
            scope = self._scope(first)
            advice = " ".join(scope.setup.advice(scope.target))
            self._fail("The hooks have not been trusted, so they do not run.", advice, None, state=State.UNTRUSTED)
        if self._ledger.problem:
            self._stop(self._hooked(), State.BROKEN, "the ledger cannot be used")
        if self._settings is None:
            self._stop(_CONFIGURED, State.BROKEN, "a setting is wrong")

    def _is_installed(self, survey: install.Survey) -> bool:
        if survey.problem:
            return bool(self._scope(survey).receipt.parts)
        return any(part.state is not install.State.ABSENT for part in survey.parts.values())

    def _note_unreadable(self, survey: install.Survey) -> None:
        cause, fix = survey.problem or "", "Fix that file, then run `garrison doctor` again."
        if any(cause == finding.cause for finding in (*self.problems, *self.warnings)):
            return
        if survey in self._installed:
            self._fail(cause, fix, "its settings cannot be read")
        else:
            self.warnings.append(Finding(self._vendor, cause, fix))

    def _check_launcher(self, survey: install.Survey) -> None:
        if reason := launchers.why_dead(survey.launcher):
            cause = f"The launcher, {survey.launcher}, {reason}."
            self._fail(cause, f"Run `{self._reinstall(survey)}`.", _DEAD, guards=tuple(Guard))
        elif folder := launchers.other_state(survey.launcher):
            cause = f"The hooks keep their ledger and settings in {folder}, which is not where this command looks."
            fix = f"Set GARRISON_HOME to that folder, or run `{self._reinstall(survey)}` to move them here."
            self.warnings.append(Finding(self._vendor, cause, fix))

    def _check_quota(self) -> None:
        user, nearest = self._surveys[0], self._scope(self._surveys[-1])
        stopped_by = self._stopped.get(Guard.TELEMETRY, (None, None))[1]
        # These stop the recorder as they stop the hooks.
        obstacle = stopped_by if stopped_by in (_DEAD, _SWITCHED_OFF) else None
        self._quota = quota_report(self._scope(user), user.parts.get(Part.QUOTA), obstacle)
        if self._quota and self._quota.state is State.ON:
            for document, keys in nearest.setup.hides_quota(nearest.target):
                cause = f"{keys[0]} in {document.path} replaces yours, so sessions here record no quota."
                self.warnings.append(Finding(self._vendor, cause, "Remove that setting if you want them to."))

    def _check_parts(self, survey: install.Survey) -> None:
        stops = {Part.HOOKS: self._hooked(), Part.DISTILL: [Guard.DISTILL]}
        fix, told = f"Run `{self._reinstall(survey)}`.", set()
        if survey in self._installed and survey.parts[Part.HOOKS].state is install.State.ABSENT:
            self._fail("Its hooks are missing.", fix, "the hooks are missing")
        for part, installed in survey.parts.items():
            # A missing launcher is a problem of its own.
            if missing := [name for name in installed.missing if not self._is_launcher(name, survey)]:
                self._stop(stops.get(part, ()), State.BROKEN, "a part is missing")
                if missing := [name for name in missing if name not in told]:
                    self.problems.append(Finding(self._vendor, f"Missing: {some(missing, _NAMED)}.", fix))
                told.update(missing)
        outdated = list(dict.fromkeys(name for part in survey.parts.values() for name in part.outdated))
        if outdated and not self.problems and not self.warnings:
            cause = f"Not as this Garrison would install it: {some(outdated, _NAMED)}."
            self.warnings.append(Finding(self._vendor, cause, fix))

    def _guard(self, guard: Guard, *, installed: bool) -> GuardReport:
        state, detail = self._state(guard, installed=installed)
        ran_at, acted_at = self._ledger.firings.get((self._vendor, guard), Firing(0, None))
        return GuardReport(guard, state, detail, _moment(ran_at), _moment(acted_at))

    def _state(self, guard: Guard, *, installed: bool) -> tuple[State, str | None]:
        distilling = [survey.parts[Part.DISTILL].state for survey in self._installed]
        if guard in self._limits:
            taught = guard is Guard.DISTILL and {install.State.CURRENT, install.State.OUTDATED}.intersection(distilling)
            return State.NOT_POSSIBLE, self._limits[guard] + (" A skill teaches `garrison exec`." if taught else "")
        if not installed:
            return State.NOT_INSTALLED, None
        if self._settings and guard in _CONFIGURED and getattr(self._settings, f"guard_{guard}") in ("off", False):
            return State.OFF, f"by guard.{guard}"
        if guard in self._stopped:
            return self._stopped[guard]
        if guard is Guard.DISTILL and set(distilling) <= {install.State.ABSENT}:
            reason = next((f"{survey.opt_in}; " for survey in self._installed if survey.opt_in), "")
            return State.NOT_INSTALLED, f"{reason}`garrison install {self._vendor} --with distill` adds it"
        return State.ON, None

    def _hooked(self) -> list[Guard]:
        """A shim works without the hooks."""
        return [guard for guard in Guard if guard is not Guard.DISTILL or shell_of(self._vendor).by_hook]

    def _fail(
        self, cause: str, fix: str, detail: str | None, *, state: State = State.BROKEN, guards: Collection[Guard] = ()
    ) -> None:
        self.problems.append(Finding(self._vendor, cause, fix))
        self._stop(guards or self._hooked(), state, detail)

    def _stop(self, guards: Collection[Guard], state: State, detail: str | None) -> None:
        self._stopped = dict.fromkeys(guards, (state, detail)) | self._stopped

    def _scope(self, survey: install.Survey) -> Scope:
        return Scope(self._vendor, self._home, self._environ, survey.project, Draft())

    def _is_launcher(self, name: str, survey: install.Survey) -> bool:
        return located(name, self._home) == survey.launcher

    def _reinstall(self, survey: install.Survey) -> str:
        return f"garrison install {self._vendor}" + (f" -d {quote(str(survey.project))}" if survey.project else "")


def _moment(at: float | None) -> datetime | None:
    return datetime.fromtimestamp(int(at), UTC) if at else None
