"""Numbers, ages and paths, short enough for a table."""

import os
from datetime import datetime

from garrison.world.terms import LOCAL_HOST

_SHAPERS = dict.fromkeys(map(ord, "\u200c\u200d\ufe0e\ufe0f"))


def tokens(count: int) -> str:
    if count < 1000:
        return str(count)
    return f"{count // 1000}k" if count < 1_000_000 else f"{count / 1e6:.1f}M"


def age(since: datetime, now: datetime) -> str:
    seconds = max(0, int((now - since).total_seconds()))
    if seconds < 3600:
        return f"{seconds}s" if seconds < 60 else f"{seconds // 60}m"
    return f"{seconds // 3600}h{seconds % 3600 // 60:02}m" if seconds < 86_400 else f"{seconds // 86_400}d"


def short_path(path: str, host: str = LOCAL_HOST) -> str:
    """Our `~` says nothing of another machine, so a path there stays whole."""
    if host != LOCAL_HOST:
        return path
    home = os.path.expanduser("~").rstrip("/")
    return "~" + path.removeprefix(home) if home and f"{path}/".startswith(f"{home}/") else path


def steady(text: str) -> str:
    """Without joiners and emoji selectors, since terminals disagree on the width of what those make."""
    return text.translate(_SHAPERS)


def on(host: str) -> str:
    """What follows a thing's name to say where it is. This machine goes without saying."""
    return "" if host == LOCAL_HOST else f" on {host}"
