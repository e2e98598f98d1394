"""What every rule that raises an alert needs."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from zlib import crc32

from garrison.world.model import Alert
from garrison.world.terms import AlertKind


def new_alert(kind: AlertKind, about: str, since: datetime, now: datetime, **details: Any) -> Alert:
    """`kind` and `about` decide the id, by which a silence finds its alert again."""
    age_s = max(0, int((now - since).total_seconds()))
    return Alert(id=f"{crc32(f'{kind} {about}'.encode()):08x}", kind=kind, since=since, age_s=age_s, **details)


def listed(words: Sequence[str]) -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} and {words[-1]}"
