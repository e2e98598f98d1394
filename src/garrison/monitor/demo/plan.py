"""The made-up subscription that the story draws on."""

from dataclasses import replace
from datetime import timedelta

from garrison.world.model import World
from garrison.world.quota import Quota

_REPLY_EVERY_S = 15
# The length of each window, its use when the story starts, and the minutes until it resets.
_WINDOWS = ((300, 68, 131), (10_080, 34, 4_700))


def with_quotas(world: World, second: float) -> World:
    start, replies = world.now - timedelta(seconds=second), second // _REPLY_EVERY_S
    quotas = (
        Quota(
            vendor="claude",
            window_minutes=minutes,
            used_percent=percent + replies * 300 // minutes,
            resets_at=start + timedelta(minutes=left),
            read_at=start + timedelta(seconds=replies * _REPLY_EVERY_S),
        )
        for minutes, percent, left in _WINDOWS
    )
    return replace(world, quotas=tuple(quotas))
