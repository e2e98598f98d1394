"""The World in one short line, for a status bar.

Such a line is read again by tmux (`#`), zsh (`%`) or bash (`$`, backticks, backslashes), so it holds none of those.
It starts with `!` if something needs the user, and with `?` if the readings cannot be trusted.
"""

from garrison.terminal import marks, words
from garrison.world.model import Alert, World
from garrison.world.terms import LOCAL_HOST, Severity

_MAX_NAME = 12


def status_line(world: World) -> str:
    line = world.headline
    if alert := next((alert for alert in world.alerts if alert.severity is not Severity.NOTICE), None):
        what = marks.BADGES[alert.kind].partition(" ")[2].lower()
        line = f"! {line} | {_placed(_subject(alert, world), alert.host)} {what} {words.age(alert.since, world.now)}"
    return f"? {doubt} | {line}" if (doubt := _doubt(world)) else line


def _doubt(world: World) -> str | None:
    if since := marks.stale_since(world):
        return f"stale {words.age(since, world.now)}"
    match marks.in_fog(world):
        case [host]:
            age = f" {words.age(host.read_at, world.now)}" if host.read_at else ""
            return f"{_tame(host.name)} {marks.fog(host, world.now)}{age}"
        case [_, *others]:
            return f"{1 + len(others)} hosts in fog"
    if blind := [_placed(sensor.name, host) for host, sensor in marks.degraded(world)]:
        return f"{blind[0] if len(blind) == 1 else f'{len(blind)} sensors'} degraded"
    return None


def _placed(name: str, host: str) -> str:
    return _tame(name) if host == LOCAL_HOST else f"{_tame(name)} on {_tame(host)}"


def _subject(alert: Alert, world: World) -> str:
    names = {thing.id: thing.name for thing in world.sessions} | {thing.id: thing.name for thing in world.connectors}
    names |= {process.id: process.program for process in world.processes}
    return next((names[key] for key in (alert.subject, *alert.sessions) if key in names), "one")


def _tame(name: str) -> str:
    return "".join(letter if letter.isalnum() or letter in " -." else "_" for letter in name[:_MAX_NAME]).strip()
