"""What the hooks have complained of lately, a finding for each complaint."""

from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime, timedelta

from garrison.base.paths import config_file, state_dir
from garrison.guard.doctor.model import Finding
from garrison.guard.doctor.stores import FILE
from garrison.guard.trouble import Trouble, trouble_file, troubles
from garrison.ledger.events import Firing

RECENT = timedelta(hours=24)


def recent_troubles(
    vendors: Collection[str], firings: Mapping[tuple[str, str], Firing], now: datetime
) -> Iterator[tuple[Finding, bool]]:
    """With each, whether it may still be so. The latest comes first."""
    groups: dict[tuple[str | None, str], list[Trouble]] = {}
    for trouble in reversed(list(filter(_is_sound, troubles()))):
        if trouble.vendor in (None, *vendors) and abs(now.timestamp() - trouble.at) < RECENT.total_seconds():
            groups.setdefault((trouble.vendor, trouble.problem), []).append(trouble)
    for (vendor, problem), group in groups.items():
        last_at = max(trouble.at for trouble in group)
        last = datetime.fromtimestamp(last_at, UTC)
        # A hook's time is that of its start, so this is a later call than the one that gave up.
        ran_since = any(firing.ran_at > last_at for key, firing in firings.items() if key[0] == vendor)
        times = "once" if len(group) == 1 else f"{len(group)} times, last"
        cause = f"A hook gave up {times} at {last.astimezone():%a %H:%M}, and let the agent go on: {problem}"
        fix, stands = _advice(problem, recovered=ran_since)
        yield Finding(vendor, cause.rstrip(".") + ".", fix), stands


def _advice(problem: str, *, recovered: bool) -> tuple[str, bool]:
    if problem.startswith((str(state_dir() / FILE), str(config_file()))):
        return "Nothing, unless that file is named as a problem too: it has just been checked.", False
    if problem.startswith("a bug in Garrison"):
        return f"Please report it with that log. Deleting {trouble_file()} clears this.", True
    if recovered:
        return "Nothing, unless it keeps happening. If it does, run `garrison doctor --live`.", False
    return "Run `garrison doctor --live` to try the hooks. This clears with the next hook call that works.", True


def _is_sound(trouble: Trouble) -> bool:
    """The file is anyone's to edit."""
    return type(trouble.at) in (int, float) and isinstance(trouble.problem, str)
