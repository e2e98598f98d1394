"""The doctor's report, in 80 columns."""

import os
import re
import textwrap
from collections.abc import Iterable, Iterator
from datetime import datetime

from rich.text import Text

from garrison.base.text import printable
from garrison.guard.doctor.model import Finding, GuardReport, Outcome, QuotaReport, Report, State, VendorReport
from garrison.terminal.printing import joined
from garrison.terminal.words import age

_WIDTH = 80
_SHAPES: dict[str, tuple[str, str]] = {
    **dict.fromkeys((State.ON, Outcome.PASSED), ("+", "green")),
    **dict.fromkeys((State.BROKEN, State.UNTRUSTED, Outcome.FAILED), ("x", "bold red")),
    **dict.fromkeys((State.OFF, State.NOT_INSTALLED, State.NOT_POSSIBLE), ("-", "dim")),
    Outcome.NOT_RUN: ("?", "yellow"),
}


def render(report: Report) -> str:
    shown = [vendor for vendor in report.vendors if vendor.installed or vendor.live]
    blocks = [
        *(list(_vendor(vendor, report.now)) for vendor in shown),
        list(_absent(vendor for vendor in report.vendors if vendor not in shown)),
        list(_findings("Problems", report.problems, "x", "bold red")),
        list(_findings("Worth knowing", report.warnings, "!", "yellow")),
        [_wrapped("Next: ", report.next_step)] if report.next_step else [],
    ]
    return joined(blocks)


def _vendor(vendor: VendorReport, now: datetime) -> Iterator[Text]:
    facts = ["not installed"]
    if vendor.installed:
        scopes = " and ".join({"user": "you", "project": "this project"}[scope] for scope in vendor.scopes)
        facts = [f"installed for {scopes}" if scopes else "installed"]
        facts += [] if vendor.trusted is None else ["trusted" if vendor.trusted else "not trusted"]
        facts.append(f"last seen {age(vendor.last_seen_at, now)} ago" if vendor.last_seen_at else "not seen yet")
    yield _wrapped(f"{vendor.title}: ", ", ".join(facts), "bold")
    for guard in vendor.guards if vendor.installed else ():
        yield _row(guard.guard, _standing(guard, now), *_SHAPES[guard.state])
    if vendor.quota:
        yield _row("quota", _recording(vendor.quota, now), *_SHAPES[vendor.quota.state])
    for rival in vendor.competitors:
        yield _row("competes", f"{rival.program} ({rival.event} in {rival.path})", "!", "yellow")
    if vendor.live:
        yield Text("  Live, in a scratch home:")
    for check in vendor.live or ():
        said = check.detail if check.outcome is Outcome.PASSED else f"{check.outcome.replace('_', ' ')}: {check.detail}"
        yield _row(check.name, said, *_SHAPES[check.outcome])


def _standing(guard: GuardReport, now: datetime) -> str:
    if guard.state is not State.ON:
        return guard.state.replace("_", " ") + (f": {guard.detail}" if guard.detail else "")
    if guard.last_fired_at:
        return f"on, last fired {age(guard.last_fired_at, now)} ago"
    return f"on, ran {age(guard.last_ran_at, now)} ago, has not had to act" if guard.last_ran_at else "on, has not run"


def _recording(quota: QuotaReport, now: datetime) -> str:
    if quota.state is not State.ON:
        return f"{quota.state.replace('_', ' ')}: {quota.detail}"
    if quota.read_at:
        return f"on, last reading {age(quota.read_at, now)} ago"
    return "on, no reading yet (only a subscription has one)"


def _absent(vendors: Iterable[VendorReport]) -> Iterator[Text]:
    names: dict[str, list[str]] = {"Not installed: ": [], "Not on this machine: ": []}
    for vendor in vendors:
        names["Not installed: " if vendor.found else "Not on this machine: "].append(vendor.vendor)
    return (_wrapped(label, ", ".join(ids)) for label, ids in names.items() if ids)


def _findings(title: str, findings: tuple[Finding, ...], shape: str, style: str) -> Iterator[Text]:
    if findings:
        yield Text(title, "bold")
    for finding in findings:
        yield _wrapped(f"  {shape} ", f"{finding.vendor}: {finding.cause}" if finding.vendor else finding.cause, style)
        yield _wrapped("    To do: ", finding.fix, "dim")


def _row(name: str, text: str, shape: str, style: str) -> Text:
    return _wrapped(f"  {shape} {name:<10}", text, style)


def _wrapped(label: str, text: str, style: str = "") -> Text:
    """A path or a command in backticks is never broken, so that it can be copied."""
    if home := os.path.expanduser("~").rstrip("/"):
        text = re.sub(rf"(?<![^ (]){re.escape(home)}/", "~/", text)
    whole = re.sub("`[^`]*`", lambda command: command[0].replace(" ", "\0"), printable(text))
    lines = textwrap.wrap(whole, _WIDTH - len(label), break_long_words=False, break_on_hyphens=False)
    return Text.assemble((label, style), f"\n{' ' * len(label)}".join(lines).replace("\0", " "))
