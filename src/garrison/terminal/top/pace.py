"""How long a start takes on this machine: the moving average of the last few."""

import os
from contextlib import suppress
from pathlib import Path

from garrison.base.files import first_line
from garrison.base.paths import private_file

REMEMBERED = 5
FIRST_GUESS_S = 1.0
_LEAST_S, _MOST_S = 0.001, 120
# The share of the bar that is full when the expected time is up.
_ON_TIME = 0.9


def expected_s(file: Path) -> float | None:
    times = _earlier(file)
    return sum(times) / len(times) if times else None


def record(file: Path, taken_s: float) -> None:
    times = [*_earlier(file), min(max(taken_s, _LEAST_S), _MOST_S)][-REMEMBERED:]
    draft = file.with_name(f"{file.name}.{os.getpid()}")
    # It only paces a bar, so a full or read-only disk is no reason to stop.
    with suppress(OSError):
        try:
            private_file(draft).write_text(" ".join(f"{seconds:.3f}" for seconds in times) + "\n")
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def progress(elapsed_s: float, expected_s: float) -> float:
    """Steady until the expected time, then ever slower: only being ready is 100%."""
    share = elapsed_s / expected_s
    return _ON_TIME * share if share <= 1 else 1 - (1 - _ON_TIME) / share


def _earlier(file: Path) -> list[float]:
    times = []
    for word in first_line(file).split()[-REMEMBERED:]:
        with suppress(ValueError):
            times.append(float(word))
    return [seconds for seconds in times if _LEAST_S <= seconds <= _MOST_S]
