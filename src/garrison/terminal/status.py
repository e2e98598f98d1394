"""The World as a report: alerts, then sessions, then what could not be read.

Outside text goes through `_text`, so that it is never taken for markup or for an escape sequence.
"""

from collections.abc import Iterator
from pathlib import PurePath

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from garrison.base.paths import config_file
from garrison.base.text import printable
from garrison.terminal import words
from garrison.world.model import Alert, Session, World
from garrison.world.terms import Activity, AlertKind, Health, Severity, Stage

_SEVERITIES = {Severity.CRITICAL: "bold red", Severity.WARNING: "yellow", Severity.NOTICE: "dim"}
_BADGES = {
    AlertKind.WORKTREE_CONTESTED: "! Contested",
    AlertKind.CONTEXT_ROT: "! Rot",
    AlertKind.AWAITING_INPUT: "? Waiting",
    AlertKind.AGENT_FAILED: "x Failed",
    AlertKind.HANDOFF_DUE: "> Hand off",
    AlertKind.TURN_FINISHED: "- Finished",
    AlertKind.ORPHAN_PROCESS: "# Orphan",
    AlertKind.CONNECTOR_DOWN: "x Down",
}
_ACTIVITIES = {Activity.AWAITING_INPUT: "yellow", Activity.WORKING: "green", Activity.ENDED: "dim"}
_STAGES = {
    Stage.NIMBLE: "green",
    Stage.LOADED: "yellow",
    Stage.HANDOFF: "dark_orange",
    Stage.CLOSEOUT: "dark_orange",
    Stage.ROT: "bold red",
    Stage.UNKNOWN: "dim",
}
_WIDTH_FOR_MODELS = 100
_WIDTH_IN_A_PIPE = 160


def render(world: World) -> str:
    console = Console(highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _WIDTH_IN_A_PIPE
    with console.capture() as capture:
        for part in _report(world, console.width):
            console.print(part)
    # Tables pad every line to their width.
    return "\n".join(line.rstrip() for line in capture.get().splitlines())


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _report(world: World, width: int) -> Iterator[RenderableType]:
    asides = [f"weather: {world.weather}"]
    if world.handoff_streak:
        asides.append(f"clean handoffs in a row: {world.handoff_streak}")
    if world.silenced_alerts:
        asides.append(f"silenced alerts: {len(world.silenced_alerts)}")
    yield Text.assemble((world.headline, "bold"), (f"  ({'; '.join(asides)})", "dim"))
    if world.alerts:
        yield ""
        yield _alerts(world)
    yield ""
    if world.sessions:
        yield _sessions(world, with_models=width >= _WIDTH_FOR_MODELS)
    else:
        yield _looked_in(world)
        yield _text(f"Kept elsewhere? Name the folders under [homes] in {words.short_path(str(config_file()))}", "dim")
    for sensor in world.sensors:
        if sensor.health is Health.DEGRADED:
            yield _text(f"{sensor.name} is degraded: {sensor.problem}", "yellow")
        if sensor.bad_lines:
            yield _text(f"{sensor.name}: {sensor.bad_lines} damaged line(s) in {sensor.looked_in}", "dim")


def _alerts(world: World) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True, justify="right")
    table.add_column(overflow="fold")
    table.add_column(no_wrap=True, style="dim")
    for alert in world.alerts:
        badge = _text(_BADGES[alert.kind], _SEVERITIES[alert.severity])
        table.add_row(badge, words.age(alert.since, world.now), _story(alert), alert.id)
    return table


def _story(alert: Alert) -> Text:
    story = _text(f"{alert.summary} ({words.short_path(alert.worktree)})" if alert.worktree else alert.summary)
    return story if alert.severity is Severity.NOTICE else Text("\n").join([story, _text(alert.advice, "dim")])


def _sessions(world: World, *, with_models: bool) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for title in ("Session", "Vendor", "Doing", "Context"):
        table.add_column(title, no_wrap=True)
    table.add_column("Worktree", overflow="fold")
    if with_models:
        table.add_column("Model", overflow="fold")
        table.add_column("Pid", no_wrap=True, justify="right")
    depths: dict[str | None, int] = {}
    for session in world.sessions:
        depth = depths[session.id] = depths.get(session.parent_id, -1) + 1
        row = [_text("  " * depth + session.name), _text(session.vendor), _doing(session, world), _context(session)]
        row.append(_place(session))
        if with_models:
            row += [_text(session.model or "unknown"), _text(str(session.pid or "-"))]
        table.add_row(*row, style="dim" if session.activity is Activity.ENDED else "")
    return table


def _doing(session: Session, world: World) -> Text:
    if session.activity is Activity.AWAITING_INPUT and session.waiting_since:
        doing = f"waiting {words.age(session.waiting_since, world.now)}"
    elif session.activity is Activity.WORKING:
        doing = f"working: {session.tool}" if session.tool else "working"
    else:
        doing = f"{session.activity} {words.age(session.last_record_at, world.now)}"
    return _text(doing, _ACTIVITIES.get(session.activity, ""))


def _context(session: Session) -> Text:
    amount = "" if session.context_tokens is None else words.tokens(session.context_tokens)
    return _text(f"{amount:>4} {session.context_stage}", _STAGES[session.context_stage])


def _place(session: Session) -> Text:
    name = PurePath(session.worktree).name or session.worktree if session.worktree else "unknown"
    return Text.assemble(_text(name), _text(f" {session.branch}" if session.branch else "", "dim"))


def _looked_in(world: World) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("Vendor", no_wrap=True)
    table.add_column("Looked in", overflow="fold")
    table.add_column("Found")
    found = {Health.OK: "no recent session", Health.ABSENT: "not there", Health.DEGRADED: "trouble; see below"}
    for sensor in world.sensors:
        table.add_row(_text(sensor.name), _text(words.short_path(sensor.looked_in)), found[sensor.health])
    return table
