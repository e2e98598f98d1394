"""What the hooks have complained of lately, a finding for each complaint."""

from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path

from garrison.guard.doctor.model import Finding
from garrison.guard.trouble import Trouble, trouble_file, troubles
from garrison.ledger.events import Firing

RECENT = timedelta(hours=24)


def recent_troubles(
    vendors: Collection[str], firings: Mapping[tuple[str, str], Firing], sound: Mapping[Path, bool], now: datetime
) -> Iterator[tuple[Finding, bool]]:
    """With each, whether it may still be so; the latest first. `sound` has the files that have just been tried."""
    groups: dict[tuple[str | None, str], list[Trouble]] = {}
    for trouble in reversed(list(filter(_is_whole, troubles()))):
        if trouble.vendor in (None, *vendors) and abs(now.timestamp() - trouble.at) < RECENT.total_seconds():
            groups.setdefault((trouble.vendor, trouble.problem), []).append(trouble)
    for (vendor, problem), group in groups.items():
        last_at = max(trouble.at for trouble in group)
        last = datetime.fromtimestamp(last_at, UTC)
        # A hook's time is that of its start, so this is a later call than the one that gave up.
        ran_since = any(firing.ran_at > last_at for key, firing in firings.items() if key[0] == vendor)
        times = "once" if len(group) == 1 else f"{len(group)} times, last"
        cause = (
            f"A hook gave up {times} at {last.astimezone():%a %H:%M}, and let the agent go on: {problem.rstrip('.')}."
        )
        if (file := next((path for path in sound if problem.startswith(str(path))), None)) is None:
            fix, stands = _advice(problem, recovered=ran_since)
            yield Finding(vendor, cause, fix), stands
        # Otherwise it is a problem of its own.
        elif sound[file]:
            yield Finding(vendor, cause, "Nothing, unless it keeps happening: that file is sound now."), False


def _advice(problem: str, *, recovered: bool) -> tuple[str, bool]:
    if problem.startswith("a bug in Garrison"):
        return f"Please report it with that log. Deleting {trouble_file()} clears this.", True
    if recovered:
        return "Nothing, unless it keeps happening. If it does, run `garrison doctor --live`.", False
    return "Run `garrison doctor --live` to try the hooks. This clears with the next hook call that works.", True


def _is_whole(trouble: Trouble) -> bool:
    """The file is anyone's to edit."""
    return type(trouble.at) in (int, float) and isinstance(trouble.problem, str)
