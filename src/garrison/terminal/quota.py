"""Plan quotas, a line for each window."""

from collections.abc import Iterable
from datetime import datetime

from rich.text import Text

from garrison.base.text import printable
from garrison.terminal import words
from garrison.world.quota import Quota, quotas_at
from garrison.world.terms import LOCAL_HOST

BAR_CELLS = 10
# The first that the use has reached.
_STYLES = ((90, "bold red"), (70, "yellow"), (0, "green"))


def quota_lines(quotas: Iterable[Quota], now: datetime, *, bars: bool = True, host: str = LOCAL_HOST) -> list[Text]:
    """In columns, such as `codex 5h  ■·········   12% used  resets in 2h10m  as of 3m ago`."""
    rows = [quota_cells(quota, now, host) for quota in quotas_at(quotas, now)]
    if not bars:
        rows = [[name, *rest] for name, _, *rest in rows]
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        for cell, width in zip(row[:-1], widths, strict=False):
            cell.align("left", width)
    return [Text("  ").join(row) for row in rows]


def quota_cells(quota: Quota, now: datetime, host: str = LOCAL_HOST) -> list[Text]:
    """Its name, bar, use, reset and age."""
    if quota.used_percent is None:
        bar, use = Text(""), Text("unknown", "dim")
        reset = f"reset {words.age(quota.resets_at, now)} ago" if quota.resets_at else "has reset"
    else:
        style = next(style for floor, style in _STYLES if quota.used_percent >= floor)
        filled = min(BAR_CELLS, int(quota.used_percent * BAR_CELLS / 100))
        bar = Text.assemble(("■" * filled, style), ("·" * (BAR_CELLS - filled), "dim"))
        # Rounded down, so that 100% is said only of a quota that is spent.
        use = Text(f"{int(quota.used_percent):>3}% used", style)
        reset = f"resets in {_wait(now, quota.resets_at)}" if quota.resets_at else "reset unknown"
    age = Text(f"as of {words.age(quota.read_at, now)} ago", "dim")
    return [Text(printable(_label(quota, host))), bar, use, Text(reset), age]


def _label(quota: Quota, host: str) -> str:
    home = quota.home and f"({words.short_path(quota.home, host)})"
    return " ".join(filter(None, (quota.vendor, home, quota.limit, _length(quota.window_minutes))))


def _length(minutes: int | None) -> str | None:
    if minutes is None:
        return None
    hours = round(minutes / 60)
    # A vendor may say 299 or 10079.
    if not hours or abs(minutes - hours * 60) > 1:
        return f"{minutes}m"
    return f"{hours}h" if hours % 24 else f"{hours // 24}d"


def _wait(now: datetime, until: datetime) -> str:
    left = until - now
    return f"{left.days}d{left.seconds // 3600:02}h" if left.days else words.age(now, until)
