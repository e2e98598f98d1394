"""Send a made-up notification down each channel, so that a user can try their set-up."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from garrison.base.config import Settings
from garrison.monitor.notify.channels import COMMAND, DESKTOP, channels
from garrison.monitor.notify.message import Item, Who, worded
from garrison.world.terms import AlertKind, Severity


@dataclass(frozen=True)
class Trial:
    channel: str
    # "sent", "failed" or "off".
    state: str
    detail: str | None


def try_channels(settings: Settings) -> list[Trial]:
    now = datetime.now(UTC)
    item = Item(
        id="00000000",
        kind=AlertKind.TURN_FINISHED,
        severity=Severity.NOTICE,
        since=now,
        summary="This is a test of Garrison's notifications",
        advice="A real one says what happened, and what to do.",
        repository="/example/shop",
        worktree="/example/shop",
        branch="main",
        sessions=(Who(id="example", name="Tamola", vendor="example"),),
    )
    message = replace(worded([item], now), test=True)
    no_desktop = "There is no D-Bus session bus here." if settings.notify_desktop else "notifications.desktop is false."
    trials = {
        DESKTOP: Trial(DESKTOP, "off", no_desktop),
        COMMAND: Trial(COMMAND, "off", "notifications.command is not set."),
    }
    for channel in channels(settings):
        problem = channel.send(message, show_errors=True)
        trials[channel.name] = Trial(channel.name, "failed" if problem else "sent", problem)
    return list(trials.values())
