"""The shapes, words and colours that every view of the World in a terminal shares. No colour speaks alone."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import PurePath

from rich.text import Text

from garrison.base.text import counted
from garrison.terminal import words
from garrison.terminal.printing import plain
from garrison.world.model import Alert, Host, Session, World
from garrison.world.observations import SensorRead
from garrison.world.terms import LOCAL_HOST, Activity, AlertKind, Health, Link, Mode, Severity, Stage, Weather
from garrison.world.weather import is_stale

SEVERITIES = {Severity.CRITICAL: "bold red", Severity.WARNING: "yellow", Severity.NOTICE: "dim"}
BADGES = {
    AlertKind.WORKTREE_CONTESTED: "! Contested",
    AlertKind.CONTEXT_ROT: "! Rot",
    AlertKind.AWAITING_INPUT: "? Waiting",
    AlertKind.AGENT_FAILED: "x Failed",
    AlertKind.HANDOFF_DUE: "> Hand off",
    AlertKind.TURN_FINISHED: "- Finished",
    AlertKind.ORPHAN_PROCESS: "# Orphan",
    AlertKind.CONNECTOR_DOWN: "x Down",
}
STAGES = {
    Stage.NIMBLE: "green",
    Stage.LOADED: "yellow",
    Stage.HANDOFF: "dark_orange",
    Stage.CLOSEOUT: "dark_orange",
    Stage.ROT: "bold red",
    Stage.UNKNOWN: "dim",
}
FOUND = {Health.OK: "no recent session", Health.ABSENT: "not there", Health.DEGRADED: "trouble; see below"}
_ACTIVITIES = {Activity.AWAITING_INPUT: "yellow", Activity.WORKING: "green", Activity.ENDED: "dim"}
_SHAPES = {
    Activity.AWAITING_INPUT: "?",
    Activity.WORKING: "●",
    Activity.UNKNOWN: "~",
    Activity.IDLE: "○",
    Activity.ENDED: "·",
}


def badge(alert: Alert) -> Text:
    return plain(BADGES[alert.kind], SEVERITIES[alert.severity])


def story(alert: Alert) -> Text:
    return plain(alert.summary + (f" ({words.short_path(alert.worktree, alert.host)})" if alert.worktree else ""))


def asides(world: World) -> Iterator[str]:
    unseen = len(in_fog(world))
    yield f"weather: {world.weather}" + (f", fog on {counted(unseen, 'host')}" if unseen else "")
    if world.handoff_streak:
        yield f"clean handoffs in a row: {world.handoff_streak}"
    if world.silenced_alerts:
        yield f"silenced alerts: {len(world.silenced_alerts)}"


def stale_since(world: World) -> datetime | None:
    """The oldest reading, if it is too old to trust. Even that of a vendor with no session: one may have begun."""
    oldest = min((at for at in (world.read_at, *(sensor.read_at for sensor in world.sensors)) if at), default=None)
    return oldest if is_stale(oldest, world.now) else None


def fog(host: Host, now: datetime) -> str | None:
    """Why what is shown of a host cannot be trusted, in a word. A batch is old by design, and says how old."""
    if host.link is not Link.CONNECTED:
        return host.link
    is_late = host.mode is Mode.STREAMING and is_stale(host.read_at, now)
    return "stale" if is_late or host.weather is Weather.FOG else None


def in_fog(world: World) -> list[Host]:
    return [host for host in world.hosts if fog(host, world.now)]


def sensor_trouble(sensors: Iterable[SensorRead]) -> Iterator[Text]:
    for sensor in sensors:
        if sensor.health is Health.DEGRADED:
            yield plain(f"{sensor.name} is degraded: {sensor.problem}", "yellow")
        if sensor.bad_lines:
            yield plain(f"{sensor.name}: {sensor.bad_lines} damaged line(s) in {sensor.looked_in}", "dim")


def degraded(world: World) -> Iterator[tuple[str, SensorRead]]:
    """Each with the name of its host."""
    for host, sensors in ((LOCAL_HOST, world.sensors), *((host.name, host.sensors) for host in world.hosts)):
        yield from ((host, sensor) for sensor in sensors if sensor.health is Health.DEGRADED)


def doing(session: Session, now: datetime, *, shaped: bool = False, with_tool: bool = True) -> Text:
    if session.activity is Activity.AWAITING_INPUT:
        said = f"waiting {words.age(session.waiting_since or session.last_record_at, now)}"
    elif session.activity is Activity.WORKING:
        said = f"working: {session.tool}" if session.tool and with_tool else "working"
    else:
        said = f"{session.activity} {words.age(session.last_record_at, now)}"
    return plain(f"{_SHAPES[session.activity]} {said}" if shaped else said, _ACTIVITIES.get(session.activity, ""))


def context(session: Session) -> Text:
    amount = "" if session.context_tokens is None else words.tokens(session.context_tokens)
    return plain(f"{amount:>4} {session.context_stage}", STAGES[session.context_stage])


def duty(session: Session) -> str | None:
    """What a sprint's worker is, in the words that the page uses too."""
    return session.sprint and f"{session.role} of {session.sprint}"


def place(worktree: str | None, branch: str | None = None) -> Text:
    name = PurePath(worktree).name or worktree if worktree else "unknown"
    return Text.assemble(plain(name), plain(f" {branch}" if branch else "", "dim"))
