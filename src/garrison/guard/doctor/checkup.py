"""The whole report."""

import os
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec import structs

from garrison.base.config import Settings, guard_section
from garrison.base.errors import UserError
from garrison.base.git import project_root
from garrison.base.paths import config_file, state_dir
from garrison.guard.doctor.agents import Examination
from garrison.guard.doctor.model import Check, Finding, Report, VendorReport
from garrison.guard.doctor.sharing import probe_shared
from garrison.guard.doctor.stores import FILE, probe_ledger
from garrison.guard.doctor.troubles import recent_troubles
from garrison.vendors import IDS

# Runs a vendor's CLI, and gives its checks and what went wrong. None if the CLI is not there.
Prover = Callable[[str], tuple[tuple[Check, ...], list[Finding]] | None]


def examine(named: Sequence[str], folder: Path, prove: Prover | None = None) -> Report:
    """Of the vendors named, or of all. It reads the user's files, and changes none."""
    home, ledger, vendor_ids = Path.home(), probe_ledger(state_dir()), list(dict.fromkeys(named)) or IDS
    settings, wrong_setting = _settings()
    project = _project(folder, home)
    examinations = [Examination(vendor, home, os.environ, project, settings, ledger) for vendor in vendor_ids]
    vendors = [examination.report() for examination in examinations]
    problems = [finding for examination in examinations for finding in examination.problems]
    warnings = [finding for examination in examinations for finding in examination.warnings]
    installed = {vendor.vendor for vendor in vendors if vendor.installed}
    # What nothing installed depends on is no failure.
    (problems if installed else warnings)[:0] = filter(None, (ledger.problem, wrong_setting))
    sharing = probe_shared(project)
    # A config.toml that is not TOML has been named already.
    if sharing.problem and sharing.problem != wrong_setting:
        problems.append(sharing.problem)
    warnings += filter(None, [sharing.warning])
    sound = {state_dir() / FILE: not ledger.problem, config_file(): not wrong_setting}
    for finding, stands in recent_troubles(vendor_ids, ledger.firings, sound, datetime.now(UTC)):
        (problems if stands and finding.vendor in installed else warnings).append(finding)
    if prove:
        for index, vendor in enumerate(vendors):
            if proof := prove(vendor.vendor):
                vendors[index] = structs.replace(vendor, live=proof[0])
                problems += proof[1]
            elif named or vendor.installed:
                absent = Finding(
                    vendor.vendor, "Its CLI is not on PATH, so --live could not try it.", "Put it on PATH."
                )
                (problems if named else warnings).append(absent)
    now = datetime.now(UTC).replace(microsecond=0)
    next_step = _next_step(vendors, problems)
    return Report(not problems, now, tuple(vendors), tuple(problems), tuple(warnings), next_step, sharing.ledger)


def _settings() -> tuple[Settings | None, Finding | None]:
    try:
        return guard_section(), None
    except UserError as error:
        return None, Finding(None, error.message, error.hint)


def _project(folder: Path, home: Path) -> Path:
    if not os.path.isdir(folder):
        raise UserError(f"{folder} is not a folder.", hint="Give a folder that exists.")
    return project_root(folder, home)


def _next_step(vendors: Sequence[VendorReport], problems: Sequence[Finding]) -> str | None:
    unguarded = [vendor.vendor for vendor in vendors if vendor.found and not vendor.installed]
    if problems:
        return None
    if unguarded:
        return f"Run `garrison install {' '.join(unguarded)}`."
    if not any(vendor.installed for vendor in vendors):
        return "No agent was found. Install one, then run `garrison install`."
    if all(vendor.live is None for vendor in vendors):
        return "`garrison doctor --live` shows each guard acting in the real CLIs, at no cost."
    return None
