"""Say what went wrong in words that cannot hold a user's text."""

from collections.abc import Collection
from datetime import datetime
from pathlib import Path

from garrison.base import log
from garrison.base.text import encodable
from garrison.vendors.contract import UnknownFormatError
from garrison.world.observations import SensorRead
from garrison.world.terms import Health


def explain(what: Path | str, error: Exception) -> str:
    if isinstance(error, UnknownFormatError):
        return f"{what} is left out: {error}. A newer Garrison may read it."
    if isinstance(error, OSError):
        return f"{what} cannot be read: {error.strerror or type(error).__name__}."
    log.bug(f"reading {what}", error)
    return f"{what} met a bug in Garrison ({type(error).__name__}). Please report it with {log.log_file()}."


def reading(
    name: str, looked_in: Path | str, read_at: datetime | None, problems: Collection[str], bad_lines: int = 0
) -> SensorRead:
    problem = encodable(min(problems)) if problems else None
    if len(problems) > 1:
        problem = f"{problem} ({len(problems) - 1} more like it.)"
    health = Health.DEGRADED if problems else Health.OK
    return SensorRead(name, encodable(str(looked_in)), health, read_at, problem, bad_lines)


def absent(name: str, looked_in: Path) -> SensorRead:
    return SensorRead(name, encodable(str(looked_in)), Health.ABSENT, None)
