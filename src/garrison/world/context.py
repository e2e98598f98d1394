"""Context stages: how full a session is, against the goal at which it should hand off."""

from garrison.world.terms import Stage

# A hook imports this, and cannot afford `datetime`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime

# Percentages of the goal, so that the bands scale with it: 125k, 200k and 285k of 250k.
LOADED_FROM = 50
HANDOFF_FROM = 80
CLOSEOUT_UP_TO = 114
USABLE_WINDOW = 90
CLOSEOUT_GRACE_S = 300


def handoff_goal(configured_tokens: int, window_tokens: int | None) -> int:
    if window_tokens is None:
        return configured_tokens
    return min(configured_tokens, window_tokens * USABLE_WINDOW // 100)


def context_stage(tokens: int | None, goal: int, *, closing_out: bool = False) -> Stage:
    if tokens is None:
        return Stage.UNKNOWN
    if tokens * 100 < goal * LOADED_FROM:
        return Stage.NIMBLE
    if tokens * 100 < goal * HANDOFF_FROM:
        return Stage.LOADED
    if tokens <= goal:
        return Stage.HANDOFF
    if closing_out and tokens * 100 <= goal * CLOSEOUT_UP_TO:
        return Stage.CLOSEOUT
    return Stage.ROT


def in_grace(closeout_at: "datetime | None", now: "datetime") -> bool:
    return closeout_at is not None and (now - closeout_at).total_seconds() < CLOSEOUT_GRACE_S


def __getattr__(name: str) -> object:
    if name != "CLOSEOUT_GRACE":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from datetime import timedelta

    return timedelta(seconds=CLOSEOUT_GRACE_S)
