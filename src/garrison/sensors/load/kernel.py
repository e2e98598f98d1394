"""Read the kernel's small files. Any may be missing, forbidden, or refused by its driver."""

import os
from collections.abc import Iterable
from pathlib import Path

_PAGE_BYTES = 4096
# A sensor that is absent or broken reads 0, or the limit of its register.
_PLAUSIBLE_C = (0, 150)


def data(path: Path, limit: int = _PAGE_BYTES) -> bytes:
    """Empty if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return file.read(limit)
    except OSError:
        return b""


def text(path: Path, limit: int = _PAGE_BYTES) -> str:
    return data(path, limit).decode(errors="replace").strip()


def parsed(digits: str, base: int = 10) -> int | None:
    """A count, so None if it is negative."""
    try:
        count = int(digits, base)
    except ValueError:
        return None
    return count if count >= 0 else None


def number(path: Path, base: int = 10) -> int | None:
    return parsed(text(path), base)


def counters(path: Path) -> dict[str, int]:
    """From lines such as `usage_usec 12` or `MemTotal: 12 kB`."""
    lines = (line.split() for line in text(path).splitlines())
    return {words[0].rstrip(":"): int(words[1]) for words in lines if len(words) > 1 and words[1].isdecimal()}


def entries(folder: Path, prefix: str = "") -> list[Path]:
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if name.startswith(prefix)]
    except OSError:
        return []


def hottest(inputs: Iterable[Path]) -> float | None:
    """In degrees Celsius, from files of millidegrees."""
    least, most = _PLAUSIBLE_C
    readings = ((number(path) or 0) / 1000 for path in inputs)
    return max((round(celsius, 1) for celsius in readings if least < celsius < most), default=None)
