"""The World as a report: alerts, sessions, quotas, what could not be read, and then each remote host."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from garrison.base.paths import config_file
from garrison.terminal import marks, words
from garrison.terminal.printing import new_console, plain, rendered
from garrison.terminal.quota import quota_lines
from garrison.world.model import Alert, World
from garrison.world.terms import Activity, Severity

_WIDTH_FOR_MODELS = 100
_WIDTH_FOR_VENDORS_AND_HOSTS, _WIDTH_FOR_MODELS_AND_HOSTS = 100, 130


def render(world: World) -> str:
    console = new_console(wide_in_a_pipe=True)
    return rendered(console, _report(world, console.width))


def _report(world: World, width: int) -> Iterator[RenderableType]:
    yield Text.assemble((world.headline, "bold"), (f"  ({'; '.join(marks.asides(world))})", "dim"))
    if world.alerts:
        yield ""
        yield _alerts(world)
    yield ""
    if world.sessions:
        yield _sessions(world, width)
    else:
        yield _looked_in(world)
        yield plain(f"Kept elsewhere? Name the folders under [homes] in {words.short_path(str(config_file()))}", "dim")
    if world.quotas:
        yield ""
        yield Text("Plan quota" + _here(world), "dim")
        yield from quota_lines(world.quotas, world.now)
    yield from marks.sensor_trouble(world.sensors)
    if world.hosts:
        # Here, so that one machine's `status` starts no later for it.
        from garrison.terminal.hosts import host_report

        yield ""
        yield Text("Hosts", "dim")
        yield from host_report(world.hosts, world.now)


def _here(world: World) -> str:
    return " on this machine" if world.hosts else ""


def _alerts(world: World) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True, justify="right")
    table.add_column(overflow="fold")
    table.add_column(no_wrap=True, style="dim")
    for alert in world.alerts:
        table.add_row(marks.badge(alert), words.age(alert.since, world.now), _story(alert), alert.id)
    return table


def _story(alert: Alert) -> Text:
    story = marks.story(alert)
    return story if alert.severity is Severity.NOTICE else Text("\n").join([story, plain(alert.advice, "dim")])


def _sessions(world: World, width: int) -> Table:
    with_models = width >= (_WIDTH_FOR_MODELS_AND_HOSTS if world.hosts else _WIDTH_FOR_MODELS)
    # In a narrow terminal, the vendor and the branch make way for the host.
    roomy = not world.hosts or width >= _WIDTH_FOR_VENDORS_AND_HOSTS
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("Session", no_wrap=True)
    if world.hosts:
        table.add_column("Host", overflow="fold")
    for title in (*["Vendor"] * roomy, "Doing", "Context"):
        table.add_column(title, no_wrap=True)
    table.add_column("Worktree", overflow="fold")
    if with_models:
        table.add_column("Model", overflow="fold")
        table.add_column("Pid", no_wrap=True, justify="right")
    depths: dict[str | None, int] = {}
    for session in world.sessions:
        depth = depths[session.id] = depths.get(session.parent_id, -1) + 1
        row = [plain("  " * depth + session.name), *([plain(session.host)] if world.hosts else [])]
        row += [*[plain(session.vendor)] * roomy, marks.doing(session, world.now), marks.context(session)]
        duty = marks.duty(session)
        row.append(plain(duty) if duty else marks.place(session.worktree, session.branch if roomy else None))
        if with_models:
            row += [plain(session.model or "unknown"), plain(str(session.pid or "-"))]
        table.add_row(*row, style="dim" if session.activity is Activity.ENDED else "")
    return table


def _looked_in(world: World) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("Vendor", no_wrap=True)
    table.add_column("Looked in" + _here(world), overflow="fold")
    table.add_column("Found")
    for sensor in world.sensors:
        table.add_row(plain(sensor.name), plain(words.short_path(sensor.looked_in)), marks.FOUND[sensor.health])
    return table
